/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the stack that a thread has left for the one that it runs on, and appends it to the copy.
 *
 * Both kinds need an alternate signal stack, which Go sets up in every thread. So other programs
 * pay only for one comparison. Everything is read with the thread's own view of its memory.
 */
#pragma once

#include "bpf/stack.bpf.h"
#include "model/second-stack.h"

/* The kernel puts a signal's context within this much of the top of the alternate stack. */
#define SIGNAL_CONTEXT_REACH (13 * 1024)
#define SIGNAL_CONTEXT_ALIGNMENT 16

/* The start of Go's description of a goroutine, which has not changed since Go 1.4. */
struct goroutine {
	__u64 stack_low, stack_high;
	__u64 unused[4];
	__u64 thread;
	__u64 sp, ip; /* where it stopped */
};

/* A thread's description starts with its own goroutine, and has the user's among these words. */
#define FIRST_GOROUTINE_WORD 16
#define GOROUTINE_WORDS 16

static __always_inline __u64 read_user_word(__u64 address)
{
	__u64 word = 0;

	bpf_probe_read_user(&word, sizeof(word), (void *)address);
	return word;
}

/*
 * A signal's context begins with the alternate stack's own address and size, by which it is found.
 * Returns the interrupted stack pointer, or 0.
 */
static __always_inline __u64 find_interrupted_sp(struct task_struct *task, unsigned char *copy,
						 __u64 sp, __u64 capacity)
{
	__u64 base = task->sas_ss_sp, top = base + task->sas_ss_size;

	top -= top % SIGNAL_CONTEXT_ALIGNMENT;
	for (__u64 back = 0; back < SIGNAL_CONTEXT_REACH; back += SIGNAL_CONTEXT_ALIGNMENT) {
		__u64 offset = top - sp - back;

		FORGET_VALUE(offset);
		if (offset >= capacity)
			return 0;
		if (*(__u64 *)(copy + offset) == base && back >= SIGNAL_STACK_TO_SP)
			return read_user_word(top - back + SIGNAL_STACK_TO_SP);
	}
	return 0;
}

/* Replaces @system, the goroutine of a thread's own stack, by the one that the thread works for. */
static __always_inline int find_users_goroutine(struct goroutine *system)
{
	__u64 thread = system->thread;

	for (__u64 i = FIRST_GOROUTINE_WORD; i < FIRST_GOROUTINE_WORD + GOROUTINE_WORDS; i++) {
		void *candidate = (void *)read_user_word(thread + i * sizeof(__u64));

		if (bpf_probe_read_user(system, sizeof(*system), candidate) == 0 &&
		    system->thread == thread && system->sp >= system->stack_low &&
		    system->sp < system->stack_high)
			return 1;
	}
	return 0;
}

static __always_inline void find_goroutine_stack(struct task_struct *task, __u64 sp, __u64 room,
						 struct fw_second_stack *second)
{
	__u64 address = CURRENT_GOROUTINE(task);
	struct goroutine running;

	if (bpf_probe_read_user(&running, sizeof(running), (void *)address) != 0)
		return;
	if (read_user_word(running.thread) == address) {
		if (!find_users_goroutine(&running))
			return;
		second->start = second->sp = running.sp;
		second->ip = running.ip;
	} else if (read_user_word(read_user_word(running.thread) +
				  __builtin_offsetof(struct goroutine, thread)) == running.thread &&
		   running.thread && (sp < running.stack_low || sp >= running.stack_high)) {
		/* It has borrowed its thread's stack to read the clock. */
		second->start = running.stack_high - running.stack_low > room
					? running.stack_high - room
					: running.stack_low;
	} else {
		return;
	}
	second->n_bytes = running.stack_high - second->start;
}

/* The arguments are those that copy_stack() has just had. */
static __always_inline void append_second_stack(unsigned char *copy, volatile __u64 *copied,
						__u64 sp, __u64 limit, __u64 capacity)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct fw_second_stack second = {.mark = FW_SECOND_STACK_MARK};
	__u64 first_bytes = *copied, room, end;

	if (task->sas_ss_size == 0 || limit < 2 * PAGE_BYTES)
		return;
	limit -= sizeof(second);
	if (sp - task->sas_ss_sp < task->sas_ss_size) {
		second.start = find_interrupted_sp(task, copy, sp, capacity);
		second.n_bytes = stack_in_use(task, second.start, limit) ?: limit;
		if (first_bytes > task->sas_ss_sp + task->sas_ss_size - sp)
			first_bytes = task->sas_ss_sp + task->sas_ss_size - sp;
	} else {
		find_goroutine_stack(task, sp, limit / 2, &second);
	}
	if (second.start == 0)
		return;
	/* A first stack whose end is unknown has taken all the room, and gives half of it back. */
	if (first_bytes > limit / 2 && first_bytes + second.n_bytes > limit)
		first_bytes = limit / 2;
	first_bytes -= first_bytes % sizeof(__u64);
	room = limit - first_bytes;
	*copied = first_bytes;
	copy_pages(task, STACK_IS_MAPPED, copy, copied, second.start - first_bytes,
		   first_bytes + (second.n_bytes < room ? second.n_bytes : room), 0, capacity);

	end = *copied - *copied % sizeof(__u64);
	second.n_bytes = end - first_bytes;
	FORGET_VALUE(end);
	if (end > capacity)
		return;
	*(struct fw_second_stack *)(copy + end) = second;
	*copied = end + sizeof(second);
}
