/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers that a perf event program is given on x86-64. */
#pragma once

struct sampled_regs {
	__u64 general[16];
	__u64 ip, cs, flags, sp, ss;
};

#define IN_USER_MODE(regs) (((regs).cs & 3) == 3)
#define THREAD_POINTER(task) BPF_CORE_READ(task, thread.fsbase)

#define ARGUMENT(regs, number) ((regs).general[14 - (number)])
#define RETURN_VALUE(regs) ((regs).general[10])
/* What a call leaves on the stack. */
#define RETURN_ADDRESS_BYTES 8

/* The words of struct sampled_regs that perf samples, in its order. */
#define PERF_REGISTERS 17
#define PERF_REGISTER_WORD(index)                                                                  \
	((const __u8[]){10, 5, 11, 12, 13, 14, 4, 19, 16, 9, 8, 7, 6, 3, 2, 1, 0}[index])
