/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Copies the part of a thread's user stack that is in use.
 *
 * The kernel does not record where a thread's stack ends, so stack_in_use() works that out. The
 * copy is made page by page, because one read fails as a whole if any of its pages is missing.
 */
#pragma once

#include "bpf/uprobes.bpf.h"

#define PAGE_BYTES 4096
/*
 * What a buffer needs beyond the longest copy. It is never written, but the verifier adds the
 * largest offset to the largest read.
 */
#define STACK_SLACK PAGE_BYTES

#define FUSE_SUPER_MAGIC 0x65735546
#define NFS_SUPER_MAGIC 0x6969

/* How a thread's stack can be read. */
enum stack_access {
	STACK_IS_MAPPED,  /* in the current thread's memory */
	STACK_IS_FOREIGN, /* only by a program that may sleep, from Linux 5.18 on */
	STACK_IS_UNREACHABLE,
};

/*
 * Where the kernel saved @task's registers when it left user space, whether for an interrupt or a
 * system call.
 */
static __always_inline const struct sampled_regs *user_registers_of(struct task_struct *task)
{
	return (void *)bpf_task_pt_regs(task);
}

/* Those of the current thread. NULL for a kernel thread. */
static __always_inline const struct sampled_regs *saved_user_registers(void)
{
	struct task_struct *task = bpf_get_current_task_btf();

	return task->mm ? user_registers_of(task) : 0;
}

/* The user stack pointer among those, or 0. */
static __always_inline __u64 user_stack_pointer(void)
{
	const struct sampled_regs *saved = saved_user_registers();
	__u64 sp = 0;

	if (saved)
		bpf_probe_read_kernel(&sp, sizeof(sp), &saved->sp);
	return sp;
}

/* Copies those of @regs that perf would sample, in its order. @regs may be a program's context. */
static __always_inline void copy_in_perf_order(__u64 *copy, const struct sampled_regs *regs)
{
	/* The verifier allows only constant offsets into a context, hence the unrolled loop. */
#pragma unroll
	for (int i = 0; i < PERF_REGISTERS; i++)
		copy[i] = ((const volatile __u64 *)regs)[PERF_REGISTER_WORD(i)];
}

/*
 * The bytes from @sp to the end of its stack, or 0 if no end is found within @limit. The first
 * thread's stack ends at the program's arguments. Any other thread's stack ends at its thread
 * pointer, because C libraries keep a thread's own data just above its stack.
 */
static __always_inline __u64 stack_in_use(struct task_struct *task, __u64 sp, __u64 limit)
{
	__u64 bytes = task->mm->start_stack - sp;

	/* An end below @sp wraps round to a huge length. */
	if (bytes > limit)
		bytes = THREAD_POINTER(task) - sp;
	if (bytes > limit)
		return 0;
	return bytes;
}

static inline long note_file_system(struct task_struct *task __attribute__((unused)),
				    struct vm_area_struct *mapping, __u64 *magic)
{
	*magic = BPF_CORE_READ(mapping, vm_file, f_inode, i_sb, s_magic);
	return 0;
}

/*
 * Reads within one page of @task's memory, unless a server would have to supply that page. It might
 * never answer, and the read would hold the lock on @task's mappings all that time.
 */
static __always_inline long read_foreign_page(void *copy, __u64 size, __u64 address,
					      struct task_struct *task)
{
	__u64 magic = 0;

	bpf_find_vma(task, address, note_file_system, &magic, 0);
	if (magic != FUSE_SUPER_MAGIC && magic != NFS_SUPER_MAGIC)
		return bpf_copy_from_user_task(copy, size, (void *)address, task, 0);
	/* Like every read that fails, this one leaves zeros. */
	return bpf_probe_read_kernel(copy, size, 0);
}

/*
 * Goes on copying from @sp plus @copied, until that counts @wanted bytes. @capacity is a constant
 * that is at least @wanted. The buffer @copy has that many bytes, and STACK_SLACK more.
 */
static __always_inline void copy_pages(struct task_struct *task, enum stack_access access,
				       unsigned char *copy, volatile __u64 *copied, __u64 sp,
				       __u64 wanted, int is_all_in_use, __u64 capacity)
{
	for (__u64 page = 0; sp && page <= capacity / PAGE_BYTES; page++) {
		/* This is read back from memory, so that the verifier sees every turn as the same.
		 */
		__u64 done = *copied;
		__u64 size = PAGE_BYTES - (sp + done) % PAGE_BYTES;
		long error;

		if (size > wanted - done)
			size = wanted - done;
		/* Only a size of 0 can occur. The other two checks give the verifier its bounds. */
		asm volatile("" : "+r"(size), "+r"(done));
		if (size == 0 || size > PAGE_BYTES || done > capacity)
			break;
		/*
		 * A failed read gives zeros. Within a stack of known size, that is a page which was
		 * never touched. Otherwise it is taken for the stack's end.
		 */
		if (access == STACK_IS_FOREIGN)
			error = read_foreign_page(copy + done, size, sp + done, task);
		else
			error = bpf_probe_read_user(copy + done, size, (void *)(sp + done));
		if (error && !is_all_in_use)
			break;
		*copied = done + size;
	}
}

/* Copies up to @limit bytes from @sp, and counts them in @copied, which must start as 0. */
static __always_inline void copy_stack_of(struct task_struct *task, enum stack_access access,
					  unsigned char *copy, volatile __u64 *copied, __u64 sp,
					  __u64 limit, __u64 capacity)
{
	__u64 in_use = stack_in_use(task, sp, limit);

	copy_pages(task, access, copy, copied, sp, in_use ? in_use : limit, in_use != 0, capacity);
	restore_return_addresses(task, copy, sp, capacity);
}

/* The same for the current thread. */
static __always_inline void copy_stack(unsigned char *copy, volatile __u64 *copied, __u64 sp,
				       __u64 limit, __u64 capacity)
{
	copy_stack_of(bpf_get_current_task_btf(), STACK_IS_MAPPED, copy, copied, sp, limit,
		      capacity);
}
