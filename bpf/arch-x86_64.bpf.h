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

/* The first three arguments are in rdi, rsi and rdx, which lie in descending order. */
#define ARGUMENT(regs, number) ((regs).general[RDI - (number)])
#define RETURN_VALUE(regs) ((regs).general[RAX])
/* What a call leaves on the stack. */
#define RETURN_ADDRESS_BYTES 8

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
