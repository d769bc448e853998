/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Undoes, in copies of a thread's registers and stack, what uprobes have done to the originals.
 *
 * The kernel replaces a probed instruction by a breakpoint, and runs a copy of it in a page of its
 * own, which is mapped as [uprobes]. To probe a function's return, it replaces the return address
 * by that of a trampoline at the start of the same page. No unwind rule covers that page, so an
 * unwinder would stop there. But the kernel keeps the real addresses with the thread, and these
 * functions put them back. Nothing in the thread itself is changed.
 */
#pragma once

#include "bpf/uprobes.h"

/* How many probed calls within each other are restored. */
#define MAX_RETURN_PROBES 4
/* No instruction is longer. */
#define MAX_INSTRUCTION_BYTES 16

const volatile struct fw_uprobe_config uprobe_config;

/* NULL until the thread has hit a uprobe. */
static __always_inline struct uprobe_task *uprobes_of(struct task_struct *task)
{
	return bpf_core_field_exists(task->utask) ? task->utask : 0;
}

static __always_inline __u64 trampoline_of(struct task_struct *task)
{
	if (!bpf_core_field_exists(task->utask))
		return 0;
	return BPF_CORE_READ(task, mm, uprobes_state.xol_area, vaddr);
}

/* The bits above a user address may hold its signature. */
static __always_inline int is_same_code(__u64 signed_address, __u64 address)
{
	return (signed_address ^ address) << 16 == 0;
}

static __always_inline void restore_return_address(const struct return_instance *call,
						   __u64 trampoline, unsigned char *copy, __u64 sp,
						   __u64 capacity)
{
	__u64 at_entry = BPF_CORE_READ(call, stack) - sp;

	/* A call that longjmp() has left is still listed, but its word has another use by now. */
	for (__u64 word = 0; word < RETURN_ADDRESS_SEARCH_WORDS; word++) {
		__u64 offset = at_entry - word * sizeof(__u64);

		FORGET_VALUE(offset);
		if (offset >= capacity)
			return;
		if (is_same_code(*(__u64 *)(copy + offset), trampoline)) {
			bpf_core_read(copy + offset, sizeof(__u64), &call->orig_ret_vaddr);
			return;
		}
	}
}

/* @copy is of @task's stack from @sp on. It has @capacity bytes, and at least a word more. */
static __always_inline void restore_return_addresses(struct task_struct *task, unsigned char *copy,
						     __u64 sp, __u64 capacity)
{
	struct uprobe_task *uprobes = uprobes_of(task);
	struct return_instance *call;
	__u64 trampoline;

	/* A search is not worth its cost for the sake of other tools' probes. */
	if (RETURN_ADDRESS_SEARCH_WORDS > 1 && !uprobe_config.has_uprobes)
		return;
	if (!uprobes)
		return;
	trampoline = trampoline_of(task);
	call = BPF_CORE_READ(uprobes, return_instances);
	for (int i = 0; call && i < MAX_RETURN_PROBES; i++) {
		restore_return_address(call, trampoline, copy, sp, capacity);
		call = BPF_CORE_READ(call, next);
	}
}

/* Finishes the return. @call is the thread's innermost probed call, or NULL. */
static __always_inline void leave_trampoline(struct sampled_regs *regs, __u64 trampoline,
					     const struct return_instance *call)
{
	regs->sp = sp_after_trampoline(regs->sp, regs->ip - trampoline);
	/* Once the kernel has forgotten the call, the real address is back on the stack. */
	if (call && BPF_CORE_READ(call, stack) + RETURN_ADDRESS_BYTES == regs->sp)
		regs->ip = BPF_CORE_READ(call, orig_ret_vaddr);
	else
		bpf_probe_read_user(&regs->ip, sizeof(regs->ip),
				    (void *)(regs->sp - RETURN_ADDRESS_BYTES));
}

static __always_inline int may_be_probed(__u64 address)
{
	__u64 byte = address % FW_UPROBE_SPAN / 8;

	return uprobe_config.places[byte] >> address % 8 & 1;
}

/*
 * @regs are a copy of the user registers of the current thread, @task. If that is in the middle of
 * a probe, they become those that it would have at that point without the probe.
 */
static __always_inline void restore_registers(struct task_struct *task, struct sampled_regs *regs,
					      int is_in_kernel)
{
	struct return_instance *call = 0;
	__u64 trampoline = 0, slot = 0;
	struct uprobe_task *uprobes;

	if (!uprobe_config.has_uprobes)
		return;
	uprobes = uprobes_of(task);
	if (uprobes) {
		call = BPF_CORE_READ(uprobes, return_instances);
		slot = BPF_CORE_READ(uprobes, xol_vaddr);
		trampoline = trampoline_of(task);
	}
	if (call)
		restore_link_register(regs, trampoline, BPF_CORE_READ(call, orig_ret_vaddr));

	if (slot && regs->ip - slot < MAX_INSTRUCTION_BYTES)
		regs->ip += BPF_CORE_READ(uprobes, vaddr) - slot;
	else if (trampoline && regs->ip - trampoline < TRAMPOLINE_BYTES)
		leave_trampoline(regs, trampoline, call);
	else if (is_in_kernel && may_be_probed(regs->ip - 1) && is_just_past_breakpoint(regs))
		regs->ip--;
}
