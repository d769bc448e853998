/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The call of the allocator that each thread is in.
 *
 * An allocator's functions call each other, and mmap(). Only one call can stand for the block, so a
 * thread has at most one open call. That is the outermost, whose caller and size are the program's.
 *
 * C++'s `new` is the exception. It can end by throwing, and then nothing would close it. So any
 * call of the allocator takes the place of an open `new`: either that call supplies the block, or
 * it allocates the exception.
 */
#pragma once

#include "bpf/allocations/report.bpf.h"

/* How many threads can be in the allocator at once. */
#define MAX_CALLS 16384
/* No allocator uses more of the stack. */
#define MAX_NESTED_BYTES (64 * 1024UL)

struct call {
	struct wish block;
	__u64 ip, sp;	      /* at its first instruction */
	__u64 resized_block;  /* the address of a reported block, or 0 */
	__u64 result_pointer; /* where it stores the new address, or 0 if it returns that */
	__u64 is_new;
};

/* By thread. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_CALLS);
	__type(key, __u64);
	__type(value, struct call);
} calls SEC(".maps");

/* NULL if the current thread has none. */
static __always_inline struct call *find_call(void)
{
	__u64 thread = bpf_get_current_pid_tgid();

	return bpf_map_lookup_elem(&calls, &thread);
}

/* Whether the function that starts at @ctx runs within @call. A jump to it leaves sp the same. */
static __always_inline int is_within(const struct sampled_regs *ctx, const struct call *call)
{
	__u64 word = 0;

	if (call->sp - ctx->sp > MAX_NESTED_BYTES)
		return 0;
	if (call->is_new)
		return ctx->ip != call->ip;
	if (!RETURN_ADDRESS_BYTES)
		return 1;
	/* A signal handler may have left the call by longjmp(). */
	bpf_probe_read_user(&word, sizeof(word), (void *)call->sp);
	return word == trampoline_of(bpf_get_current_task_btf());
}

/* Whether the allocator itself has called the function that starts at @ctx. */
static __always_inline int is_nested(const struct sampled_regs *ctx)
{
	const struct call *outer = find_call();

	return outer && is_within(ctx, outer);
}

/* Whether the function that starts at @ctx is the one to report its block. */
static __always_inline int may_open_call(const struct sampled_regs *ctx)
{
	const struct call *outer = find_call();

	if (!outer)
		return 1;
	if (is_within(ctx, outer))
		return outer->is_new != 0;
	/* That call has ended, but its return was not seen. */
	count_lost_block(&outer->block);
	return 1;
}

static __always_inline void open_call(const struct sampled_regs *ctx, struct call *call)
{
	__u64 thread = bpf_get_current_pid_tgid();

	call->ip = ctx->ip;
	call->sp = ctx->sp;
	if (bpf_map_update_elem(&calls, &thread, call, BPF_ANY) != 0)
		count_lost_block(&call->block);
}

/* Moves the thread's call to @call, if it began with the stack pointer @sp and is of that kind. */
static __always_inline int close_call(__u64 sp, int is_new, struct call *call)
{
	__u64 thread = bpf_get_current_pid_tgid();
	const struct call *open = find_call();

	if (!open || open->sp != sp || open->is_new != (__u64)is_new)
		return 0;
	*call = *open;
	bpf_map_delete_elem(&calls, &thread);
	return 1;
}
