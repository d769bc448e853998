// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reports when an allocator gives out a block of at least some size, and when that block is freed.
 *
 * A block's size is known when the allocator is entered, and its address when it returns. So each
 * entry stores its arguments in `calls`, and one program for all returns picks them up. Reported
 * blocks are kept in `blocks`, so that freeing any other block writes nothing to the rings.
 */
#include "bpf/kernel.bpf.h"
#include FW_ARCH_HEADER

#include "bpf/allocations/allocations.h"
#include "bpf/ring.bpf.h"
#include "bpf/stack.bpf.h"
#include "bpf/task.bpf.h"

char LICENSE[] SEC("license") = "GPL";

#define MAX_CALLS 4096

const volatile __u64 least_bytes;
const volatile __u32 pid_namespace;
const volatile __u32 probe_number;
__u64 lost;

/* The stack pointer tells apart the calls of an allocator that calls itself. */
struct call_key {
	__u64 thread;
	__u64 sp_after_return;
};

struct call {
	__u64 size;
	__u64 resized_block;  /* the address of a reported block, or 0 */
	__u64 result_pointer; /* where it stores the new address, or 0 if it returns that */
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_CALLS);
	__type(key, struct call_key);
	__type(value, struct call);
} calls SEC(".maps");

struct block_key {
	__u64 process;
	__u64 address;
};

/* A set: the values mean nothing. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, FW_MAX_BLOCKS);
	__type(key, struct block_key);
	__type(value, __u8);
} blocks SEC(".maps");

/*
 * Where a record is built, because it is too large for the BPF stack. These programs can be
 * preempted, so each CPU has several drafts, and a program claims one before it uses it.
 */
struct draft {
	__u64 is_claimed;
	__u64 words[(sizeof(struct fw_allocation) + FW_ALLOCATION_MAX_STACK + STACK_SLACK) / 8];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1); /* the loader makes it FW_ALLOCATION_DRAFTS for each CPU */
	__type(key, __u32);
	__type(value, struct draft);
} drafts SEC(".maps");

static __always_inline struct block_key block_at(__u64 address)
{
	return (struct block_key){.process = PID_OF(bpf_get_current_pid_tgid()),
				  .address = address};
}

static __always_inline void count_loss(long error)
{
	if (error)
		__sync_fetch_and_add(&lost, 1);
}

/* Fills in all but the time. */
static __always_inline void describe_block(struct fw_block_event *event, __u8 type, __u64 address)
{
	__u64 thread = current_pid_and_tid(pid_namespace);

	event->header.type = type;
	event->header.probe = probe_number;
	event->pid = PID_OF(thread);
	event->tid = TID_OF(thread);
	event->address = address;
}

static __always_inline void report_release(struct sampled_regs *ctx, __u64 address)
{
	struct block_key block = block_at(address);
	struct fw_block_event release = {};

	if (!address || bpf_map_delete_elem(&blocks, &block) != 0)
		return;
	describe_block(&release, FW_RING_RELEASE, address);
	release.header.time = bpf_ktime_get_ns();
	count_loss(
		write_to_ring(ctx, bpf_get_smp_processor_id(), &release.header, sizeof(release)));
}

static __always_inline struct draft *claim_draft(void)
{
	for (__u32 i = 0; i < FW_ALLOCATION_DRAFTS; i++) {
		__u32 number = bpf_get_smp_processor_id() * FW_ALLOCATION_DRAFTS + i;
		struct draft *draft = bpf_map_lookup_elem(&drafts, &number);

		if (draft && __sync_lock_test_and_set(&draft->is_claimed, 1) == 0)
			return draft;
	}
	return 0;
}

