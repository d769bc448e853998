/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a caller who has only record-own may see a thread. */
#pragma once

/* The lowest bits of an address space's flags, in the kernels that keep this there. */
#define DUMPABLE_MASK 3

/* One of the user and group ids in a struct cred. */
#define READ_ID(cred, name)                                                                        \
	({                                                                                         \
		__u32 id_ = -1;                                                                    \
		bpf_core_read(&id_, sizeof(id_), &(cred)->name);                                   \
		id_;                                                                               \
	})

/*
 * Whether @task has only the user @uid and the group @gid, and no capabilities. Like ptrace, this
 * goes by the task's own credentials, and not by those that overlayfs lends it during I/O.
 */
static __always_inline int has_only_ids(struct task_struct *task, __u32 uid, __u32 gid)
{
	const struct cred *cred = BPF_CORE_READ(task, real_cred);
	struct user_namespace *user_ns = BPF_CORE_READ(cred, user_ns);
	__u64 capabilities = -1;

	bpf_core_read(&capabilities, sizeof(capabilities), &cred->cap_permitted);
	/* Inside a user namespace, capabilities give nothing beyond it. */
	if (capabilities && BPF_CORE_READ(user_ns, level) == 0)
		return 0;
	return READ_ID(cred, uid) == uid && READ_ID(cred, euid) == uid &&
	       READ_ID(cred, suid) == uid && READ_ID(cred, gid) == gid &&
	       READ_ID(cred, egid) == gid && READ_ID(cred, sgid) == gid;
}

/*
 * Whether the kernel lets @task's own user read its memory. It does not after the task has changed
 * its ids, or has executed a setuid or unreadable program. A kernel that keeps the answer in none
 * of these three places gives no.
 */
static __always_inline int is_dumpable(struct task_struct *task)
{
	struct mm_struct *mm = task->mm;
	struct mm_struct___with_bitmap *newer = (void *)mm;

	if (bpf_core_field_exists(task->exec_state))
		return BPF_CORE_READ(task, exec_state, dumpable) == TASK_DUMPABLE_OWNER;
	/* A task that is ending has no memory left to protect. */
	if (!mm)
		return 1;
	if (bpf_core_field_exists(mm->flags))
		return (BPF_CORE_READ(mm, flags) & DUMPABLE_MASK) == TASK_DUMPABLE_OWNER;
	if (bpf_core_field_exists(newer->flags.__mm_flags))
		return (BPF_CORE_READ(newer, flags.__mm_flags[0]) & DUMPABLE_MASK) ==
		       TASK_DUMPABLE_OWNER;
	return 0;
}
