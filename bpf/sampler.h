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
};

/* One for each CPU, a cache line apart. */
struct fw_sampler_cpu {
	unsigned long long dropped, passed;
	unsigned long long lost; /* passed, but its note found no room */
	unsigned long long padding[5];
};

#define FW_NOTE_MAX_STACK (60 * 1024)

/*
 * What a perf sample cannot hold, written to the same ring buffer just before it. The stack is here
 * because a sample takes the whole requested size in the ring, however little of it is in use.
 */
struct fw_note {
	unsigned int raw_size; /* the kernel's own word; the program writes from the next one on */
	unsigned int event;
	unsigned int uid, gid;
	unsigned long long stack_start, stack_bytes;
	unsigned char stack[];
};