/* Returns 0, or an error number. */
static __always_inline long report_allocation(struct sampled_regs *ctx, __u64 address, __u64 size)
{
	struct draft *draft = claim_draft();
	struct block_key block = block_at(address);
	struct fw_allocation *record;
	__u64 stack_bytes;
	__u8 nothing = 0;
	long error;

	if (!draft)
		return -1;
	record = (void *)draft->words;
	describe_block(&record->block, FW_RING_ALLOCATION, address);
	record->size = size;
	record->ip = ctx->ip;
	/* The verifier allows only constant offsets into the context, hence the unrolled loop. */
#pragma unroll
	for (int i = 0; i < PERF_REGISTERS; i++)
		record->registers[i] = ((const volatile __u64 *)ctx)[PERF_REGISTER_WORD(i)];
	record->stack_bytes = 0;
	copy_stack(record->stack, &record->stack_bytes, ctx->sp, FW_ALLOCATION_MAX_STACK,
		   FW_ALLOCATION_MAX_STACK);

	error = bpf_map_update_elem(&blocks, &block, &nothing, BPF_ANY);
	record->block.header.time = bpf_ktime_get_ns();
	/* The length always fits, but the verifier must see it checked. */
	stack_bytes = READ_ONCE(record->stack_bytes);
	if (!error && stack_bytes <= FW_ALLOCATION_MAX_STACK)
		error = write_to_ring(ctx, bpf_get_smp_processor_id(), &record->block.header,
				      sizeof(*record) + stack_bytes);
	WRITE_ONCE(draft->is_claimed, 0);
	return error;
}

static __always_inline int remember_call(struct sampled_regs *ctx, struct call call)
{
	struct call_key key = {
		.thread = bpf_get_current_pid_tgid(),
		.sp_after_return = ctx->sp + RETURN_ADDRESS_BYTES,
	};

	if (call.size >= least_bytes || call.resized_block)
		count_loss(bpf_map_update_elem(&calls, &key, &call, BPF_ANY));
	return 0;
}

/* malloc(size) */
SEC("uprobe")
int fw_malloc(struct sampled_regs *ctx)
{
	return remember_call(ctx, (struct call){.size = ARGUMENT(*ctx, 0)});
}

/* calloc(count, size) */
SEC("uprobe")
int fw_calloc(struct sampled_regs *ctx)
{
	return remember_call(ctx, (struct call){.size = ARGUMENT(*ctx, 0) * ARGUMENT(*ctx, 1)});
}

/* realloc(block, size) */
SEC("uprobe")
int fw_realloc(struct sampled_regs *ctx)
{
	struct block_key old = block_at(ARGUMENT(*ctx, 0));
	struct call call = {.size = ARGUMENT(*ctx, 1)};

	if (bpf_map_lookup_elem(&blocks, &old))
		call.resized_block = old.address;
	return remember_call(ctx, call);
}

/* memalign(alignment, size), and aligned_alloc() with the same arguments */
SEC("uprobe")
int fw_memalign(struct sampled_regs *ctx)
{
	return remember_call(ctx, (struct call){.size = ARGUMENT(*ctx, 1)});
}

/* posix_memalign(&block, alignment, size) */
SEC("uprobe")
int fw_posix_memalign(struct sampled_regs *ctx)
{
	struct call call = {.size = ARGUMENT(*ctx, 2), .result_pointer = ARGUMENT(*ctx, 0)};

	return remember_call(ctx, call);
}

/* free(block) */
SEC("uprobe")
int fw_free(struct sampled_regs *ctx)
{
	report_release(ctx, ARGUMENT(*ctx, 0));
	return 0;
}

/* The return from any of these but free(). */
SEC("uretprobe")
int fw_return(struct sampled_regs *ctx)
{
	struct call_key key = {.thread = bpf_get_current_pid_tgid(), .sp_after_return = ctx->sp};
	struct call *found = bpf_map_lookup_elem(&calls, &key);
	__u64 address = RETURN_VALUE(*ctx);
	struct call call;

	if (!found)
		return 0;
	call = *found;
	bpf_map_delete_elem(&calls, &key);

	if (call.result_pointer) {
		int status = (int)address;

		if (status != 0)
			return 0;
		if (bpf_probe_read_user(&address, sizeof(address), (void *)call.result_pointer) !=
		    0)
			return 0;
	}
	/* A realloc() that fails keeps the old block. One for 0 bytes frees it, and returns NULL.
	 */
	if (address || call.size == 0)
		report_release(ctx, call.resized_block);
	if (address && call.size >= least_bytes)
		count_loss(report_allocation(ctx, address, call.size));
	return 0;
}
