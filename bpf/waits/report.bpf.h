/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Decides whether a wait that has ended becomes a sample, and writes it to the ring.
 *
 * A short wait is drawn with a chance in proportion to its length, and then stands for as long as
 * the shortest wait that is always kept. So the expected total is exact, and a thread gives at most
 * about a thousand samples a second however often it switches. The steps go from cheap to costly:
 * the draw, the values and the filter, and only then the kernel's stack and the waker's.
 */
#pragma once

#include "bpf/ring.bpf.h"
#include "bpf/run.bpf.h"
#include "bpf/waits/reason.bpf.h"
#include "bpf/waits/slot.bpf.h"

#define COMM_BYTES 16

/* Where a thread is while its wait is reported. */
enum moment {
	BEING_WOKEN, /* by the current thread, or by an interrupt of that */
	OFF_CPU,
	HAS_RUN_SINCE,
};

/* A wait, as far as it lies within the recording. */
struct span {
	__u64 start, duration;
	__u32 cut;
	__u32 state, moment;
};

static __always_inline int is_chosen_cpu(__u32 cpu)
{
	return (config.cpus[cpu % FW_WAITS_CPUS / 8] >> (cpu % 8)) & 1;
}

static __always_inline int is_drawn(__u64 duration)
{
	if (duration >= FW_WAIT_ALWAYS_KEPT_NS)
		return 1;
	/* This scales the random number to 0 .. FW_WAIT_ALWAYS_KEPT_NS - 1. */
	return (bpf_get_prandom_u32() * FW_WAIT_ALWAYS_KEPT_NS) >> 32 < duration;
}

static __always_inline void read_task(FwValues *values, struct task_struct *task)
{
	struct cgroup_subsys_state *group = cgroup_of(task);
	const struct cred *cred = task->real_cred;

	fw_values_set(values, FW_FIELD_PID, pid_of(task));
	fw_values_set(values, FW_FIELD_TID, tid_of(task));
	fw_values_set(values, FW_FIELD_UID, READ_ID(cred, uid));
	fw_values_set(values, FW_FIELD_GID, READ_ID(cred, gid));
	/* The name fills two slots that lie side by side. */
	bpf_core_read_str(&values->slot[FW_FIELD_COMM_HEAD], COMM_BYTES, &task->comm);
	values->present |= FW_BIT(COMM_HEAD) | FW_BIT(COMM_TAIL);
	if (group)
		fw_values_set(values, FW_FIELD_CGROUP_ID, group->cgroup->kn->id);
	if (!group || values->slot[FW_FIELD_CGROUP_ID] > config.newest_cgroup)
		values->unknown |= FW_BIT(CGROUP_ID);
}

static __always_inline void read_span(FwValues *values, const struct span *span, __u32 cpu)
{
	__u64 period = span->duration;

	if (period < FW_WAIT_ALWAYS_KEPT_NS)
		period = FW_WAIT_ALWAYS_KEPT_NS;
	fw_values_set(values, FW_FIELD_TIME, span->start);
	fw_values_set(values, FW_FIELD_DURATION, span->duration);
	fw_values_set(values, FW_FIELD_PERIOD, period);
	fw_values_set(values, FW_FIELD_CPU, cpu);
}

/* Adds @task's numbers to @position, and its registers @regs if the position is to have any. */
static __noinline void complete_position(struct fw_position *position, struct task_struct *task,
					 const struct sampled_regs *regs)
{
	position->pid = pid_of(task);
	position->tid = tid_of(task);
	position->n_kernel_frames = 0;
	if (position->register_abi == FW_REGISTERS_NONE)
		return;
#pragma unroll
	for (int i = 0; i < PERF_REGISTERS; i++)
		position->registers[i] = ((const __u64 *)regs)[PERF_REGISTER_WORD(i)];
}

/* @bytes is the result of a helper that has walked a stack. */
static __always_inline void count_kernel_frames(struct fw_position *position, long bytes)
{
	if (bytes > 0)
		position->n_kernel_frames = (__u64)bytes / sizeof(__u64);
}

/* The record has @fixed_bytes, and then the stack of @position. Returns whether there was room. */
static __always_inline int write_record(void *ctx, struct fw_ring_header *header, __u8 type,
					__u64 fixed_bytes, const struct fw_position *position)
{
	__u64 stack_bytes = READ_ONCE(position->stack_bytes);

	*header = (struct fw_ring_header){
		.type = type,
		.probe = config.probe,
		.time = bpf_ktime_get_ns(),
	};
	/* The length always fits, but the verifier must see it checked. */
	FORGET_VALUE(stack_bytes);
	if (stack_bytes > config.stack_bytes)
		return 0;
	return write_to_ring(ctx, bpf_get_smp_processor_id(), header, fixed_bytes + stack_bytes) ==
	       0;
}

/* Writes where the current thread is. Returns whether there was room. */
static __noinline int write_waker(void *ctx, struct task_struct *woken)
{
	struct slot *draft = find_draft(FW_DRAFT_FOR_FIRST_CPU + bpf_get_smp_processor_id());
	struct task_struct *waker = bpf_get_current_task_btf();
	struct fw_position *position;
	struct sampled_regs *regs;
	struct fw_waker *record;

	if (!draft)
		return 0;
	regs = &draft->departure.registers;
	record = (struct fw_waker *)&draft->wait;
	position = &record->position;
	record->woken_tid = tid_of(woken);
	bpf_probe_read_kernel(regs, sizeof(*regs), user_registers_of(waker));
	if (is_tracked(waker, woken))
		save_stack(position, waker, regs, STACK_IS_MAPPED);
	else
		forget_user_position(position);
	complete_position(position, waker, regs);
	if (config.with_kernel_stacks)
		count_kernel_frames(position, bpf_get_stack(ctx, position->kernel_frames,
							    sizeof(position->kernel_frames), 0));
	return write_record(ctx, &record->header, FW_RING_WAKER, sizeof(*record), position);
}

