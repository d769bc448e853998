/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's loop around the evaluator. The loader writes `program`. */
#pragma once

#include "bpf/evaluator.h"

struct fw_kernel_program program;

/* In a program on a tracepoint, Linux 6.1 takes a pointer to a nameless struct for the context. */
struct named_values {
	FwValues values;
};

/* Global, so that the verifier checks it once, and not once for each turn of the loop. */
__noinline int fw_step(unsigned int at, const struct named_values *named)
{
	/* Neither the NULL nor the remainder ever matters, but the verifier needs both. */
	if (!named)
		return FW_KEEP;
	return fw_test_run(&program.tests[(at - FW_FIRST_TEST) % FW_KERNEL_MAX_TESTS],
			   &named->values);
}

/* Whether the filter is true or unknown for @values. */
static __always_inline int fw_may_keep(const FwValues *values)
{
	unsigned int at = program.entry;

	/* Every test leads to a lower one, but the verifier needs a bound that it can count. */
	for (int turn = 0; turn < FW_KERNEL_MAX_TESTS && at >= FW_FIRST_TEST; turn++)
		at = fw_step(at, (const struct named_values *)values);
	return at != FW_DROP;
}
