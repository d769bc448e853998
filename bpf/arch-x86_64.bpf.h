/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers that a perf event program is given on x86-64. */
#pragma once

struct sampled_regs {
	__u64 general[16];
	__u64 ip, cs, flags, sp, ss;
};

#define IN_USER_MODE(regs) (((regs).cs & 3) == 3)
#define THREAD_POINTER(task) BPF_CORE_READ(task, thread.fsbase)
