/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Collects what is known only at the moment of a watchpoint's hit: the watched memory, and which
 * thread hit it before. A perf event takes only one BPF program, so this is compiled into the
 * sampler.
 *
 * Memory may already hold another thread's value, or still the old one where the trap comes before
 * the access. So the filter never tests it. The value is certain only if the recorder has decoded
 * the storing instruction at an earlier hit, and entered it in `watch.stores`. It can then be taken
 * from the thread's own registers.
 */
#pragma once

#include "bpf/sample.bpf.h"
#include "bpf/task.bpf.h"
#include "bpf/watch/watch.h"

#define WORD_BYTES 8ULL

const volatile struct fw_watch_config watch_config;
struct fw_watch_state watch;

/*
 * One of the general registers, or 0 for FW_STORE_NO_REGISTER. The verifier allows only constant
 * offsets into the context, so this reads the kernel's own copy, at @saved.
 *
 * The verifier does not check the address of such a read, and the untrusted recorder can change a
 * store at any moment. So @index must be loaded only once, for both the bound and the read.
 */
static __always_inline __u64 read_register(const struct sampled_regs *saved, __u64 index)
{
	__u64 value = 0;

	FORGET_VALUE(index);
	if (index < sizeof(saved->general) / sizeof(saved->general[0]))
		bpf_probe_read_kernel(&value, sizeof(value), &saved->general[index]);
	return value;
}

static __always_inline const struct fw_store *find_store(__u64 ip)
{
	for (int attempt = 0; attempt < FW_STORE_ATTEMPTS; attempt++) {
		const struct fw_store *store = &watch.stores[fw_store_slot(ip, attempt)];

		if (store->ip == ip)
			return store;
	}
	return 0;
}

/* Whether the recorder has decoded this very store. If so, @bytes is certainly what it wrote. */
static __always_inline int find_stored_value(struct sample_context *ctx, __u64 *bytes)
{
	const struct fw_store *store = find_store(ctx->regs.ip);
	const struct sampled_regs *saved;
	__u64 base, index, source;

	if (!store)
		return 0;
	saved = BPF_CORE_READ(KERNEL_CONTEXT(ctx), regs);
	base = read_register(saved, store->base);
	index = fw_value_extend(read_register(saved, store->index), store->index_bytes,
				store->index_is_signed);
	if (base + index * store->scale != store->register_sum)
		return 0;
	source = read_register(saved, store->source) | store->immediate;
	*bytes = source >> (store->shift % 64);
	return 1;
}

/* Fills in @hit, and the value that the filter tests. */
static __always_inline void observe_hit(struct fw_hit *hit, FwValues *values,
					struct sample_context *ctx)
{
	__u64 thread = bpf_get_current_pid_tgid();
	__u64 address = watch_config.scalar_address;
	__u32 size = watch_config.scalar_bytes;
	int is_scalar = watch_config.scalar_bytes != 0;
	__u64 bytes = 0;

	if (!is_scalar) {
		address = ctx->addr & ~(WORD_BYTES - 1);
		size = WORD_BYTES;
	}
	if (size > sizeof(hit->memory))
		return;
	hit->has_memory = bpf_probe_read_user(&hit->memory, size, (void *)address) == 0;
	hit->skipped = watch.skipped;
	hit->previous = watch.last_value;
	/* A forked child has a variable of its own at the same address. */
	hit->has_previous =
		!TRAPS_BEFORE_ACCESS && is_scalar && PID_OF(watch.last_thread) == PID_OF(thread);
	if (watch.last_thread && watch.last_thread != thread)
		watch.last_thread_change = bpf_ktime_get_ns();
	watch.last_thread = thread;

	if (is_scalar && IN_USER_MODE(ctx->regs) && find_stored_value(ctx, &bytes)) {
		watch.last_value = bytes;
		fw_values_set(values, FW_FIELD_VALUE,
			      fw_value_extend(bytes, size, watch_config.scalar_is_signed));
	} else {
		watch.last_value = hit->memory;
		values->unknown |= FW_BIT(VALUE);
	}
	/* The recorder must learn of this hit whatever the filter says, to end the watch. */
	if (IN_USER_MODE(ctx->regs) && is_exclusive_access(ctx->regs.ip))
		values->unknown = ~0ULL;
}
