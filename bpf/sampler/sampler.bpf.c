// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides, for one event, which samples reach the ring buffer, and counts both kinds. */
#include "bpf/kernel.bpf.h"

#include FW_ARCH_HEADER
#include "bpf/run.bpf.h"
#include "bpf/sampler/sampler.h"
#include "bpf/stack.bpf.h"
#include "bpf/task.bpf.h"
#include "bpf/watch/watch.bpf.h"

char LICENSE[] SEC("license") = "GPL";

/* Before Linux 6.3 a sample is stamped after this program ran, at most this much later. */
#define TIME_SLACK_NS 1000000

const volatile struct fw_sampler_config config;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1); /* the loader makes it the number of CPUs */
	__type(key, __u32);
	__type(value, struct fw_sampler_cpu);
} cpus SEC(".maps");

/* Where each CPU builds its note. The last page is room that the verifier insists on. */
struct draft {
	__u64 words[(sizeof(struct fw_note) + FW_RED_ZONE + FW_NOTE_MAX_STACK + PAGE_BYTES) / 8];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct draft);
} drafts SEC(".maps");

struct sampled {
	struct sampled_regs regs;
	__u64 period, addr;
};

#define WANTED(name) (config.fields & FW_BIT(name))
#define READ_ID(cred, name)                                                                        \
	({                                                                                         \
		__u32 id_ = -1;                                                                    \
		bpf_core_read(&id_, sizeof(id_), &(cred)->name);                                   \
		id_;                                                                               \
	})

/*
 * The kernel detaches events from a task that executes a setuid program. This also covers a task
 * that did so while the events were being opened, and a counter that skids into the kernel.
 */
static __always_inline int is_own_user_space(struct sampled *ctx)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	const struct cred *cred = BPF_CORE_READ(task, cred);
	struct user_namespace *user_ns = BPF_CORE_READ(cred, user_ns);
	__u64 capabilities = -1;

	if (!IN_USER_MODE(ctx->regs) || (__s64)ctx->regs.ip < 0)
		return 0;
	bpf_core_read(&capabilities, sizeof(capabilities), &cred->cap_permitted);
	/* Inside a user namespace, capabilities give nothing beyond it. */
	if (capabilities && BPF_CORE_READ(user_ns, level) == 0)
		return 0;
	return READ_ID(cred, uid) == config.uid && READ_ID(cred, euid) == config.uid &&
	       READ_ID(cred, suid) == config.uid && READ_ID(cred, gid) == config.gid &&
	       READ_ID(cred, egid) == config.gid && READ_ID(cred, sgid) == config.gid;
}

/* What the kernel has not flagged is uninitialised, and left to the recorder. */
#define TAKE(name, flag, member)                                                                   \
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

	TAKE(TXN, SAMPLE_TRANSACTION, txn);
	TAKE(PHYS_ADDR, SAMPLE_PHYS_ADDR, phys_addr);
	TAKE(CODE_PGSZ, SAMPLE_CODE_PAGE_SIZE, code_page_size);
	TAKE(DATA_PGSZ, SAMPLE_DATA_PAGE_SIZE, data_page_size);
	TAKE(DATA_SRC, SAMPLE_DATA_SRC, data_src.val);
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

		fw_values_set(values, FW_FIELD_PID, both >> 32);
		fw_values_set(values, FW_FIELD_TID, (__u32)both);
	}
	if (WANTED(UID) || WANTED(GID)) {
		__u64 both = bpf_get_current_uid_gid();

		fw_values_set(values, FW_FIELD_UID, (__u32)both);
		fw_values_set(values, FW_FIELD_GID, both >> 32);
	}
	if (WANTED(COMM_HEAD)) {
		bpf_get_current_comm(&values->slot[FW_FIELD_COMM_HEAD], 16);
		values->present |= FW_BIT(COMM_HEAD) | FW_BIT(COMM_TAIL);
		/* The idle tasks share the number 0, and so one name in a session. */
		if (!(__u32)bpf_get_current_pid_tgid())
			values->unknown |= FW_BIT(COMM_HEAD) | FW_BIT(COMM_TAIL);
	}
	if (WANTED(CGROUP_ID)) {
		fw_values_set(values, FW_FIELD_CGROUP_ID, bpf_get_current_cgroup_id());
		if (values->slot[FW_FIELD_CGROUP_ID] > config.newest_cgroup)
			values->unknown |= FW_BIT(CGROUP_ID);
	}
}

