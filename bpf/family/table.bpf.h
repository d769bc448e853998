/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of the threads that belong to the target, for every program that reads it. */
#pragma once

#include "bpf/family/family.h"
#include "bpf/task.bpf.h"

struct family_page {
	__u8 threads[FW_FAMILY_PAGE_BYTES];
};

/* The family's loader gives it its size, and the other loaders share that one map. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct family_page);
} family SEC(".maps");

/* The table's byte for the thread with the number @tid, or NULL. */
static __always_inline __u8 *family_entry_at(__u32 tid)
{
	__u32 page_number = tid / FW_FAMILY_PAGE_BYTES;
	struct family_page *page = bpf_map_lookup_elem(&family, &page_number);

	return page ? &page->threads[tid % FW_FAMILY_PAGE_BYTES] : 0;
}

static __always_inline __u8 *family_entry(struct task_struct *task, __u32 namespace)
{
	return family_entry_at(namespace ? number_in_namespace(task, namespace)
					 : BPF_CORE_READ(task, pid));
}

static __always_inline int is_in_family(__u32 namespace)
{
	__u8 *entry = family_entry((void *)bpf_get_current_task(), namespace);

	return entry && *entry == FW_FAMILY_MEMBER;
}
