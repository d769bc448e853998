/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the sample filter and its loader share. */
#pragma once

#include "bpf/evaluator.h"

/* Fixed before the program is loaded. The verifier then removes the code for unused fields. */
struct fw_sampler_config {
	FwFields fields;		  /* what the filter reads */
	unsigned long long fixed_period;  /* or 0 in frequency mode */
	unsigned long long newest_cgroup; /* groups with a higher id were made after compiling */
	unsigned int pid_namespace;	  /* the recorder's inode; 0 for the initial one */
	unsigned int event;		  /* its number, for the notes */
	unsigned int stack_bytes;	  /* the most that a note holds */
	unsigned int addr_may_be_zero;
	unsigned int split_weight;
	unsigned int own_only; /* hide all but user space of the following user and group */
	unsigned int uid, gid;
	unsigned long long scalar_address; /* of a watched variable that is one number */
	unsigned int scalar_bytes, scalar_is_signed;
	unsigned int watches_data;
	unsigned int with_red_zone;
};

#define FW_STORES 256
#define FW_STORE_PROBES 4
#define FW_STORE_REGISTERS 15

/* A store that the recorder has decoded. Registers are in the kernel's order; a higher one is 0. */
struct fw_store {
	unsigned long long ip; /* after it; 0 for a free slot. It is written last */
	unsigned long long
		sum; /* of base + index * scale, when it hits the variable as it did then */
	unsigned long long immediate;
	unsigned char base, index, scale, source, shift;
};

FW_INLINE unsigned int fw_store_slot(unsigned long long ip, unsigned int step)
{
	return ((ip * 0x9e3779b97f4a7c15ULL >> 56) + step) % FW_STORES;
}

struct fw_watch_state {
	unsigned long long thread, previous; /* of the last hit */
	unsigned long long last_turn;	     /* when a hit last followed another thread's */
	unsigned long long skipped;	     /* hits that were dropped or lost */
	struct fw_store stores[FW_STORES];
};

struct fw_hit {
	unsigned long long
		memory; /* the scalar, or else the aligned word with the debug register */
	unsigned long long previous; /* a scalar at the hit before, even if that was dropped */
	unsigned long long skipped;
	unsigned int has_memory, has_previous;
};

/* One for each CPU, a cache line apart. */
struct fw_sampler_cpu {
	unsigned long long dropped, passed;
	unsigned long long lost; /* passed, but its note found no room */
	unsigned long long padding[5];
};

#define FW_NOTE_MAX_STACK (60 * 1024)
/* Below the stack pointer, where a function that calls no other may keep its variables. */
#define FW_RED_ZONE 128

/*
 * What a perf sample cannot hold, written to the same ring buffer just before it. The stack is here
 * because a sample takes the whole requested size in the ring, however little of it is in use.
 */
struct fw_note {
	unsigned int raw_size; /* the kernel's own word; the program writes from the next one on */
	unsigned int event;
	unsigned int uid, gid;
	struct fw_hit hit;
	unsigned long long heap_start, stack_bytes;
	unsigned char stack[];
};
