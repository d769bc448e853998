// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps the table of the threads that belong to the target, by the rules with which the kernel
 * passes perf events on: a new thread or process is what its parent is.
 *
 * Nothing is done when a thread ends. Its number can come back only through a fork, and every fork
 * sets the entry of the new number, whoever the parent is.
 */
#include "bpf/kernel.bpf.h"

#include "bpf/family/table.bpf.h"

char LICENSE[] SEC("license") = "GPL";

const volatile __u32 pid_namespace;
const volatile __u32 children_belong;

struct fork_arguments {
	struct task_struct *parent, *child;
};

SEC("raw_tp/sched_process_fork")
int fw_family_fork(struct fork_arguments *arguments)
{
	__u8 *parent = family_entry(arguments->parent, pid_namespace);
	__u8 *child = family_entry(arguments->child, pid_namespace);

	if (parent && child)
		*child = children_belong ? *parent : FW_FAMILY_STRANGER;
	return 0;
}

SEC("raw_tp/sched_process_exec")
int fw_family_exec(void *arguments)
{
	__u8 *entry = family_entry((void *)bpf_get_current_task(), pid_namespace);

	(void)arguments;
	if (entry && *entry == FW_FAMILY_MEMBER_AFTER_EXEC)
		*entry = FW_FAMILY_MEMBER;
	return 0;
}
