/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The current thread's numbers. @namespace is an inode, or 0 for the initial one. */
#pragma once

#define MAX_PID_LEVELS 33

/* A task's number in the recorder's pid namespace, which is what perf's records hold. */
static __noinline __u32 number_in_namespace(struct task_struct *task, __u32 namespace)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	unsigned int levels = BPF_CORE_READ(pid, level);
	void *numbers = __builtin_preserve_access_index(&pid->numbers);

	for (unsigned int level = 0; level < MAX_PID_LEVELS && level <= levels; level++) {
		struct upid *upid = numbers + (__u64)level * bpf_core_type_size(struct upid);

		if (BPF_CORE_READ(upid, ns, ns.inum) == namespace)
			return BPF_CORE_READ(upid, nr);
	}
	return 0;
}

static __always_inline __u64 current_pid_and_tid(__u32 namespace)
{
	struct task_struct *task;

	if (!namespace)
		return bpf_get_current_pid_tgid();
	task = (void *)bpf_get_current_task();
	return (__u64)number_in_namespace(BPF_CORE_READ(task, group_leader), namespace) << 32 |
	       number_in_namespace(task, namespace);
}
