/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The context of a program that runs for each sample of a perf event. */
#pragma once

/*
 * The kernel's struct bpf_perf_event_data. The verifier translates reads of these members. The
 * pointer itself leads to a struct bpf_perf_event_data_kern, which has the rest of the sample.
 */
struct sample_context {
	struct sampled_regs regs;
	__u64 period, addr;
};

#define KERNEL_CONTEXT(ctx) ((struct bpf_perf_event_data_kern *)(ctx))
