/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the programs on the scheduler's tracepoints share with their loader. */
#pragma once

#include "bpf/evaluator.h"
#include "bpf/ring.h"
#include "bpf/uprobes.h"

#define FW_WAITS_MAX_STACK (60 * 1024)
#define FW_WAITS_KERNEL_FRAMES 64
/* Enough for every architecture. */
#define FW_WAITS_REGISTERS 33
#define FW_WAITS_CALLS 512
#define FW_WAITS_CPUS 8192

/* What it means that a thread blocks in a system call. */
enum {
	FW_CALL_UNLISTED,
	FW_CALL_LOCKS,
	FW_CALL_LOCKS_ADDRESS, /* which is its first argument */
	FW_CALL_USES_DISK,
	FW_CALL_USES_DESCRIPTOR, /* which is its first argument, and may be a file or a peer */
	FW_CALL_AWAITS_PEER,
	/* These two only sleep if they are given no descriptors. */
	FW_CALL_SELECTS,
	FW_CALL_POLLS,
	FW_CALL_SLEEPS,
	FW_CALL_AWAITS_CHILD,
	FW_CALL_RESTARTS, /* it goes on with a call that a signal has interrupted */
};

/* Fixed before the programs are loaded. The verifier then removes the code for other targets. */
struct fw_waits_config {
	unsigned long long newest_cgroup; /* groups with a higher id were made after compiling */
	unsigned int pid_namespace;	  /* the recorder's inode, or 0 for the initial one */
	unsigned int probe;		  /* its number, for the headers */
	unsigned int stack_bytes;	  /* the most that is copied of a user stack */
	unsigned int with_kernel;	  /* the kernel's own threads wait too */
	unsigned int with_kernel_stacks;
	unsigned int per_task;	 /* the target is the family */
	unsigned int per_cgroup; /* it is the group of struct fw_waits_control */
	unsigned int own_only;	 /* hide all but the threads of the following user and group */
	unsigned int uid, gid;
	unsigned char calls[FW_WAITS_CALLS];   /* by the number of the system call */
	unsigned char cpus[FW_WAITS_CPUS / 8]; /* a bit for each that is recorded */
};

/* The loader sets these in this order. Each is 0 until then. */
struct fw_waits_control {
	unsigned long long cgroup;
	unsigned long long is_following;
	unsigned long long start_ns, end_ns;
};

/* The first two count only the waits that were drawn. */
struct fw_waits_counts {
	unsigned long long dropped, passed;
	unsigned long long without_room; /* passed, but did not fit into the ring */
	unsigned long long without_slot; /* of any length, by threads that could not be followed */
};

enum { FW_RING_WAIT = FW_RING_FIRST_OWN_TYPE, FW_RING_WAKER };

/* The values of PERF_SAMPLE_REGS_ABI_*. */
enum { FW_REGISTERS_NONE, FW_REGISTERS_32, FW_REGISTERS_64 };

/* Where a thread is. It ends its record, and the user stack follows it. */
struct fw_position {
	unsigned int pid, tid;
	unsigned int register_abi;
	unsigned int n_kernel_frames;
	unsigned long long kernel_frames[FW_WAITS_KERNEL_FRAMES];
	unsigned long long registers[FW_WAITS_REGISTERS]; /* in perf's order */
	unsigned long long stack_bytes;
};

struct fw_wait {
	struct fw_ring_header header; /* with the time at which it was written */
	FwFields present;	      /* these two as in FwValues */
	unsigned long long slot[FW_N_KERNEL_SLOTS];
	unsigned long long heap_start;
	unsigned long long cut;
	struct fw_position position;
};

/* It is written just before each wait that has a waker. */
struct fw_waker {
	struct fw_ring_header header;
	unsigned long long woken_tid;
	struct fw_position position;
};

/* The entries of the map `drafts`. */
enum { FW_DRAFT_BLANK, FW_DRAFT_FOR_SEARCH, FW_DRAFT_FOR_FIRST_CPU };
