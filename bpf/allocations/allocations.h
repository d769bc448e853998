/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the programs on an allocator's functions share with their loader. */
#pragma once

#include "bpf/ring.h"

/* Enough for every architecture. */
#define FW_ALLOCATION_REGISTERS 33
#define FW_ALLOCATION_MAX_STACK (16 * 1024)
/* How many records each CPU can be building at once. */
#define FW_ALLOCATION_DRAFTS 4
/* How many blocks can be followed at once. */
#define FW_MAX_BLOCKS (1024 * 1024)

enum { FW_RING_ALLOCATION = FW_RING_FIRST_OWN_TYPE, FW_RING_RELEASE };

/* All of an FW_RING_RELEASE, and the start of an FW_RING_ALLOCATION. */
struct fw_block_event {
	struct fw_ring_header header;
	unsigned int pid, tid;
	unsigned long long address;
};

/* The registers and the stack are those with which the allocator returned. */
struct fw_allocation {
	struct fw_block_event block;
	unsigned long long size;
	unsigned long long ip;
	unsigned long long stack_bytes;
	unsigned long long registers[FW_ALLOCATION_REGISTERS]; /* in perf's order */
	unsigned char stack[];
};
