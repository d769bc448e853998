/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a program's records to the current CPU's ring buffer. */
#pragma once

#include "bpf/ring.h"

/* By CPU. The loader fills it with fw_bpf_connect_rings(). */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, __u32);
	__type(value, __u32);
} rings SEC(".maps");

/* @size counts the whole header. Returns 0, or an error number if the ring has no room. */
static __always_inline long write_to_ring(void *ctx, __u32 cpu, struct fw_ring_header *record,
					  __u64 size)
{
	/* The kernel puts raw_size in front of the bytes that it is given. */
	return bpf_perf_event_output(ctx, &rings, cpu, &record->type,
				     size - sizeof(record->raw_size));
}
