/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Notices the writes to the pointers that lead to a watched variable, and holds the writing thread
 * until the watch has moved.
 *
 * BPF can neither move a debug register nor wait. But the client traces the program, and a traced
 * thread stops for every signal, even one that it ignores. So the thread is sent such a signal. The
 * client moves the watch during that stop. If the client is gone, the signal does nothing at all.
 */
#pragma once

#include "bpf/ring.bpf.h"
#include "bpf/watch/watch.bpf.h"

/* These are ignored by default, and have the same numbers on x86-64 and aarch64. */
enum { SIGCHLD = 17, SIGURG = 23, SIGWINCH = 28 };
#define SIG_IGN 1

#define IS_IGNORED(task, signal)                                                                   \
	(!(BPF_CORE_READ(task, blocked.sig[0]) >> ((signal)-1) & 1) &&                             \
	 (__u64)BPF_CORE_READ(task, sighand, action[(signal)-1].sa.sa_handler) <= SIG_IGN)

/* Returns whether the current thread will stop before its next instruction. */
static __always_inline int hold_thread(void)
{
	struct task_struct *task = (void *)bpf_get_current_task();

	if (!BPF_CORE_READ(task, ptrace))
		return 0;
	if (IS_IGNORED(task, SIGURG))
		return bpf_send_signal_thread(SIGURG) == 0;
	if (IS_IGNORED(task, SIGWINCH))
		return bpf_send_signal_thread(SIGWINCH) == 0;
	if (IS_IGNORED(task, SIGCHLD))
		return bpf_send_signal_thread(SIGCHLD) == 0;
	return 0;
}

static __always_inline void report_write(struct sample_context *ctx, __u64 thread, __u64 expected)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	__u64 size = READ_ONCE(watch.pointers.pointer_bytes);
	struct fw_pointer_write write;

	__builtin_memset(&write, 0, sizeof(write));
	write.header.type = FW_RING_POINTER;
	write.header.probe = watch.pointers.probe;
	write.event = watch.pointers.event;
	write.pid = PID_OF(thread);
	write.tid = TID_OF(thread);
	write.address = ctx->addr;
	write.is_alone = BPF_CORE_READ(task, signal, nr_threads) == 1;
	/* Where the trap comes first, there is no new value yet, and a stop would be too early. */
	if (!TRAPS_BEFORE_ACCESS && size <= sizeof(write.value))
		write.has_value = bpf_probe_read_user(&write.value, size, (void *)ctx->addr) == 0;
	/* A signal could interrupt a system call. */
	if (write.has_value && write.value != expected && IN_USER_MODE(ctx->regs))
		write.is_held = hold_thread();
	write.header.time = bpf_ktime_get_ns();
	__sync_fetch_and_add(&watch.pointers.n_writes, 1);
	write_to_ring(ctx, bpf_get_smp_processor_id(), &write.header, sizeof(write));
}

/* Returns whether the trap was only a pointer's, and so is no hit. */
static __always_inline int follow_pointers(struct sample_context *ctx, __u32 pid_namespace)
{
	for (int i = 0; i < FW_WATCHED_POINTERS; i++) {
		const struct fw_pointer *pointer = &watch.pointers.all[i];
		__u64 thread;

		if (pointer->address != ctx->addr)
			continue;
		thread = current_pid_and_tid(pid_namespace);
		if (PID_OF(thread) == watch.pointers.pid)
			report_write(ctx, thread, pointer->expected);
		return !pointer->is_watched_too;
	}
	return 0;
}
