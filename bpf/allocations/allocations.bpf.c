/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reports the blocks of at least some size that an allocator gives out, and their end. */
#include "bpf/kernel.bpf.h"
#include FW_ARCH_HEADER

#include "bpf/allocations/allocations.h"
#include "bpf/stack.bpf.h"
#include "bpf/task.bpf.h"

char LICENSE[] SEC("license") = "GPL";

#define MAX_CALLS 4096

const volatile __u64 least_bytes;
const volatile __u32 pid_namespace;
__u64 lost;

/* A block is its process and address. A call is its thread and the stack pointer that it returns
 * with. */
struct key {
	__u64 owner, address;
};

struct call {
	__u64 size;
	__u64 replaced; /* a reported block that it resizes, or 0 */
	__u64 result;	/* where it leaves the address, or 0 if it returns that */
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_CALLS);
	__type(key, struct key);
	__type(value, struct call);
} calls SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, FW_MAX_BLOCKS);
	__type(key, struct key);
	__type(value, __u8);
} blocks SEC(".maps");

/* These programs can be preempted, so each CPU has several, and one is claimed before it is used.
 */
struct draft {
	__u64 is_claimed;
	__u64 words[(sizeof(struct fw_allocation) + FW_ALLOCATION_MAX_STACK + PAGE_BYTES) / 8];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1); /* the loader multiplies it out */
	__type(key, __u32);
	__type(value, struct draft);
} drafts SEC(".maps");

static __always_inline struct key block_at(__u64 address)
{
	return (struct key){bpf_get_current_pid_tgid() >> 32, address};
}

static __always_inline void count_loss(long failed)
{
	if (failed)
		__sync_fetch_and_add(&lost, 1);
}

static __always_inline void report_end(struct sampled_regs *ctx, __u64 address)
{
	struct key block = block_at(address);
	struct {
		__u32 raw_size, event, pid, padding;
		__u64 time, address, size;
	} end = {0, FW_ALLOCATION_EVENT, .address = address};

	if (!address || bpf_map_delete_elem(&blocks, &block) != 0)
		return;
	end.pid = current_pid_and_tid(pid_namespace) >> 32;
	end.time = bpf_ktime_get_ns();
	count_loss(bpf_perf_event_output(ctx, &rings, bpf_get_smp_processor_id(), &end.event,
					 sizeof(end) - sizeof(end.raw_size)));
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

/* Returns an error number. */
static __always_inline long report_start(struct sampled_regs *ctx, __u64 address, __u64 size)
{
	struct draft *draft = claim_draft();
	struct key block = block_at(address);
	struct fw_allocation *record;
	long failed;
	__u64 bytes;

	if (!draft)
		return -1;
	record = (void *)draft->words;
	record->event = FW_ALLOCATION_EVENT;
	record->pid = current_pid_and_tid(pid_namespace) >> 32;
	record->address = address;
	record->size = size;
	record->ip = ctx->ip;
	record->stack_bytes = 0;
#pragma unroll
	for (int i = 0; i < PERF_REGISTERS; i++)
		record->registers[i] = ((const volatile __u64 *)ctx)[PERF_REGISTER_WORD(i)];
	copy_stack(record->stack, &record->stack_bytes, ctx->sp, FW_ALLOCATION_MAX_STACK,
		   FW_ALLOCATION_MAX_STACK);
	failed = bpf_map_update_elem(&blocks, &block, &(__u8){0}, 0);
	record->time = bpf_ktime_get_ns();
	bytes = *(volatile __u64 *)&record->stack_bytes;
	if (!failed && bytes <= FW_ALLOCATION_MAX_STACK)
		failed = bpf_perf_event_output(ctx, &rings, bpf_get_smp_processor_id(),
					       &record->event,
					       sizeof(*record) - sizeof(record->raw_size) + bytes);
	*(volatile __u64 *)&draft->is_claimed = 0;
	return failed;
}

static __always_inline int enter(struct sampled_regs *ctx, struct call call)
{
	struct key key = {bpf_get_current_pid_tgid(), ctx->sp + RETURN_ADDRESS_BYTES};

	if (call.size >= least_bytes || call.replaced)
		count_loss(bpf_map_update_elem(&calls, &key, &call, 0));
	return 0;
}

SEC("uprobe")
int fw_malloc(struct sampled_regs *ctx)
{
	return enter(ctx, (struct call){ARGUMENT(*ctx, 0)});
}

SEC("uprobe")
int fw_calloc(struct sampled_regs *ctx)
{
	return enter(ctx, (struct call){ARGUMENT(*ctx, 0) * ARGUMENT(*ctx, 1)});
}

SEC("uprobe")
int fw_realloc(struct sampled_regs *ctx)
{
	struct key old = block_at(ARGUMENT(*ctx, 0));

	return enter(ctx, (struct call){ARGUMENT(*ctx, 1),
					bpf_map_lookup_elem(&blocks, &old) ? old.address : 0});
}

SEC("uprobe")
int fw_memalign(struct sampled_regs *ctx)
{
	return enter(ctx, (struct call){ARGUMENT(*ctx, 1)});
}

SEC("uprobe")
int fw_posix_memalign(struct sampled_regs *ctx)
{
	return enter(ctx, (struct call){ARGUMENT(*ctx, 2), 0, ARGUMENT(*ctx, 0)});
}

SEC("uprobe")
int fw_free(struct sampled_regs *ctx)
{
	report_end(ctx, ARGUMENT(*ctx, 0));
	return 0;
}

SEC("uretprobe")
int fw_return(struct sampled_regs *ctx)
{
	struct key key = {bpf_get_current_pid_tgid(), ctx->sp};
	struct call *found = bpf_map_lookup_elem(&calls, &key), call;
	__u64 address = RETURN_VALUE(*ctx);

	if (!found)
		return 0;
	call = *found;
	bpf_map_delete_elem(&calls, &key);
	if (call.result &&
	    ((int)address != 0 || bpf_probe_read_user(&address, 8, (void *)call.result)))
		return 0;
	if (address || call.size == 0)
		report_end(ctx, call.replaced);
	if (address && call.size >= least_bytes)
		count_loss(report_start(ctx, address, call.size));
	return 0;
}
