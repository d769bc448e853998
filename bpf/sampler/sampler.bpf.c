// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Decides which samples of one event reach the ring buffer, and counts both kinds.
 *
 * The kernel calls fw_filter() before it writes a sample. The program gathers the values that the
 * filter reads, and runs the filter. A value that this kernel does not offer yet is marked as
 * unknown, so that the sample is kept and the recorder decides. For a sample that passes, the
 * program writes a note. If the note finds no room, the sample is dropped too and counted as lost.
 */
#include "bpf/kernel.bpf.h"
#include FW_ARCH_HEADER

#include "bpf/family/table.bpf.h"
#include "bpf/own.bpf.h"
#include "bpf/ring.bpf.h"
#include "bpf/run.bpf.h"
#include "bpf/sample.bpf.h"
#include "bpf/sampler/sampler.h"
#include "bpf/second-stack.bpf.h"
#include "bpf/task.bpf.h"
#include "bpf/watch/pointers.bpf.h"

char LICENSE[] SEC("license") = "GPL";

/* Before Linux 6.3 a sample is stamped after this program ran, at most this much later. */
#define TIME_SLACK_NS 1000000
#define COMM_BYTES 16
/* PERF_MEM_OP_NA */
#define SOURCE_OF_NO_ACCESS 1
/* After its struct. */
#define MAX_NOTE_BYTES (FW_NOTE_MAX_PREFIX + FW_NOTE_MAX_STACK)

/* What the program returns to the kernel. */
enum { DISCARD_SAMPLE, WRITE_SAMPLE };

const volatile struct fw_sampler_config config;

/* The loader gives both maps an entry for each CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct fw_sampler_counts);
} counts SEC(".maps");

/* Where a note is built, because it is too large for the BPF stack. */
struct draft {
	__u64 words[(sizeof(struct fw_note) + MAX_NOTE_BYTES + STACK_SLACK) / 8];
	struct sampled_regs user_registers;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct draft);
} drafts SEC(".maps");

#define IS_KERNEL_ADDRESS(address) ((__s64)(address) < 0)
#define WANTED(name) (config.fields & FW_BIT(name))

/* Not bpf_get_current_uid_gid(), which gives the ids that overlayfs lends a thread during I/O. */
static __always_inline const struct cred *own_credentials(void)
{
	struct task_struct *task = (void *)bpf_get_current_task();

	return BPF_CORE_READ(task, real_cred);
}

/*
 * Whether the sample is from user space, in a thread with the caller's ids and no capabilities.
 *
 * The kernel detaches events from a task that executes a setuid program. This check also covers a
 * task that did so while the events were being opened, and a counter that skids into the kernel.
 *
 * PEBS and IBS set the mode from their own ip, and keep the other registers of their interrupt. If
 * that came after the thread had entered the kernel, only the stack pointer shows it.
 */
static __always_inline int is_own_user_space(struct sample_context *ctx)
{
	if (!IN_USER_MODE(ctx->regs) || IS_KERNEL_ADDRESS(ctx->regs.ip) ||
	    IS_KERNEL_ADDRESS(ctx->regs.sp))
		return 0;
	return has_only_ids((void *)bpf_get_current_task(), config.uid, config.gid);
}

/* Which members of @data the kernel has filled in so far. The others are uninitialised. */
static __always_inline __u64 read_sample_flags(struct perf_sample_data *data)
{
	/* Before Linux 6.1 there are no flags, and only the address is sure to be set. */
	if (!bpf_core_field_exists(data->sample_flags))
		return SAMPLE_ADDR;
	return BPF_CORE_READ(data, sample_flags);
}

