/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the records of blocks and of their ends, and counts those that find no room. */
#pragma once

#include "bpf/allocations/allocations.h"
#include "bpf/ring.bpf.h"
#include "bpf/stack.bpf.h"
#include "bpf/task.bpf.h"

const volatile struct fw_allocations_config config;
struct fw_allocations_counts counts;

#define COUNT(name) __sync_fetch_and_add(&counts.name, 1)

/* A block that is to be reported, if either flag is set. */
struct wish {
	__u64 size;
	__u8 type; /* of its record */
	__u8 is_sample, is_named;
};

/*
 * Where a record is built, because it is too large for the BPF stack. These programs can be
 * preempted, so a CPU needs several drafts, and a program claims one before it uses it.
 */
struct draft {
	__u64 is_claimed;
	struct sampled_regs registers;
	__u64 words[(sizeof(struct fw_allocation) + FW_ALLOCATION_MAX_STACK + STACK_SLACK) / 8];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1); /* the loader makes it config.n_drafts */
	__type(key, __u32);
	__type(value, struct draft);
} drafts SEC(".maps");

static __always_inline void count_lost_block(const struct wish *wish)
{
	if (wish->is_sample)
		COUNT(lost_samples);
	else if (wish->is_named)
		COUNT(lost_others);
}

/* Fills in all but the time. */
static __always_inline void describe_block(struct fw_block_event *event, __u8 type, __u64 address,
					   __u64 size)
{
	struct task_struct *task = bpf_get_current_task_btf();
	__u64 thread = current_pid_and_tid(config.pid_namespace);

	event->header.type = type;
	event->header.probe = config.probe;
	event->pid = PID_OF(thread);
	event->tid = TID_OF(thread);
	event->address = address;
	event->size = size;
	event->program = task->self_exec_id;
}

static __always_inline long write_event(void *ctx, struct fw_block_event *event, __u64 bytes)
{
	event->header.time = bpf_ktime_get_ns();
	return write_to_ring(ctx, bpf_get_smp_processor_id(), &event->header, bytes);
}

/* For a record that is only a struct fw_block_event. */
static __always_inline void report_event(void *ctx, __u8 type, __u64 address, __u64 size)
{
	struct fw_block_event event = {};

	describe_block(&event, type, address, size);
	if (write_event(ctx, &event, sizeof(event)) != 0)
		COUNT(lost_others);
}

/* Returns its number, or -1. Global, so that the verifier checks it apart from what follows. */
__noinline int fw_claim_draft(void)
{
	__u32 first = bpf_get_smp_processor_id() * FW_ALLOCATION_DRAFTS_PER_CPU;

	for (__u32 i = 0; i < FW_ALLOCATION_DRAFTS_TRIED; i++) {
		__u32 number = (first + i) % config.n_drafts;
		struct draft *draft = bpf_map_lookup_elem(&drafts, &number);

		if (draft && __sync_lock_test_and_set(&draft->is_claimed, 1) == 0)
			return (int)number;
	}
	return -1;
}

/*
 * Reports the block at @address, with the current thread's stack. With @is_before_return, the
 * thread is at the instruction by which the allocator returns, and otherwise just after it. Returns
 * whether the record was written.
 */
static __always_inline int report_block(struct sampled_regs *ctx, const struct wish *wish,
					__u64 address, int is_before_return)
{
	__u32 number = fw_claim_draft();
	struct draft *draft = bpf_map_lookup_elem(&drafts, &number);
	struct fw_allocation *record;
	struct sampled_regs *regs;
	__u64 stack_bytes;
	long error = -1;

	if (!draft)
		return 0;
	regs = &draft->registers;
	bpf_probe_read_kernel(regs, sizeof(*regs), ctx);
	if (is_before_return) {
		regs->ip = return_address(regs);
		regs->sp += RETURN_ADDRESS_BYTES;
	}
	record = (void *)draft->words;
	describe_block(&record->block, wish->type, address, wish->size);
	record->is_sample = wish->is_sample;
	record->is_named = wish->is_named;
	record->ip = regs->ip;
	copy_in_perf_order(record->registers, regs);
	record->stack_bytes = 0;
	copy_stack(record->stack, &record->stack_bytes, regs->sp, config.stack_bytes,
		   FW_ALLOCATION_MAX_STACK);

	/* The length always fits, but the verifier must see it checked. */
	stack_bytes = READ_ONCE(record->stack_bytes);
	if (stack_bytes <= FW_ALLOCATION_MAX_STACK)
		error = write_event(ctx, &record->block, sizeof(*record) + stack_bytes);
	/* An exchange, so that no other CPU sees the draft free before it has been read. */
	__sync_lock_test_and_set(&draft->is_claimed, 0);
	return error == 0;
}
