/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The slots, in which the followed threads keep their current waits.
 *
 * A thread takes a slot when it first leaves a CPU, and gives it back when it ends. All slots are
 * allocated beforehand, because allocating under the scheduler's lock can deadlock. A slot ends
 * with the wait's record, so that the stack in it goes to the ring without another copy.
 */
#pragma once

#include "bpf/stack.bpf.h"
#include "bpf/waits/target.bpf.h"

/* The analyser cannot know that libbpf's macro has a case for each size that a field can have. */
/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign) */
#define READ_BITS(task, field) BPF_CORE_READ_BITFIELD(task, field)

enum state { RUNNING, BLOCKED, RUNNABLE };

/* What a thread was doing when it left its CPU. */
struct departure {
	__u32 task_state;
	__u32 is_in_iowait;
	__s64 call;
	struct sampled_regs registers;
	/* The scheduler's own totals of its time on a CPU, and of its time waiting for one. */
	__u64 running_ns, runnable_ns;
};

struct slot {
	__u32 state;
	__u32 cpu;
	__u64 since;
	struct departure departure;
	FwValues values; /* for the filter; the BPF stack has no room for them */
	struct fw_wait wait;
};

_Static_assert(sizeof(struct fw_waker) <= sizeof(struct fw_wait),
	       "A waker's record is built in the place of a wait's.");

/* The loader takes off what the chosen size of stacks leaves unused. */
#define SLOT_BYTES (sizeof(struct slot) + FW_WAITS_MAX_STACK + STACK_SLACK)

/* By the address of the thread's task_struct, since an exec can change its number. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u64));
	__uint(value_size, SLOT_BYTES);
} slots SEC(".maps");

/* Where what is too large for the BPF stack is built. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, FW_DRAFT_FOR_FIRST_CPU);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, SLOT_BYTES);
} drafts SEC(".maps");

struct fw_waits_counts counts;

#define COUNT(name) __sync_fetch_and_add(&counts.name, 1)

static __always_inline void *find_draft(__u32 number)
{
	return bpf_map_lookup_elem(&drafts, &number);
}

static __always_inline struct slot *find_slot(struct task_struct *task)
{
	return bpf_map_lookup_elem(&slots, &task);
}

/* Gives @task a copy of @draft, unless it has a slot. Returns its slot, or NULL if none is free. */
static __always_inline struct slot *add_slot(struct task_struct *task, const struct slot *draft)
{
	if (draft)
		bpf_map_update_elem(&slots, &task, draft, BPF_NOEXIST);
	return find_slot(task);
}

static __always_inline struct slot *add_blank_slot(struct task_struct *task)
{
	return add_slot(task, find_draft(FW_DRAFT_BLANK));
}

static __always_inline void remove_slot(struct task_struct *task)
{
	bpf_map_delete_elem(&slots, &task);
}

/* Once an ending thread's memory is gone, nothing may tell whether it was dumpable. */
static __always_inline int hides_registers(struct task_struct *task)
{
	return config.own_only && !task->mm;
}

/* In the middle of an exec, the registers are the old program's and the memory may be the new's. */
static __always_inline int has_user_position(struct task_struct *task)
{
	return !is_kernel_thread(task) && !READ_BITS(task, in_execve) && !hides_registers(task);
}

/* Leaves @position without registers and without a user stack. */
static __always_inline void forget_user_position(struct fw_position *position)
{
	position->register_abi = FW_REGISTERS_NONE;
	position->stack_bytes = 0;
}

/* @regs are @task's user registers. They join @position only if it is written to the ring. */
static __always_inline void save_stack(struct fw_position *position, struct task_struct *task,
				       struct sampled_regs *regs, enum stack_access access)
{
	forget_user_position(position);
	if (!has_user_position(task))
		return;
	position->register_abi = IS_32_BIT(*regs) ? FW_REGISTERS_32 : FW_REGISTERS_64;
	if (!config.stack_bytes || !task->mm || access == STACK_IS_UNREACHABLE)
		return;
	if (access == STACK_IS_MAPPED)
		restore_registers(task, regs, 1);
	copy_stack_of(task, access, (unsigned char *)(position + 1), &position->stack_bytes,
		      regs->sp, config.stack_bytes, config.stack_bytes);
}

static __always_inline __u64 total_runnable_ns(struct task_struct *task)
{
	return bpf_core_field_exists(task->sched_info) ? task->sched_info.run_delay : 0;
}

/* The field is a byte in some kernels, and an int in others. */
static __always_inline int is_on_cpu(struct task_struct *task)
{
	return READ_BITS(task, on_cpu) != 0;
}

static __always_inline void save_departure(struct slot *slot, struct task_struct *task,
					   enum stack_access access)
{
	struct departure *departure = &slot->departure;
	struct sampled_regs *regs = &departure->registers;

	bpf_probe_read_kernel(regs, sizeof(*regs), user_registers_of(task));
	departure->task_state = task->__state;
	departure->is_in_iowait = READ_BITS(task, in_iowait);
	departure->call = hides_registers(task) ? -1 : system_call_number(task, regs);
	departure->running_ns = task->se.sum_exec_runtime;
	departure->runnable_ns = total_runnable_ns(task);
	save_stack(&slot->wait.position, task, regs, access);
}
