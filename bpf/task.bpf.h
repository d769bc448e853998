/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The current thread's process and thread numbers. A @namespace is the inode of a pid namespace, or
 * 0 for the initial one.
 */
#pragma once

/* The initial namespace, and the 32 levels that the kernel allows below it. */
#define MAX_PID_LEVELS 33

/* The halves of a result of bpf_get_current_pid_tgid() or current_pid_and_tid(). */
#define PID_OF(both) ((__u32)((both) >> 32))
#define TID_OF(both) ((__u32)(both))

/* A task's number in the recorder's pid namespace, which is what perf's records hold. */
static __noinline __u32 number_in_namespace(struct task_struct *task, __u32 namespace)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	unsigned int levels = BPF_CORE_READ(pid, level);
	void *numbers = __builtin_preserve_access_index(&pid->numbers);

	for (unsigned int level = 0; level < MAX_PID_LEVELS && level <= levels; level++) {
		/* This is numbers[level], with the size that an element has in the running kernel.
		 */
		struct upid *upid = numbers + (__u64)level * bpf_core_type_size(struct upid);

		if (BPF_CORE_READ(upid, ns, ns.inum) == namespace)
			return BPF_CORE_READ(upid, nr);
	}
	return 0;
}

static __always_inline __u64 current_pid_and_tid(__u32 namespace)
{
	struct task_struct *task;
	__u64 pid, tid;

	if (!namespace)
		return bpf_get_current_pid_tgid();
	task = (void *)bpf_get_current_task();
	pid = number_in_namespace(BPF_CORE_READ(task, group_leader), namespace);
	tid = number_in_namespace(task, namespace);
	return pid << 32 | tid;
}
