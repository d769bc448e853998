/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies the part of the current thread's user stack that is in use. */
#pragma once

#define PAGE_BYTES 4096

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

static __always_inline void copy_stack(struct fw_note *note, __u64 sp, __u64 most)
{
	__u64 known = stack_in_use(sp, most), total = known ?: most;

	note->stack_start = sp;
	for (int page = 0; sp && page <= FW_NOTE_MAX_STACK / PAGE_BYTES; page++) {
		/* Read back from memory, so that the verifier sees every turn as the same. */
		__u64 done = *(volatile __u64 *)&note->stack_bytes;
		__u64 size = PAGE_BYTES - (sp + done) % PAGE_BYTES;

		if (size > total - done)
			size = total - done;
		asm volatile("" : "+r"(size), "+r"(done));
		if (size == 0 || size > PAGE_BYTES || done > FW_NOTE_MAX_STACK)
			break;
		/* A page that was never touched reads as zeros. It ends only a stack of unknown
		 * size. */
		if (bpf_probe_read_user(note->stack + done, size, (void *)(sp + done)) != 0 &&
		    !known)
			break;
		note->stack_bytes = done + size;
	}
}