/* Sets the field @name from a @member of `data` if `flags` has @flag, or else marks it unknown. */
#define READ_IF_FLAGGED(name, flag, member)                                                        \
	do {                                                                                       \
		if (WANTED(name) && (flags & (flag)) && bpf_core_field_exists(data->member))       \
			fw_values_set(values, FW_FIELD_##name, BPF_CORE_READ(data, member));       \
		else                                                                               \
			values->unknown |= FW_BIT(name);                                           \
	} while (0)

static __always_inline void read_access(FwValues *values, struct perf_sample_data *data,
					__u64 flags)
{
	const FwFields weights = FW_BIT(WEIGHT) | FW_BIT(WEIGHT2) | FW_BIT(WEIGHT3);

	READ_IF_FLAGGED(TXN, SAMPLE_TRANSACTION, txn);
	READ_IF_FLAGGED(PHYS_ADDR, SAMPLE_PHYS_ADDR, phys_addr);
	READ_IF_FLAGGED(CODE_PGSZ, SAMPLE_CODE_PAGE_SIZE, code_page_size);
	READ_IF_FLAGGED(DATA_PGSZ, SAMPLE_DATA_PAGE_SIZE, data_page_size);
	/* Linux 6.1 and 6.2 flag the data source of an IBS sample only if it is of an access. */
	if (config.only_accesses && !(flags & SAMPLE_DATA_SRC))
		fw_values_set(values, FW_FIELD_DATA_SRC, SOURCE_OF_NO_ACCESS);
	else
		READ_IF_FLAGGED(DATA_SRC, SAMPLE_DATA_SRC, data_src.val);
	if (!(config.fields & weights) || !(flags & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT)))
		values->unknown |= weights;
	else if (config.split_weight)
		fw_values_set_weights(values, BPF_CORE_READ(data, weight.full));
	else
		fw_values_set(values, FW_FIELD_WEIGHT, BPF_CORE_READ(data, weight.full));
}

static __always_inline void read_task(FwValues *values)
{
	if (WANTED(PID) || WANTED(TID)) {
		__u64 both = current_pid_and_tid(config.pid_namespace);

		fw_values_set(values, FW_FIELD_PID, PID_OF(both));
		fw_values_set(values, FW_FIELD_TID, TID_OF(both));
	}
	if (WANTED(UID) || WANTED(GID)) {
		const struct cred *cred = own_credentials();

		fw_values_set(values, FW_FIELD_UID, READ_ID(cred, uid));
		fw_values_set(values, FW_FIELD_GID, READ_ID(cred, gid));
	}
	if (WANTED(COMM_HEAD)) {
		/* The name fills two slots that lie side by side. */
		bpf_get_current_comm(&values->slot[FW_FIELD_COMM_HEAD], COMM_BYTES);
		values->present |= FW_BIT(COMM_HEAD) | FW_BIT(COMM_TAIL);
		/* The idle tasks all have the number 0, so a session gives them all one name. */
		if (TID_OF(bpf_get_current_pid_tgid()) == 0)
			values->unknown |= FW_BIT(COMM_HEAD) | FW_BIT(COMM_TAIL);
	}
	if (WANTED(CGROUP_ID)) {
		fw_values_set(values, FW_FIELD_CGROUP_ID, bpf_get_current_cgroup_id());
		if (values->slot[FW_FIELD_CGROUP_ID] > config.newest_cgroup)
			values->unknown |= FW_BIT(CGROUP_ID);
	}
}

static __always_inline void read_time(FwValues *values, struct perf_sample_data *data, __u64 flags)
{
	if (flags & SAMPLE_TIME) {
		fw_values_set(values, FW_FIELD_TIME, BPF_CORE_READ(data, time));
	} else {
		fw_values_set(values, FW_FIELD_TIME, bpf_ktime_get_ns());
		values->time_slack = TIME_SLACK_NS;
	}
}

static __always_inline __u64 read_counter_id(struct sample_context *ctx)
{
	struct perf_event *event = BPF_CORE_READ(KERNEL_CONTEXT(ctx), event);
	struct perf_event *parent = BPF_CORE_READ(event, parent);

	/* An inherited event writes under the id of the one that was opened. */
	if (parent)
		event = parent;
	return BPF_CORE_READ(event, id);
}

static __always_inline void read_values(FwValues *values, struct sample_context *ctx, __u32 cpu,
					struct perf_sample_data *data, __u64 flags)
{
	__u64 period = config.fixed_period;

	if (!period)
		period = ctx->period;
	fw_values_set(values, FW_FIELD_IP, ctx->regs.ip);
	fw_values_set(values, FW_FIELD_CPU, cpu);
	fw_values_set(values, FW_FIELD_PERIOD, period);
	if (!(flags & SAMPLE_ADDR))
		values->unknown |= FW_BIT(ADDR);
	else if (ctx->addr || config.addr_may_be_zero)
		fw_values_set(values, FW_FIELD_ADDR, ctx->addr);
	if (WANTED(TIME))
		read_time(values, data, flags);
	if (WANTED(ID))
		fw_values_set(values, FW_FIELD_ID, read_counter_id(ctx));
	read_task(values);
	read_access(values, data, flags);
}

/*
 * The registers in a precise event's context are from two moments, and the stack is from the later
 * one. So its note gets the set that belongs to the stack. Beside uprobes, every note gets that
 * set, with their traces undone.
 */
