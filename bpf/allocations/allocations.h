/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the programs on an allocator's functions share with their loader. */
#pragma once

#include "bpf/ring.h"
#include "bpf/uprobes.h"

/* Enough for every architecture. */
#define FW_ALLOCATION_REGISTERS 33
#define FW_ALLOCATION_MAX_STACK (60 * 1024)
/* How many blocks can be followed at once. */
#define FW_MAX_BLOCKS (1024 * 1024)
/* How far apart the CPUs start their searches for a free draft. */
#define FW_ALLOCATION_DRAFTS_PER_CPU 4
/* How many drafts one search tries. */
#define FW_ALLOCATION_DRAFTS_TRIED 64

/* Fixed before the programs are loaded. */
struct fw_allocations_config {
	unsigned long long least_bytes; /* of a block that is named; 0 if none are */
	unsigned long long mean_bytes;	/* between samples; 0 if there are none */
	unsigned int pid_namespace;	/* the recorder's inode, or 0 for the initial one */
	unsigned int probe;		/* its number, for the records */
	unsigned int stack_bytes;	/* the most that a record holds */
	unsigned int n_drafts;
	unsigned int own_only; /* hide all but the threads of the following user and group */
	unsigned int uid, gid;
};

struct fw_allocations_counts {
	unsigned long long calls;	 /* that were trapped during the recording */
	unsigned long long lost_samples; /* blocks that were drawn, but not reported */
	unsigned long long lost_others;	 /* blocks that were only to be named, and ends of blocks */
};

enum {
	/* A block from an allocator, from mmap() or from mremap(): a struct fw_allocation. */
	FW_RING_ALLOCATION = FW_RING_FIRST_OWN_TYPE,
	FW_RING_MAPPING,
	FW_RING_MOVED_MAPPING,
	/* The others are each a struct fw_block_event. The block is about to be freed. */
	FW_RING_RELEASE,
	/* realloc() was called for the block; it has replaced the block; it has failed. */
	FW_RING_RESIZING,
	FW_RING_RESIZED,
	FW_RING_NOT_RESIZED,
	/* The range is about to be unmapped; or to be given to mremap(). */
	FW_RING_UNMAPPING,
	FW_RING_REMAPPING,
};

struct fw_block_event {
	struct fw_ring_header header;
	unsigned int pid, tid;
	unsigned long long address, size;
	unsigned long long program; /* changes when the process executes another */
};

/* The registers and the stack are those with which the allocator returned. */
struct fw_allocation {
	struct fw_block_event block;
	unsigned int is_sample, is_named;
	unsigned long long ip;
	unsigned long long stack_bytes;
	unsigned long long registers[FW_ALLOCATION_REGISTERS]; /* in perf's order */
	unsigned char stack[];
};
