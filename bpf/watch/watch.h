/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the watchpoint's part of the sampler shares with user space. */
#pragma once

#include "bpf/ring.h"
#include "model/values.h"

/* Fixed before the program is loaded. A scalar is a watched variable that is one number. */
struct fw_watch_config {
	unsigned long long scalar_address;
	unsigned int scalar_bytes; /* 0 if the watched range is no scalar */
	unsigned int scalar_is_signed;
	unsigned int watches_data; /* 0 for any event but a watchpoint on data */
	unsigned int is_steered;
};

#define FW_STORE_SLOT_BITS 8
#define FW_STORE_SLOTS (1 << FW_STORE_SLOT_BITS)
/* How many slots of the hash table are tried for one address. */
#define FW_STORE_ATTEMPTS 4
#define FW_STORE_NO_REGISTER 0xff

/*
 * A store instruction that the recorder has decoded. It writes (source | immediate) >> shift to the
 * scalar whenever base + index * scale equals @register_sum. Each register is given by its index
 * in the kernel's struct pt_regs, and FW_STORE_NO_REGISTER reads as 0. Of the index, only the
 * lowest
 * @index_bytes count, unless that is 0.
 */
struct fw_store {
	unsigned long long ip; /* of its trap, or 0 in a free slot; written last */
	unsigned long long register_sum;
	unsigned long long immediate;
	unsigned char base, index, scale, source, shift;
	unsigned char index_bytes, index_is_signed;
};

/* Fibonacci hashing, with linear probing. */
FW_INLINE unsigned int fw_store_slot(unsigned long long ip, unsigned int attempt)
{
	const unsigned long long golden_ratio = 0x9e3779b97f4a7c15ULL;
	unsigned long long first = ip * golden_ratio >> (64 - FW_STORE_SLOT_BITS);

	return (first + attempt) % FW_STORE_SLOTS;
}

#define FW_WATCHED_POINTERS 3

/* A pointer on the way to the watched bytes, which has a debug register of its own. */
struct fw_pointer {
	unsigned long long address;  /* or 0 */
	unsigned long long expected; /* the value that the watch is aimed by */
	unsigned long long is_watched_too;
};

/* User space writes all of this but @n_writes. */
struct fw_pointers {
	unsigned int pid, probe, event;
	unsigned int pointer_bytes;
	unsigned long long n_writes;
	struct fw_pointer all[FW_WATCHED_POINTERS];
};

enum { FW_RING_POINTER = FW_RING_FIRST_OWN_TYPE };

/* A thread has written one of those pointers. */
struct fw_pointer_write {
	struct fw_ring_header header;
	unsigned int pid, tid;
	unsigned long long address, value;
	unsigned int event;
	unsigned char has_value, is_held, is_alone;
};

/* User space writes @stores and @pointers, and the program writes the rest. */
struct fw_watch_state {
	unsigned long long last_thread;	       /* that made the last hit */
	unsigned long long last_value;	       /* that the last hit left */
	unsigned long long last_thread_change; /* when a hit last followed another thread's */
	unsigned long long skipped;	       /* hits that were dropped or lost */
	struct fw_store stores[FW_STORE_SLOTS];
	struct fw_pointers pointers;
};

/* The part of a note that is about a hit. */
struct fw_hit {
	unsigned long long memory;   /* the scalar, or else the debug register's aligned word */
	unsigned long long previous; /* the scalar after the hit before, even a dropped one */
	unsigned long long skipped;
	unsigned int has_memory, has_previous;
};