static __always_inline void copy_stack_to_note(struct fw_note *note, struct sample_context *ctx)
{
	struct sampled_regs *regs = &((struct draft *)note)->user_registers;
	__u64 sp = ctx->regs.sp;
	__u64 prefix = 0;

	if (config.with_registers) {
		/* A kernel thread gets zeros. */
		bpf_probe_read_kernel(regs, sizeof(*regs), saved_user_registers());
		restore_registers(bpf_get_current_task_btf(), regs, !IN_USER_MODE(ctx->regs));
		copy_in_perf_order((__u64 *)note->stack, regs);
		prefix = PERF_REGISTERS * sizeof(__u64);
		sp = regs->sp;
	} else if (!IN_USER_MODE(ctx->regs)) {
		sp = user_stack_pointer();
	}
	if (config.with_red_zone) {
		bpf_probe_read_user(note->stack + prefix, FW_RED_ZONE, (void *)(sp - FW_RED_ZONE));
		prefix += FW_RED_ZONE;
	}
	copy_stack(note->stack + prefix, &note->stack_bytes, sp, config.stack_bytes,
		   FW_NOTE_MAX_STACK);
	append_second_stack(note->stack + prefix, &note->stack_bytes, sp, config.stack_bytes,
			    FW_NOTE_MAX_STACK);
	note->stack_bytes += prefix;
}

/* Returns whether there was room for it. */
static __always_inline int write_note(struct sample_context *ctx, __u32 cpu,
				      const struct fw_hit *hit)
{
	struct fw_note *note = bpf_map_lookup_elem(&drafts, &cpu);
	const struct cred *cred = own_credentials();
	struct task_struct *task;
	__u64 stack_bytes;

	if (!note)
		return 0;
	*note = (struct fw_note){
		.header = {.type = FW_RING_NOTE, .event = config.event},
		.uid = READ_ID(cred, uid),
		.gid = READ_ID(cred, gid),
		.hit = *hit,
	};
	task = (void *)bpf_get_current_task();
	note->heap_start = BPF_CORE_READ(task, mm, start_brk);
	if (config.stack_bytes)
		copy_stack_to_note(note, ctx);

	/* The length always fits, but the verifier must see it checked. */
	stack_bytes = READ_ONCE(note->stack_bytes);
	if (stack_bytes > MAX_NOTE_BYTES)
		return 0;
	return write_to_ring(ctx, cpu, &note->header, sizeof(*note) + stack_bytes) == 0;
}

/* Whether the PMU would not have taken the sample, if it could tell modes or threads apart. */
static __always_inline int is_unwanted(struct sample_context *ctx)
{
	if (config.hide_kernel && !IN_USER_MODE(ctx->regs))
		return 1;
	if (config.hide_user && IN_USER_MODE(ctx->regs))
		return 1;
	return config.hide_strangers && !is_in_family(config.pid_namespace);
}

SEC("perf_event")
int fw_filter(struct sample_context *ctx)
{
	const FwFields fields_in_data = FW_FIELDS_ZERO_IS_ABSENT | FW_BIT(TIME) | FW_BIT(ADDR) |
					FW_BIT(TXN) | FW_BIT(DATA_SRC);
	__u32 cpu = bpf_get_smp_processor_id();
	struct fw_sampler_counts *count = bpf_map_lookup_elem(&counts, &cpu);
	struct perf_sample_data *data = 0;
	struct fw_hit hit = {};
	FwValues values = {};
	__u64 flags = 0;

	if (!count || is_unwanted(ctx))
		return DISCARD_SAMPLE;
	if (config.own_only || (config.fields & fields_in_data)) {
		data = BPF_CORE_READ(KERNEL_CONTEXT(ctx), data);
		flags = read_sample_flags(data);
	}
	/* What the caller may not see is not counted either: a count would answer any filter. */
	if (config.own_only) {
		if (!is_own_user_space(ctx))
			return DISCARD_SAMPLE;
		if ((flags & SAMPLE_ADDR) && IS_KERNEL_ADDRESS(ctx->addr))
			return DISCARD_SAMPLE;
	}

	if (watch_config.is_steered && follow_pointers(ctx, config.pid_namespace))
		return DISCARD_SAMPLE;
	read_values(&values, ctx, cpu, data, flags);
	if (watch_config.watches_data)
		observe_hit(&hit, &values, ctx);

	if (fw_may_keep(&values)) {
		count->passed++;
		if (write_note(ctx, cpu, &hit))
			return WRITE_SAMPLE;
		count->lost++;
	} else {
		count->dropped++;
	}
	if (watch_config.watches_data)
		watch.skipped++;
	return DISCARD_SAMPLE;
}
