/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers that a perf event program is given on 64-bit Arm. */
#pragma once

struct sampled_regs {
	__u64 general[31];
	__u64 sp, ip, pstate;
};

#define IN_USER_MODE(regs) (((regs).pstate & 0xf) == 0)
#define THREAD_POINTER(task) BPF_CORE_READ(task, thread.uw.tp_value)

#define ARGUMENT(regs, number) ((regs).general[number])
#define RETURN_VALUE(regs) ((regs).general[0])
#define RETURN_ADDRESS_BYTES 0

#define PERF_REGISTERS 33
#define PERF_REGISTER_WORD(index) (index)
