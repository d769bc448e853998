/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What only the moment of a watchpoint's hit can tell: its memory, and who hit it before. */
#pragma once

struct fw_watch_state watch;

static __always_inline __u64 register_at(const __u64 *regs, __u64 index)
{
	asm volatile("" : "+r"(index));
	return index < FW_STORE_REGISTERS ? regs[index] : 0;
}

/* Whether the recorder has decoded this very store, so that @bytes is certainly what it wrote. */
static __always_inline int find_stored(const struct sampled_regs *live, __u64 *bytes)
{
	__u64 ip = live->ip;

	for (int step = 0; step < FW_STORE_PROBES; step++) {
		const struct fw_store *store = &watch.stores[fw_store_slot(ip, step)];
		__u64 regs[FW_STORE_REGISTERS];

		if (store->ip != ip)
			continue;
#pragma unroll
		for (int i = 0; i < FW_STORE_REGISTERS; i++)
			regs[i] = *(const volatile __u64 *)&live->general[i];
		if (register_at(regs, store->base) +
			    register_at(regs, store->index) * store->scale !=
		    store->sum)
			return 0;
		*bytes = (register_at(regs, store->source) | store->immediate) >>
			 (store->shift & 63);
		return 1;
	}
	return 0;
}

/* @address and @size are what to read; a scalar is all of the watched variable. */
static __always_inline void observe_hit(struct fw_hit *hit, FwValues *values,
					const struct sampled_regs *regs, __u64 address, __u32 size,
					int is_scalar, int is_signed)
{
	__u64 thread = bpf_get_current_pid_tgid(), bytes = 0;

	if (size > sizeof(hit->memory))
		return;
	hit->has_memory = bpf_probe_read_user(&hit->memory, size, (void *)address) == 0;
	hit->skipped = watch.skipped;
	hit->previous = watch.previous;
	hit->has_previous = is_scalar && watch.thread >> 32 == thread >> 32;
	if (watch.thread != thread && watch.thread)
		watch.last_turn = bpf_ktime_get_ns();
	watch.thread = thread;

	if (is_scalar && IN_USER_MODE(*regs) && find_stored(regs, &bytes)) {
		watch.previous = bytes;
		fw_values_set(values, FW_FIELD_VALUE, fw_value_extend(bytes, size, is_signed));
	} else {
		watch.previous = hit->memory;
		values->unknown |= FW_BIT(VALUE);
	}
}