static __always_inline struct perf_sample_data *sample_data(struct sampled *ctx, __u64 *flags)
{
	struct perf_sample_data *data = BPF_CORE_READ((struct bpf_perf_event_data_kern *)ctx, data);

	/* Before Linux 6.1 there are no flags, and only the address is sure to be set. */
	*flags = bpf_core_field_exists(data->sample_flags) ? BPF_CORE_READ(data, sample_flags)
							   : SAMPLE_ADDR;
	return data;
}

/* Returns whether there was room for it. */
static __always_inline int write_note(struct sampled *ctx, __u32 cpu, const struct fw_hit *hit)
{
	struct fw_note *note = bpf_map_lookup_elem(&drafts, &cpu);
	__u64 ids = bpf_get_current_uid_gid(), size;

	if (!note)
		return 0;
	*note = (struct fw_note){.event = config.event, .uid = ids, .gid = ids >> 32, .hit = *hit};
	note->heap_start =
		BPF_CORE_READ((struct task_struct *)bpf_get_current_task(), mm, start_brk);
	if (config.stack_bytes) {
		__u64 sp = IN_USER_MODE(ctx->regs) ? ctx->regs.sp : user_stack_pointer();
		__u64 below = config.with_red_zone ? FW_RED_ZONE : 0;

		if (below)
			bpf_probe_read_user(note->stack, FW_RED_ZONE, (void *)(sp - below));
		copy_stack(note->stack + below, &note->stack_bytes, sp, config.stack_bytes,
			   FW_NOTE_MAX_STACK);
		note->stack_bytes += below;
	}
	size = *(volatile __u64 *)&note->stack_bytes;
	if (size > FW_RED_ZONE + FW_NOTE_MAX_STACK)
		return 0;
	return bpf_perf_event_output(ctx, &rings, cpu, &note->event,
				     sizeof(*note) - sizeof(note->raw_size) + size) == 0;
}

SEC("perf_event")
int fw_filter(struct sampled *ctx)
{
	const FwFields from_data = FW_FIELDS_ZERO_IS_ABSENT | FW_BIT(TIME) | FW_BIT(ADDR) |
				   FW_BIT(TXN) | FW_BIT(DATA_SRC);
	__u32 number = bpf_get_smp_processor_id();
	struct fw_sampler_cpu *cpu = bpf_map_lookup_elem(&cpus, &number);
	struct perf_sample_data *data = 0;
	struct fw_hit hit = {};
	FwValues values = {};
	__u64 flags = 0;

	if (!cpu)
		return 0;
	if (config.own_only || (config.fields & from_data))
		data = sample_data(ctx, &flags);
	/* What the caller may not see is not counted either: a count would answer any filter. */
	if (config.own_only &&
	    (!is_own_user_space(ctx) || ((flags & SAMPLE_ADDR) && (__s64)ctx->addr < 0)))
		return 0;

	fw_values_set(&values, FW_FIELD_IP, ctx->regs.ip);
	fw_values_set(&values, FW_FIELD_CPU, number);
	fw_values_set(&values, FW_FIELD_PERIOD, config.fixed_period ?: ctx->period);
	if (!(flags & SAMPLE_ADDR))
		values.unknown |= FW_BIT(ADDR);
	else if (ctx->addr || config.addr_may_be_zero)
		fw_values_set(&values, FW_FIELD_ADDR, ctx->addr);
	if (WANTED(TIME)) {
		fw_values_set(&values, FW_FIELD_TIME,
			      flags & SAMPLE_TIME ? BPF_CORE_READ(data, time) : bpf_ktime_get_ns());
		values.time_slack = flags & SAMPLE_TIME ? 0 : TIME_SLACK_NS;
	}
	if (WANTED(ID)) {
		struct perf_event *event =
			BPF_CORE_READ((struct bpf_perf_event_data_kern *)ctx, event);
		struct perf_event *parent = BPF_CORE_READ(event, parent);

		/* An inherited event writes under the id of the one that was opened. */
		event = parent ?: event;
		fw_values_set(&values, FW_FIELD_ID, BPF_CORE_READ(event, id));
	}
	read_task(&values);
	read_access(&values, data, flags);

	if (config.watches_data)
		observe_hit(&hit, &values, &ctx->regs,
			    config.scalar_bytes ? config.scalar_address : ctx->addr & ~7ULL,
			    config.scalar_bytes ?: 8, config.scalar_bytes, config.scalar_is_signed);

	if (fw_may_keep(&values)) {
		cpu->passed++;
		if (write_note(ctx, number, &hit))
			return 1;
		cpu->lost++;
	} else {
		cpu->dropped++;
	}
	if (config.watches_data)
		watch.skipped++;
	return 0;
}
