/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers that a program is given on 64-bit Arm. Each architecture defines the same names. */
#pragma once

struct sampled_regs {
	__u64 general[31];
	__u64 sp, ip, pstate;
};

/* The low bits of the state are the mode, which is 0 for exception level 0. */
#define IN_USER_MODE(regs) (((regs).pstate & 0xf) == 0)
#define THREAD_POINTER(task) ((task)->thread.uw.tp_value)
/* Go's changes of stack are not followed here. */
#define CURRENT_GOROUTINE(task) ((void)(task), 0ULL)
/* In a signal's context, from the alternate stack's address to the interrupted stack pointer. */
#define SIGNAL_STACK_TO_SP 416

#define ARGUMENT(regs, number) ((regs).general[number])
#define RETURN_VALUE(regs) ((regs).general[0])
/* A call leaves its return address in a register, and nothing on the stack. */
#define RETURN_ADDRESS_BYTES 0

/* In how many words, from its first stack pointer down, a function may keep its return address. */
#define RETURN_ADDRESS_SEARCH_WORDS 64
#define LINK_REGISTER 30

/* The return address at a function's first instruction, or at one that returns. */
static __always_inline __u64 return_address(const struct sampled_regs *regs)
{
	/* The bits above a user address may hold its signature. */
	return regs->general[LINK_REGISTER] << 16 >> 16;
}

static __always_inline void restore_link_register(struct sampled_regs *regs, __u64 trampoline,
						  __u64 address)
{
	if (return_address(regs) == trampoline)
		regs->general[LINK_REGISTER] = address;
}

/* The trampoline of return probes is one breakpoint. */
#define TRAMPOLINE_BYTES 4

static __always_inline __u64 sp_after_trampoline(__u64 sp, __u64 offset __attribute__((unused)))
{
	return sp;
}

/* A breakpoint traps at its own address. */
static __always_inline int is_just_past_breakpoint(const struct sampled_regs *regs
						   __attribute__((unused)))
{
	return 0;
}

/* A watchpoint traps at the instruction that is about to make the access. */
#define TRAPS_BEFORE_ACCESS 1

#define IS_32_BIT(regs) (((regs).pstate & 0x10) != 0)

/* The call that @task is in. After an interrupt or a fault, -1. */
static __always_inline __s64 system_call_number(struct task_struct *task,
						const struct sampled_regs *regs
						__attribute__((unused)))
{
	struct pt_regs *saved = (void *)bpf_task_pt_regs(task);

	return BPF_CORE_READ(saved, syscallno);
}

/* Whether a tracepoint was reached from an interrupt, and not by the current @task itself. */
static __always_inline int is_in_interrupt(void *ctx __attribute__((unused)),
					   struct task_struct *task)
{
	/* The kernel's NMI_MASK, HARDIRQ_MASK and SOFTIRQ_OFFSET. */
	const __u32 interrupt_bits = 0xf00000 | 0xf0000 | 0x100;

	return (BPF_CORE_READ(task, thread_info.preempt.count) & interrupt_bits) != 0;
}

/* Whether the user instruction at @ip is ldxr, stxr or one of their kin. */
static __always_inline int is_exclusive_access(__u64 ip)
{
	__u32 word = 0;
	int is_single, is_pair;

	bpf_probe_read_user(&word, sizeof(word), (void *)ip);
	is_single = (word & 0x3fa00000) == 0x08000000;
	is_pair = (word & 0xbfa00000) == 0x88200000;
	return is_single || is_pair;
}

/* How many registers perf samples, and which word of struct sampled_regs each of them is. */
#define PERF_REGISTERS 33
#define PERF_REGISTER_WORD(index) (index)
