/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the sampler's program shares with its loader. */
#pragma once

#include "bpf/evaluator.h"
#include "bpf/ring.h"
#include "bpf/uprobes.h"
#include "bpf/watch/watch.h"

/* Fixed before the program is loaded. The verifier then removes the code for unused fields. */
struct fw_sampler_config {
	FwFields fields;		  /* what the filter reads */
	unsigned long long fixed_period;  /* or 0 in frequency mode */
	unsigned long long newest_cgroup; /* groups with a higher id were made after compiling */
	unsigned int pid_namespace;	  /* the recorder's inode, or 0 for the initial one */
	unsigned int event;		  /* its number, for the notes */
	unsigned int stack_bytes;	  /* the most that a note holds */
	unsigned int with_red_zone;
	unsigned int with_registers;
	/* What a PMU cannot leave out by itself. It is dropped without being counted. */
	unsigned int hide_kernel, hide_user, hide_strangers;
	unsigned int addr_may_be_zero;
	unsigned int only_accesses; /* the filter drops all but loads and stores */
	unsigned int split_weight;  /* the event has PERF_SAMPLE_WEIGHT_STRUCT */
	unsigned int own_only;	    /* hide all but user space of the following user and group */
	unsigned int uid, gid;
};

/* Each CPU has its own, padded to a cache line. */
struct fw_sampler_counts {
	unsigned long long dropped, passed;
	unsigned long long lost; /* passed, but its note found no room */
	unsigned long long padding[5];
};

#define FW_NOTE_MAX_STACK (60 * 1024)
/* The bytes below the stack pointer where a function that calls no other may keep variables. */
#define FW_RED_ZONE 128
/* Room for the registers of any architecture, and for the red zone. */
#define FW_NOTE_MAX_PREFIX (33 * 8 + FW_RED_ZONE)

/*
 * What a perf sample cannot hold, written to the same ring buffer just before it. The stack is here
 * because a sample takes the whole requested size in the ring, however little of it is in use.
 */
struct fw_note {
	struct fw_ring_header header;
	unsigned int uid, gid;
	struct fw_hit hit;
	unsigned long long heap_start;
	unsigned long long stack_bytes;
	/* If that was asked for, it starts with the user registers, and then the red zone. */
	unsigned char stack[];
};
