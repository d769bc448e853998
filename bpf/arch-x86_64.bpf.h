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
#define THREAD_POINTER(task) BPF_CORE_READ(task, thread.fsbase)

/* The first three arguments are in rdi, rsi and rdx, which lie in descending order. */
#define ARGUMENT(regs, number) ((regs).general[RDI - (number)])
#define RETURN_VALUE(regs) ((regs).general[RAX])
/* What a call leaves on the stack. */
#define RETURN_ADDRESS_BYTES 8

#define TRAPS_BEFORE_ACCESS 0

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
