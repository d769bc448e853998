// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reports the arguments of each program that the target executes.
 *
 * The tracepoint comes when the exec can no longer fail, and before the program's first
 * instruction. So the process has its new ids, and the arguments are on its new stack, in pages
 * that the kernel has just written.
 */
#include "bpf/kernel.bpf.h"

#include "bpf/arguments/arguments.h"
#include "bpf/family/table.bpf.h"
#include "bpf/own.bpf.h"
#include "bpf/ring.bpf.h"

char LICENSE[] SEC("license") = "GPL";

const volatile __u32 pid_namespace;
const volatile __u32 probe_number;
const volatile __u32 only_family;
const volatile __u32 own_only, own_uid, own_gid;
__u64 lost;

/* By CPU, because a record is too large for the BPF stack. The kernel never runs a tracepoint's
 * program twice at once on one CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1); /* the loader sets it */
	__type(key, __u32);
	__type(value, struct fw_exec);
} drafts SEC(".maps");

static __always_inline int is_recorded(struct task_struct *task)
{
	if (only_family) {
		__u8 *entry = family_entry(task, pid_namespace);

		/* A held command becomes a member at this very exec, before or after this runs. */
		if (!entry || *entry == FW_FAMILY_STRANGER)
			return 0;
	}
	return !own_only || (has_only_ids(task, own_uid, own_gid) && is_dumpable(task));
}

SEC("raw_tp/sched_process_exec")
int fw_arguments_exec(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	__u32 cpu = bpf_get_smp_processor_id();
	struct fw_exec *record = bpf_map_lookup_elem(&drafts, &cpu);
	__u64 start, length;

	if (!record || !is_recorded(task))
		return 0;
	record->header.type = FW_RING_EXEC;
	record->header.probe = probe_number;
	record->header.time = bpf_ktime_get_ns();
	record->pid = PID_OF(current_pid_and_tid(pid_namespace));

	start = BPF_CORE_READ(task, mm, arg_start);
	length = BPF_CORE_READ(task, mm, arg_end) - start;
	record->is_cut = length > FW_EXEC_MAX_BYTES;
	FORGET_VALUE(length);
	if (length > FW_EXEC_MAX_BYTES)
		length = FW_EXEC_MAX_BYTES;
	record->length = length;

	if (bpf_probe_read_user(record->bytes, length, (void *)start) != 0 ||
	    write_to_ring(ctx, cpu, &record->header,
			  __builtin_offsetof(struct fw_exec, bytes) + length) != 0)
		__sync_fetch_and_add(&lost, 1);
	return 0;
}
