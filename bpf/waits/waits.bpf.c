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
 * thread's registers and user stack are copied to its slot whenever it leaves a CPU. That is all
 * that a switch costs; the rest is read at the end, and only for the waits that are drawn.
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

/* @slot is @task's, or NULL if it has none yet. @task's memory must be mapped. */
static __always_inline void begin_wait(struct slot *slot, struct task_struct *task,
				       enum state state, __u32 cpu, __u64 now)
{
	if (!slot)
		slot = add_blank_slot(task);
	if (!slot) {
		if (control.start_ns)
			COUNT(without_slot);
		return;
	}
	slot->since = now;
	slot->cpu = cpu;
	save_departure(slot, task, STACK_IS_MAPPED);
	WRITE_ONCE(slot->state, state);
}

/* Marks @slot's thread as running, and returns the state that it had. */
static __always_inline enum state take_state(struct slot *slot)
{
	enum state state = slot ? READ_ONCE(slot->state) : RUNNING;

	if (state != RUNNING)
		WRITE_ONCE(slot->state, RUNNING);
	return state;
}

/* Returns the time, or 0 if it had no need to read the clock. */
static __always_inline __u64 leave_cpu(void *ctx, struct task_struct *task, int is_preempted)
{
	__u32 task_state = task->__state;
	enum state earlier, state = BLOCKED;
	struct slot *slot;
	__u64 now;

	if (is_plain_stranger(task) || !control.is_following)
		return 0;
	slot = find_slot(task);
	earlier = take_state(slot);
	if (!is_followed(task))
		return 0;
	now = bpf_ktime_get_ns();
	if (slot && earlier != RUNNING)
		report_unseen_end(ctx, slot, task, earlier, now);

	/* A thread can be preempted after it has prepared to block. */
	if (is_preempted || task_state == TASK_RUNNING)
		state = RUNNABLE;
	if (!control.end_ns && !(task_state & TASK_DEAD))
		begin_wait(slot, task, state, bpf_get_smp_processor_id(), now);
	return now;
}

static __always_inline void enter_cpu(void *ctx, struct task_struct *task, __u64 now)
{
	struct slot *slot;

	if (is_plain_stranger(task) || !control.is_following)
		return;
	slot = find_slot(task);
	/* Having a slot tells the search for waiting threads that this one has run meanwhile. */
	if (!slot && !control.start_ns && is_followed(task))
		slot = add_blank_slot(task);
	/* If its wakeup was not seen, the wait is sorted out when the thread next leaves a CPU. */
	if (!slot || slot->state != RUNNABLE)
		return;
	slot->state = RUNNING;
	slot->cpu = bpf_get_smp_processor_id();
	report_wait(ctx, slot, task, RUNNABLE, now ? now : bpf_ktime_get_ns(), OFF_CPU);
}

static __always_inline int has_ended(struct task_struct *task)
{
	return (task->__state & TASK_DEAD) != 0;
}

SEC("tp_btf/sched_switch")
int fw_waits_switch(struct switch_arguments *arguments)
{
	struct task_struct *previous = arguments->previous;
	__u64 now = leave_cpu(arguments, previous, (__u8)arguments->is_preempted);

	if (has_ended(previous))
		remove_slot(previous);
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
	if (!slot || READ_ONCE(slot->state) != BLOCKED || is_on_cpu(task))
		return 0;
	slot->state = RUNNABLE;
	report_wait(arguments, slot, task, BLOCKED, bpf_ktime_get_ns(), BEING_WOKEN);
	return 0;
}

/* A new thread waits for its first CPU. Its memory is that of its parent, or a fresh copy of it. */
SEC("tp_btf/sched_wakeup_new")
int fw_waits_new(struct task_arguments *arguments)
{
	struct task_struct *task = arguments->task;

	if (control.is_following && !control.end_ns && is_followed(task))
		begin_wait(0, task, RUNNABLE, task->wake_cpu, bpf_ktime_get_ns());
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

/* Whether @task is followed, and has stayed off the CPU since it had run for @running_ns. */
static __always_inline int still_waits(struct task_struct *task, __u64 running_ns)
{
	return is_followed(task) && !is_on_cpu(task) &&
	       READ_ONCE(task->se.sum_exec_runtime) == running_ns;
}

/*
 * The copy of the stack can sleep, and @task may meanwhile run, and even execute a setuid program.
 * The draft is then discarded. If the thread is still followed, it has taken a slot itself.
 */
static __always_inline void find_wait(struct task_struct *task, enum stack_access access)
{
	struct slot *draft = find_draft(FW_DRAFT_FOR_SEARCH);
	__u64 running_ns;

	if (!task || !draft || has_ended(task))
		return;
	running_ns = READ_ONCE(task->se.sum_exec_runtime);
	if (!still_waits(task, running_ns))
		return;
	draft->state = task->__state == TASK_RUNNING ? RUNNABLE : BLOCKED;
	draft->since = LONG_AGO;
	draft->cpu = task->wake_cpu;
	save_departure(draft, task, access);
	if (!still_waits(task, running_ns))
		return;
	if (!add_slot(task, draft))
		COUNT(without_slot);
	if (BPF_CORE_READ(task, __state) & TASK_DEAD)
		remove_slot(task);
}

/* It yields a byte for each thread, by which its reader sees that it is not stuck. */
SEC("iter.s/task")
int fw_waits_search(struct bpf_iter__task *ctx)
{
	__u8 byte = 0;

	find_wait(ctx->task, STACK_IS_FOREIGN);
	bpf_seq_write(ctx->meta->seq, &byte, sizeof(byte));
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
	enum state state = take_state(slot);
	__u64 now = bpf_ktime_get_ns();
	__u8 byte = 0;

	if (!task || !slot || state == RUNNING || !is_followed(task))
		return 0;
	if (is_on_cpu(task))
		report_unseen_end(ctx, slot, task, state, now);
	else
		report_wait(ctx, slot, task, state, now, OFF_CPU);
	bpf_seq_write(ctx->meta->seq, &byte, sizeof(byte));
	return 0;
}
