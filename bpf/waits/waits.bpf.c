// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Follows the target's threads through the scheduler, and reports their times off the CPU.
 *
 *             leaves a CPU to wait          is woken            gets a CPU
 *     RUNNING --------------------> BLOCKED --------> RUNNABLE ------------> RUNNING
 *        `---------------------------------------------^
 *                          is preempted
 *
 * A wait's length is known only when it ends, and by then another thread's memory is mapped. So a
 * thread's user stack is copied to its slot whenever it leaves a CPU. That is all that a switch
 * costs; the rest can still be read at the end, and is read only for the waits that are drawn.
 *
 * The scheduler passes a thread from one of these steps to the next, so a slot needs no lock.
 *
 * Two iterators cover the threads that never pass through the scheduler during the recording. One
 * finds those that wait at its start, and the other reports those that still wait at its end. The
 * loader runs them by reading from them, which a confined recorder can do.
 */
#include "bpf/kernel.bpf.h"
#include FW_ARCH_HEADER

#include "bpf/waits/report.bpf.h"

char LICENSE[] SEC("license") = "GPL";

/* Earlier than any recording. */
#define LONG_AGO 1

struct switch_arguments {
	__u64 is_preempted;
	struct task_struct *previous, *next;
};

struct task_arguments {
	struct task_struct *task;
};

/* @task's memory must be mapped. */
static __always_inline void begin_wait(struct task_struct *task, enum state state, __u32 cpu,
				       __u64 now)
{
	struct slot *slot = find_or_add_slot(task);

	if (!slot) {
		if (control.start_ns)
			COUNT(without_slot);
		return;
	}
	slot->since = now;
	slot->cpu = cpu;
	save_stack(&slot->wait.position, task, STACK_IS_MAPPED);
	WRITE_ONCE(slot->state, state);
}

static __always_inline int may_begin_waits(void)
{
	return control.is_following && !control.end_ns;
}

/* Returns the time, or 0 if it had no need to read the clock. */
static __always_inline __u64 leave_cpu(struct task_struct *task, int is_preempted)
{
	__u32 task_state = task->__state;
	enum state state = BLOCKED;
	__u64 now;

	if (task_state & TASK_DEAD) {
		remove_slot(task);
		return 0;
	}
	if (is_plain_stranger(task) || !may_begin_waits() || !is_followed(task))
		return 0;
	/* A thread can be preempted after it has prepared to block. */
	if (is_preempted || task_state == TASK_RUNNING)
		state = RUNNABLE;
	now = bpf_ktime_get_ns();
	begin_wait(task, state, bpf_get_smp_processor_id(), now);
	return now;
}

static __always_inline void enter_cpu(void *ctx, struct task_struct *task, __u64 now)
{
	struct slot *slot;

	if (is_plain_stranger(task) || !control.is_following)
		return;
	/* Having a slot tells the search for waiting threads that this one has run meanwhile. */
	if (!control.start_ns && is_followed(task))
		slot = find_or_add_slot(task);
	else
		slot = find_slot(task);
	if (!slot || slot->state == RUNNING)
		return;
	/* If it still seems to be blocked, it was woken while it was leaving its CPU. */
	slot->state = RUNNING;
	slot->cpu = bpf_get_smp_processor_id();
	report_wait(ctx, slot, task, RUNNABLE, now ? now : bpf_ktime_get_ns(), 0);
}

SEC("tp_btf/sched_switch")
int fw_waits_switch(struct switch_arguments *arguments)
{
	__u64 now = leave_cpu(arguments->previous, (__u8)arguments->is_preempted);

	enter_cpu(arguments, arguments->next, now);
	return 0;
}

/* Unlike sched_wakeup, this always runs in the waker. */
SEC("tp_btf/sched_waking")
int fw_waits_waking(struct task_arguments *arguments)
{
	struct task_struct *task = arguments->task;
	struct slot *slot;

	if (is_plain_stranger(task))
		return 0;
	slot = find_slot(task);
	if (!slot || READ_ONCE(slot->state) != BLOCKED)
		return 0;
	slot->state = RUNNABLE;
	report_wait(arguments, slot, task, BLOCKED, bpf_ktime_get_ns(), 1);
	return 0;
}

/* A new thread waits for its first CPU. Its memory is that of its parent, or a fresh copy of it. */
SEC("tp_btf/sched_wakeup_new")
int fw_waits_new(struct task_arguments *arguments)
{
	struct task_struct *task = arguments->task;

	if (may_begin_waits() && is_followed(task))
		begin_wait(task, RUNNABLE, task->wake_cpu, bpf_ktime_get_ns());
	return 0;
}

/*
 * The kernel takes perf events away from a thread that executes a program which its user may not
 * trace. Likewise the thread leaves the family, for good and with the children that it will have.
 */
SEC("tp_btf/sched_process_exec")
int fw_waits_exec(struct task_arguments *arguments)
{
	struct task_struct *task = arguments->task;
	__u8 *entry = family_entry_at(tid_of(task));

	if (entry && *entry != FW_FAMILY_STRANGER && !is_allowed(task))
		*entry = FW_FAMILY_STRANGER;
	return 0;
}

static __always_inline int has_ended(struct task_struct *task)
{
	return (READ_ONCE(task->__state) & TASK_DEAD) != 0;
}

/* If @task runs while its stack is being copied, it takes a slot itself, and this one is refused.
 */
static __always_inline void find_wait(struct task_struct *task, enum stack_access access)
{
	struct slot *draft = find_draft(FW_DRAFT_FOR_SEARCH);

	if (!task || !draft || BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu) || has_ended(task) ||
	    !is_followed(task))
		return;
	draft->state = task->__state == TASK_RUNNING ? RUNNABLE : BLOCKED;
	draft->since = LONG_AGO;
	draft->cpu = task->wake_cpu;
	save_stack(&draft->wait.position, task, access);
	if (!add_slot(task, draft))
		COUNT(without_slot);
	if (has_ended(task))
		remove_slot(task);
}

SEC("iter.s/task")
int fw_waits_search(struct bpf_iter__task *ctx)
{
	find_wait(ctx->task, STACK_IS_FOREIGN);
	return 0;
}

/* Before Linux 5.18, a program cannot read the memory of another process. */
SEC("iter/task")
int fw_waits_search_without_stacks(struct bpf_iter__task *ctx)
{
	find_wait(ctx->task, STACK_IS_UNREACHABLE);
	return 0;
}

/* It yields a byte for each wait, so that its reader can empty the rings after every few. */
SEC("iter/task")
int fw_waits_finish(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	struct slot *slot = task ? find_slot(task) : 0;
	enum state state;
	__u8 byte = 0;

	if (!task || !slot)
		return 0;
	state = READ_ONCE(slot->state);
	if (state == RUNNING)
		return 0;
	WRITE_ONCE(slot->state, RUNNING);
	report_wait(ctx, slot, task, state, bpf_ktime_get_ns(), 0);
	bpf_seq_write(ctx->meta->seq, &byte, sizeof(byte));
	return 0;
}
