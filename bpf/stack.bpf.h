/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies the part of the current thread's user stack that is in use, for one of the rings. */
#pragma once

#define PAGE_BYTES 4096
#define MAX_RETURN_PROBES 4

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, __u32);
	__type(value, __u32);
} rings SEC(".maps");

/* Of a thread that is in the kernel; 0 for a kernel thread. */
static __always_inline __u64 user_stack_pointer(void)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct sampled_regs *regs = (void *)bpf_task_pt_regs(task);
	__u64 sp = 0;

	if (task->mm)
		bpf_probe_read_kernel(&sp, sizeof(sp), &regs->sp);
	return sp;
}

/*
 * The bytes from @sp to the end of its stack, or 0 if that is not within @most. The first thread's
 * stack ends at the program's arguments, and a C library keeps another thread's own data above it.
 */
static __always_inline __u64 stack_in_use(__u64 sp, __u64 most)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	__u64 bytes = BPF_CORE_READ(task, mm, start_stack) - sp;

	if (bytes > most)
		bytes = THREAD_POINTER(task) - sp;
	return bytes > most ? 0 : bytes;
}

/* A probe on a function's return has put its own address in the place of the caller's. */
static __always_inline void restore_callers(unsigned char *copy, __u64 sp, __u64 room)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct return_instance *probe;

	if (!RETURN_ADDRESS_BYTES || !bpf_core_field_exists(task->utask))
		return;
	probe = (void *)BPF_CORE_READ(task, utask);
	probe = probe ? BPF_CORE_READ((struct uprobe_task *)probe, return_instances) : 0;
	for (int i = 0; probe && i < MAX_RETURN_PROBES; i++, probe = BPF_CORE_READ(probe, next)) {
		__u64 offset = BPF_CORE_READ(probe, stack) - sp;

		asm volatile("" : "+r"(offset));
		if (offset < room)
			bpf_core_read(copy + offset, 8, &probe->orig_ret_vaddr);
	}
}

/* @bytes starts as 0. @copy has @room, which is at least @most, and a page more. */
static __always_inline void copy_stack(unsigned char *copy, volatile __u64 *bytes, __u64 sp,
				       __u64 most, __u64 room)
{
	__u64 known = stack_in_use(sp, most), total = known ?: most;

	for (__u64 page = 0; sp && page <= room / PAGE_BYTES; page++) {
		/* Read back from memory, so that the verifier sees every turn as the same. */
		__u64 done = *bytes;
		__u64 size = PAGE_BYTES - (sp + done) % PAGE_BYTES;

		if (size > total - done)
			size = total - done;
		asm volatile("" : "+r"(size), "+r"(done));
		if (size == 0 || size > PAGE_BYTES || done > room)
			break;
		/* A page that was never touched reads as zeros. It ends only a stack of unknown
		 * size. */
		if (bpf_probe_read_user(copy + done, size, (void *)(sp + done)) != 0 && !known)
			break;
		*bytes = done + size;
	}
	restore_callers(copy, sp, room);
}
