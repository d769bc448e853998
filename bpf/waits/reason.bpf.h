/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Works out what a blocked thread waits for.
 *
 * The scheduler knows only whether it waits for a disk. The rest follows from the system call that
 * the thread is in, whose number and arguments are among its saved registers.
 */
#pragma once

#include "bpf/waits/slot.bpf.h"

#define S_IFMT 0170000
#define S_IFDIR 0040000
#define S_IFBLK 0060000
#define S_IFREG 0100000
#define ANON_INODE_FS_MAGIC 0x09041934

#define FUTEX_COMMAND_MASK 0x7f
#define FUTEX_WAIT 0
#define FUTEX_WAIT_BITSET 9

static __always_inline int is_on_disk(struct task_struct *task, __u32 descriptor)
{
	struct fdtable *table = BPF_CORE_READ(task, files, fdt);
	struct file *file = 0;
	struct inode *inode;
	__u32 type;

	if (descriptor >= BPF_CORE_READ(table, max_fds))
		return 0;
	bpf_probe_read_kernel(&file, sizeof(file), BPF_CORE_READ(table, fd) + descriptor);
	inode = BPF_CORE_READ(file, f_inode);
	/* Newer kernels give an eventfd and its kin the type of a regular file. */
	if (BPF_CORE_READ(inode, i_sb, s_magic) == ANON_INODE_FS_MAGIC)
		return 0;
	type = BPF_CORE_READ(inode, i_mode) & S_IFMT;
	return type == S_IFREG || type == S_IFDIR || type == S_IFBLK;
}

/*
 * Only futex(), poll() and the sleeps are restarted in this way. The registers still hold the first
 * call's arguments, and the kernel has copied some of those to the thread's restart block: a futex
 * and a poll start it with their first argument, and a sleep does not.
 */
static __always_inline int restarted_call(struct task_struct *task, const struct sampled_regs *regs)
{
	__u64 first = (__u64)BPF_CORE_READ(task, restart_block.futex.uaddr);
	__u32 command = ARGUMENT(*regs, 1) & FUTEX_COMMAND_MASK;
	__u32 value = ARGUMENT(*regs, 2);

	if (!first || first != ARGUMENT(*regs, 0))
		return FW_CALL_SLEEPS;
	if ((command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
	    BPF_CORE_READ(task, restart_block.futex.val) == value)
		return FW_CALL_LOCKS_ADDRESS;
	return FW_CALL_POLLS;
}

static __always_inline int call_of(struct task_struct *task, const struct departure *departure)
{
	const struct sampled_regs *regs = &departure->registers;
	__u64 number = departure->call;
	int call;

	/* A 32-bit program numbers its calls differently. */
	FORGET_VALUE(number);
	if (number >= FW_WAITS_CALLS || is_kernel_thread(task) || IS_32_BIT(*regs))
		return FW_CALL_UNLISTED;
	call = config.calls[number];
	return call == FW_CALL_RESTARTS ? restarted_call(task, regs) : call;
}

/* It sets @lock to the address of a futex. */
static __always_inline FwWaitReason find_reason(struct task_struct *task,
						const struct departure *departure, __u64 *lock)
{
	const struct sampled_regs *regs = &departure->registers;

	/* This also covers a page fault, whether in a system call or not. */
	if (departure->is_in_iowait)
		return FW_WAIT_IO;
	if (departure->task_state & (TASK_STOPPED | TASK_TRACED))
		return FW_WAIT_OTHER;

	switch (call_of(task, departure)) {
	case FW_CALL_LOCKS_ADDRESS:
		*lock = ARGUMENT(*regs, 0);
		return FW_WAIT_LOCK;
	case FW_CALL_LOCKS:
		return FW_WAIT_LOCK;
	case FW_CALL_USES_DISK:
		return FW_WAIT_IO;
	case FW_CALL_USES_DESCRIPTOR:
		return is_on_disk(task, ARGUMENT(*regs, 0)) ? FW_WAIT_IO : FW_WAIT_POLL;
	case FW_CALL_AWAITS_PEER:
		return FW_WAIT_POLL;
	case FW_CALL_SELECTS:
		return (__u32)ARGUMENT(*regs, 0) ? FW_WAIT_POLL : FW_WAIT_SLEEP;
	case FW_CALL_POLLS:
		return (__u32)ARGUMENT(*regs, 1) ? FW_WAIT_POLL : FW_WAIT_SLEEP;
	case FW_CALL_SLEEPS:
		return FW_WAIT_SLEEP;
	case FW_CALL_AWAITS_CHILD:
		return FW_WAIT_CHILD;
	default:
		return FW_WAIT_OTHER;
	}
}