/* Global, so that the verifier goes through the filter's loop once, and not for each way to it. */
__noinline int fw_may_keep_wait(const struct named_values *named)
{
	return !named || fw_may_keep(&named->values);
}

/* Runs the filter. If the wait passes, its values are left in @slot's record. */
static __noinline int passes(struct slot *slot, struct task_struct *task, const struct span *span,
			     __u32 waker)
{
	FwWaitReason reason = FW_WAIT_CPU;
	FwValues *values = &slot->values;
	__u64 lock = 0;

	*values = (FwValues){};
	read_span(values, span, slot->cpu);
	read_task(values, task);
	if (span->state == BLOCKED)
		reason = find_reason(task, &slot->departure, &lock);
	fw_values_set(values, FW_FIELD_WAIT_REASON, reason);
	if (lock)
		fw_values_set(values, FW_FIELD_ADDR, lock);
	if (waker)
		fw_values_set(values, FW_FIELD_WAKER_TID, waker);
	if (!fw_may_keep_wait((const struct named_values *)values))
		return 0;
	slot->wait.present = values->present;
	__builtin_memcpy(slot->wait.slot, values->slot, sizeof(values->slot));
	return 1;
}

/* A thread that was preempted in user space has only that interrupt on its kernel stack. */
static __always_inline int has_kernel_stack(const struct slot *slot, struct task_struct *task,
					    const struct span *span)
{
	if (!config.with_kernel_stacks || span->moment == HAS_RUN_SINCE)
		return 0;
	return span->state == BLOCKED || is_kernel_thread(task) || slot->departure.call >= 0;
}

/* Returns whether there was room. */
static __always_inline int write_wait(void *ctx, struct slot *slot, struct task_struct *task,
				      const struct span *span)
{
	struct fw_wait *wait = &slot->wait;
	struct fw_position *position = &wait->position;

	wait->cut = span->cut;
	wait->heap_start = BPF_CORE_READ(task, mm, start_brk);
	complete_position(position, task, &slot->departure.registers);
	if (has_kernel_stack(slot, task, span))
		count_kernel_frames(position,
				    bpf_get_task_stack(task, position->kernel_frames,
						       sizeof(position->kernel_frames), 0));
	return write_record(ctx, &wait->header, FW_RING_WAIT, sizeof(*wait), position);
}

/* Cuts the time from @since to @until down to the recording. Returns whether any is left. */
static __always_inline int find_span(struct span *span, __u64 since, __u64 until)
{
	__u64 start = control.start_ns;
	__u64 end = control.end_ns;

	if (!start)
		return 0;
	if (since < start) {
		since = start;
		span->cut |= FW_WAIT_BEGAN_BEFORE;
	}
	if (end && until > end) {
		until = end;
		span->cut |= FW_WAIT_UNFINISHED;
	}
	span->start = since;
	span->duration = until - since;
	return until > since;
}

/* It is out of line, because few waits get this far. */
static __noinline void report_span(void *ctx, struct slot *slot, struct task_struct *task,
				   const struct span *span)
{
	__u32 waker = 0;

	/* A thread can keep its slot after it has ceased to be followed. */
	if (!is_chosen_cpu(slot->cpu) || !is_followed(task))
		return;
	if (span->moment == BEING_WOKEN && !(span->cut & FW_WAIT_UNFINISHED))
		waker = waker_tid(ctx, task);
	if (!passes(slot, task, span, waker)) {
		COUNT(dropped);
		return;
	}
	COUNT(passed);
	if ((waker && !write_waker(ctx, task)) || !write_wait(ctx, slot, task, span))
		COUNT(without_room);
}

/* Reports the part of @task's wait that it spent in @state. The next part starts at @until. */
static __always_inline void report_wait(void *ctx, struct slot *slot, struct task_struct *task,
					enum state state, __u64 until, enum moment moment)
{
	struct span span = {.state = state, .moment = moment};
	__u64 since = slot->since;

	if (until <= since)
		return;
	WRITE_ONCE(slot->since, until);
	if (find_span(&span, since, until) && is_drawn(span.duration))
		report_span(ctx, slot, task, &span);
}

/*
 * Reports what is left of a wait in @state whose end was not seen. A thread can be woken while it
 * is still leaving its CPU, and the kernel sometimes skips a program. The scheduler's totals tell
 * how long @task has run since, and for how long it was runnable before that. Only the waker and
 * the kernel's stack are lost.
 */
static __always_inline void report_unseen_end(void *ctx, struct slot *slot,
					      struct task_struct *task, enum state state, __u64 now)
{
	__u64 resumed = now - (task->se.sum_exec_runtime - slot->departure.running_ns);
	__u64 woken = resumed - (total_runnable_ns(task) - slot->departure.runnable_ns);

	if (state == BLOCKED)
		report_wait(ctx, slot, task, BLOCKED, woken, HAS_RUN_SINCE);
	report_wait(ctx, slot, task, RUNNABLE, resumed, HAS_RUN_SINCE);
}
