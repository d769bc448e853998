/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The compiled filter and its evaluator, for the kernel and for user space.
 *
 * A filter is a chain of tests. Each names the next test for its three outcomes, and always a
 * lower-numbered one, so evaluation ends. Negation only swaps those names. An unknown outcome leads
 * to the test that favours keeping the sample, so FW_DROP is reached exactly when three-valued
 * logic says "false".
 */
#pragma once

#include "model/values.h"

#define FW_KERNEL_MAX_TESTS 256

/* Where a test can lead. Test i is at FW_FIRST_TEST + i. */
enum { FW_DROP, FW_KEEP, FW_FIRST_TEST };

/*
 * Every comparison has this one form: (value & mask) lies in low .. low + span, wrapping round.
 * "Not equal to x" is the range that starts at x + 1 and ends at x - 1.
 */
struct fw_range {
	unsigned long long mask, low, span;
};

struct fw_test {
	struct fw_range range;
	unsigned short field;
	unsigned short if_true, if_false, if_unknown;
};

struct fw_kernel_program {
	unsigned int entry;
	struct fw_test tests[FW_KERNEL_MAX_TESTS];
};

FW_INLINE int fw_range_has(const struct fw_range *range, unsigned long long value)
{
	return (value & range->mask) - range->low <= range->span;
}

/* Whether a time up to @slack after @time could give another answer. */
FW_INLINE int fw_range_is_close(const struct fw_range *range, unsigned long long time,
				unsigned long long slack)
{
	/* These differences wrap round to a huge number for an end that has passed. */
	unsigned long long until_start = range->low - time - 1;
	unsigned long long until_end = range->low + range->span - time;

	if (!slack)
		return 0;
	/* A test of some bits may change its answer at any moment. */
	if (range->mask != ~0ULL)
		return 1;
	return until_start < slack || until_end < slack;
}

/* Runs one test of a numeric field, and returns where to go next. */
FW_INLINE unsigned int fw_test_run(const struct fw_test *test, const FwValues *values)
{
	unsigned long long field = test->field;
	/* A field without a slot of its own is a part of the data source. */
	unsigned long long slot = field < FW_N_SLOTS ? field : FW_FIELD_DATA_SRC;
	unsigned long long value;

#ifdef __bpf__
	/* The verifier must see the bound on the very register that indexes the array. */
	asm volatile("" : "+r"(slot));
	if (slot >= FW_N_SLOTS)
		return test->if_unknown;
#endif
	value = values->slot[slot];
	if (FW_HAS(values->unknown, slot))
		return test->if_unknown;
	if (!FW_HAS(values->present, slot))
		return test->if_false;
	if (field != slot)
		value = fw_data_src_part(value, field);
	else if (field == FW_FIELD_TIME &&
		 fw_range_is_close(&test->range, value, values->time_slack))
		return test->if_unknown;
	return fw_range_has(&test->range, value) ? test->if_true : test->if_false;
}
