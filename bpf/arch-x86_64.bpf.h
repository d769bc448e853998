/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers that a program is given on x86-64. Each architecture defines the same names. */
#pragma once

/* The words of the kernel's struct pt_regs, in order. */
/* clang-format off */
enum {
	R15, R14, R13, R12, RBP, RBX, R11, R10, R9, R8, RAX, RCX, RDX, RSI, RDI, ORIG_RAX,
	RIP, CS, FLAGS, RSP, SS,
};
/* clang-format on */

struct sampled_regs {
	__u64 general[16];
	__u64 ip, cs, flags, sp, ss;
};

/* The low bits of the code segment are the privilege level. */
#define IN_USER_MODE(regs) (((regs).cs & 3) == 3)
#define THREAD_POINTER(task) ((task)->thread.fsbase)
/* Go keeps it in the first thread-local word. */
#define CURRENT_GOROUTINE(task) read_user_word(THREAD_POINTER(task) - sizeof(__u64))
/* In a signal's context, from the alternate stack's address to the interrupted stack pointer. */
#define SIGNAL_STACK_TO_SP 144

/* The first four arguments are in rdi, rsi, rdx and rcx, which lie in descending order. */
#define ARGUMENT(regs, number) ((regs).general[RDI - (number)])
#define RETURN_VALUE(regs) ((regs).general[RAX])
/* What a call leaves on the stack. */
#define RETURN_ADDRESS_BYTES 8

/* In how many words, from its first stack pointer down, a function may keep its return address. */
#define RETURN_ADDRESS_SEARCH_WORDS 1

/* The return address at a function's first instruction, or at one that returns. 0 if unreadable. */
static __always_inline __u64 return_address(const struct sampled_regs *regs)
{
	__u64 address = 0;

	bpf_probe_read_user(&address, sizeof(address), (void *)regs->sp);
	return address;
}

/* No register holds a return address. */
static __always_inline void restore_link_register(struct sampled_regs *regs __attribute__((unused)),
						  __u64 trampoline __attribute__((unused)),
						  __u64 address __attribute__((unused)))
{
}

/* The stack pointer is a multiple of this before every call, and so after every return. */
#define STACK_ALIGNMENT 16
#define TRAMPOLINE_BYTES 17

/*
 * What the stack pointer will be when a thread has left the trampoline of return probes, where it
 * is at @offset and has @sp. The trampoline is one breakpoint, or from Linux 6.11 this code:
 *
 *    0 push rax    1 push rcx    2 push r11    4 mov rax, NUMBER    11 syscall
 *   13 pop r11    15 pop rcx    16 ret
 */
static __always_inline __u64 sp_after_trampoline(__u64 sp, __u64 offset)
{
	__u64 words = 3;

	if (offset <= 2)
		words = offset;
	else if (offset >= 15)
		words = TRAMPOLINE_BYTES - offset;
	/* The breakpoint pushes nothing, and the system call pops all for a while. */
	if ((sp + words * sizeof(__u64)) % STACK_ALIGNMENT != 0)
		return sp;
	return sp + words * sizeof(__u64);
}

/*
 * Whether @regs are as a probe's breakpoint left them, before the kernel has stepped back over it.
 * They look the same after the kernel has emulated a push of one byte, but for the stack pointer:
 * where a function starts or returns, that is one word from being aligned.
 */
static __always_inline int is_just_past_breakpoint(const struct sampled_regs *regs)
{
	const __u8 breakpoint = 0xcc;
	__u8 before = 0;

	bpf_probe_read_user(&before, sizeof(before), (void *)(regs->ip - 1));
	return before == breakpoint && regs->sp % STACK_ALIGNMENT != 0;
}

#define TRAPS_BEFORE_ACCESS 0

/* The code segment of a 32-bit program. */
#define IS_32_BIT(regs) ((__u16)(regs).cs == 0x23)

/* The call that a task with the user registers @regs is in. After an interrupt or a fault, -1. */
static __always_inline __s64 system_call_number(struct task_struct *task __attribute__((unused)),
						const struct sampled_regs *regs)
{
	return (__s32)regs->general[ORIG_RAX];
}

/*
 * Whether a tracepoint with the arguments @ctx was reached from an interrupt, hard or soft, and not
 * by the current @task itself.
 *
 * The kernel's own count of that is a variable which BPF can find only on some builds. But an
 * interrupt of kernel code runs on a stack of its own, and @ctx lies on the stack that is in use.
 * An interrupt of user code stays on the task's stack, and is not a system call.
 */
static __always_inline int is_in_interrupt(void *ctx, struct task_struct *task)
{
	const struct sampled_regs *regs = (void *)bpf_task_pt_regs(task);
	__u64 bottom = (__u64)BPF_CORE_READ(task, stack);
	const void *pointers[] = {ctx, regs};
	struct {
		__u64 here, top;
	} address;
	__s64 call = -1;

	/* The verifier allows no arithmetic on these pointers, but it does on copies of them. */
	bpf_probe_read_kernel(&address, sizeof(address), pointers);
	if (address.here < bottom || address.here >= address.top)
		return 1;
	if (task->flags & PF_KTHREAD)
		return 0;
	bpf_probe_read_kernel(&call, sizeof(call), &regs->general[ORIG_RAX]);
	return call < 0;
}

/* x86 has no exclusive loads and stores. */
static __always_inline int is_exclusive_access(__u64 ip __attribute__((unused)))
{
	return 0;
}

/* How many registers perf samples, and which word of struct sampled_regs each of them is. */
#define PERF_REGISTERS 17
#define PERF_REGISTER_WORD(index)                                                                  \
	((const __u8[]){RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP, R8, R9, R10, R11, R12, R13,   \
			R14, R15}[index])
