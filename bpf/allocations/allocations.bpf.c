// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reports the blocks of an allocator that are to be named or are drawn as samples, and their ends.
 *
 * A block's size is known when the allocator is entered, and its address when it returns. So each
 * entry opens a call, and the return closes it. Reported blocks are kept in `blocks`, so that
 * freeing any other block writes nothing to the rings.
 *
 * The kernel probes a return by replacing the return address. An exception could not get past that,
 * so C++'s `new` has ordinary probes on the instructions by which it returns.
 *
 * Another thread can be given an address as soon as the allocator has it back. So each end is
 * written before the allocator runs. For realloc(), which may fail, that is only an announcement,
 * and the loader settles it.
 */
#include "bpf/kernel.bpf.h"
#include FW_ARCH_HEADER

#include "bpf/allocations/calls.bpf.h"
#include "bpf/own.bpf.h"

char LICENSE[] SEC("license") = "GPL";

/* These are the same on x86-64 and on aarch64. */
enum { PROT_WRITE = 2 };
enum { MAP_FIXED = 0x10, MAP_ANONYMOUS = 0x20, MAP_NORESERVE = 0x4000 };
enum { MREMAP_DONTUNMAP = 4 };
#define MAP_FAILED ((__u64)-1)
#define LEAST_MAPPING_BYTES (128 * 1024UL)

/* The loader sets it from the start of the recording until its stop. */
__u32 is_following;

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

static __always_inline struct block_key block_at(__u64 address)
{
	return (struct block_key){.process = PID_OF(bpf_get_current_pid_tgid()),
				  .address = address};
}

/* Returns whether there was room. */
static __always_inline int remember_block(__u64 address)
{
	struct block_key block = block_at(address);
	__u8 nothing = 0;

	return bpf_map_update_elem(&blocks, &block, &nothing, BPF_ANY) == 0;
}

/* Returns whether it was known. */
static __always_inline int forget_block(__u64 address)
{
	struct block_key block = block_at(address);

	return address && bpf_map_delete_elem(&blocks, &block) == 0;
}

/* The probes stay in a process that executes a program which its user may not read. */
static __always_inline int may_follow(void)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (!READ_ONCE(is_following))
		return 0;
	return !config.own_only ||
	       (has_only_ids(task, config.uid, config.gid) && is_dumpable(task));
}

/* Counts a call. Returns whether it is followed. */
static __always_inline int enter(void)
{
	if (!may_follow())
		return 0;
	COUNT(calls);
	return 1;
}

/*
 * A block of at least the mean is always drawn, and stands for itself. A smaller one is drawn with
 * the probability size / mean, and stands for the mean. So its expected weight is exactly its size.
 */
static __always_inline int draw(__u64 size)
{
	__u64 random = (__u64)bpf_get_prandom_u32() << 32 | bpf_get_prandom_u32();

	return config.mean_bytes && random % config.mean_bytes < size;
}

static __always_inline int is_to_be_named(__u64 size)
{
	return config.least_bytes && size >= config.least_bytes;
}

/* @call has the size of its block. @old is the block that it resizes, or 0. */
static __always_inline int enter_allocator(struct sampled_regs *ctx, struct call *call, __u64 old)
{
	if (!enter() || !may_open_call(ctx))
		return 0;
	call->block.type = FW_RING_ALLOCATION;
	call->block.is_sample = draw(call->block.size);
	call->block.is_named = is_to_be_named(call->block.size);
	if (forget_block(old)) {
		call->resized_block = old;
		report_event(ctx, FW_RING_RESIZING, old, 0);
	}
	open_call(ctx, call);
	return 0;
}

/* A product that overflows makes the call fail. It must only not pass for a request of 0 bytes. */
static __always_inline __u64 array_bytes(__u64 count, __u64 size)
{
	__u64 product = count * size;

	return product == 0 && count && size ? (__u64)-1 : product;
}

/* malloc(size) */
SEC("uprobe")
int fw_malloc(struct sampled_regs *ctx)
{
	struct call call = {.block.size = ARGUMENT(*ctx, 0)};

	return enter_allocator(ctx, &call, 0);
}

/* operator new(size) */
SEC("uprobe")
int fw_new(struct sampled_regs *ctx)
{
	struct call call = {.block.size = ARGUMENT(*ctx, 0), .is_new = 1};

	return enter_allocator(ctx, &call, 0);
}

/* calloc(count, size) */
SEC("uprobe")
int fw_calloc(struct sampled_regs *ctx)
{
	struct call call = {.block.size = array_bytes(ARGUMENT(*ctx, 0), ARGUMENT(*ctx, 1))};

	return enter_allocator(ctx, &call, 0);
}

/* realloc(block, size) */
SEC("uprobe")
int fw_realloc(struct sampled_regs *ctx)
{
	struct call call = {.block.size = ARGUMENT(*ctx, 1)};

	return enter_allocator(ctx, &call, ARGUMENT(*ctx, 0));
}

/* reallocarray(block, count, size) */
SEC("uprobe")
int fw_reallocarray(struct sampled_regs *ctx)
{
	struct call call = {.block.size = array_bytes(ARGUMENT(*ctx, 1), ARGUMENT(*ctx, 2))};

	return enter_allocator(ctx, &call, ARGUMENT(*ctx, 0));
}

/* memalign(alignment, size), and aligned_alloc() with the same arguments */
SEC("uprobe")
int fw_memalign(struct sampled_regs *ctx)
{
	struct call call = {.block.size = ARGUMENT(*ctx, 1)};

	return enter_allocator(ctx, &call, 0);
}

/* posix_memalign(&block, alignment, size) */
SEC("uprobe")
int fw_posix_memalign(struct sampled_regs *ctx)
{
	struct call call = {.block.size = ARGUMENT(*ctx, 2), .result_pointer = ARGUMENT(*ctx, 0)};

	return enter_allocator(ctx, &call, 0);
}

/* free(block) */
SEC("uprobe")
int fw_free(struct sampled_regs *ctx)
{
	__u64 address = ARGUMENT(*ctx, 0);

	if (enter() && forget_block(address))
		report_event(ctx, FW_RING_RELEASE, address, 0);
	return 0;
}

/* Mappings are few, so each is a sample that stands for itself. The loader keeps track of them. */
static __always_inline void open_mapping(struct sampled_regs *ctx, __u8 type, __u64 size)
{
	struct call call = {
		.block = {.size = size,
			  .type = type,
			  .is_sample = 1,
			  .is_named = is_to_be_named(size)},
	};

	if (may_open_call(ctx))
		open_call(ctx, &call);
}

/* mmap(address, size, protection, flags, ...) */
SEC("uprobe")
int fw_mmap(struct sampled_regs *ctx)
{
	__u64 size = ARGUMENT(*ctx, 1);
	int protection = (int)ARGUMENT(*ctx, 2);
	int flags = (int)ARGUMENT(*ctx, 3);

	if (!enter() || !config.mean_bytes || is_nested(ctx))
		return 0;
	if (flags & MAP_FIXED)
		report_event(ctx, FW_RING_UNMAPPING, ARGUMENT(*ctx, 0), size);
	/* One that cannot be written, or has MAP_NORESERVE, only reserves addresses. */
	if (!(flags & MAP_ANONYMOUS) || !(protection & PROT_WRITE) || (flags & MAP_NORESERVE))
		return 0;
	if (size >= LEAST_MAPPING_BYTES)
		open_mapping(ctx, FW_RING_MAPPING, size);
	return 0;
}

/* mremap(address, size, new_size, flags, ...) */
SEC("uprobe")
int fw_mremap(struct sampled_regs *ctx)
{
	__u64 size = ARGUMENT(*ctx, 1);
	int flags = (int)ARGUMENT(*ctx, 3);

	if (!enter() || !config.mean_bytes || is_nested(ctx))
		return 0;
	report_event(ctx, FW_RING_REMAPPING, ARGUMENT(*ctx, 0),
		     flags & MREMAP_DONTUNMAP ? 0 : size);
	open_mapping(ctx, FW_RING_MOVED_MAPPING, ARGUMENT(*ctx, 2));
	return 0;
}

/* munmap(address, size) */
SEC("uprobe")
int fw_munmap(struct sampled_regs *ctx)
{
	if (enter() && config.mean_bytes)
		report_event(ctx, FW_RING_UNMAPPING, ARGUMENT(*ctx, 0), ARGUMENT(*ctx, 1));
	return 0;
}

/* The block that @call gave out, or 0. */
static __always_inline __u64 result_of(const struct sampled_regs *ctx, const struct call *call)
{
	__u64 result = RETURN_VALUE(*ctx);
	__u64 stored = 0;

	if (!call->result_pointer)
		return result == MAP_FAILED ? 0 : result;
	if ((int)result == 0)
		bpf_probe_read_user(&stored, sizeof(stored), (void *)call->result_pointer);
	return stored;
}

/* A realloc() that fails keeps the old block. One for 0 bytes frees it, and returns NULL. */
static __always_inline void finish_resizing(struct sampled_regs *ctx, const struct call *call,
					    __u64 result)
{
	int has_failed = !result && call->block.size > 0;

	if (has_failed && !remember_block(call->resized_block))
		COUNT(lost_others);
	report_event(ctx, has_failed ? FW_RING_NOT_RESIZED : FW_RING_RESIZED, call->resized_block,
		     0);
}

static __always_inline int leave_allocator(struct sampled_regs *ctx, __u64 sp_at_entry, int is_new)
{
	struct call call;
	__u64 address;

	if (!close_call(sp_at_entry, is_new, &call) || !may_follow())
		return 0;
	address = result_of(ctx, &call);
	if (call.resized_block)
		finish_resizing(ctx, &call, address);
	if (!address || !(call.block.is_sample | call.block.is_named))
		return 0;
	/* A block whose end would go unseen is not reported. */
	if (call.block.type == FW_RING_ALLOCATION && !remember_block(address)) {
		count_lost_block(&call.block);
	} else if (!report_block(ctx, &call.block, address, is_new)) {
		count_lost_block(&call.block);
		forget_block(address);
	}
	return 0;
}

/* After the return from any function that gives out a block, but for `new`. */
SEC("uretprobe")
int fw_return(struct sampled_regs *ctx)
{
	return leave_allocator(ctx, ctx->sp - RETURN_ADDRESS_BYTES, 0);
}

/* At an instruction by which `new` returns. Other functions may share it. */
SEC("uprobe")
int fw_return_from_new(struct sampled_regs *ctx)
{
	return leave_allocator(ctx, ctx->sp, 1);
}
