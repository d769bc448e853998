/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The header of everything that a BPF program writes to a ring buffer.
 *
 * The programs write to the same rings as perf's samples. The header is all that the merge of the
 * rings reads. The rest of a record is private to the program and its loader.
 */
#pragma once

enum {
	/* A note belongs to the next sample of its event, and is handed over with that sample. */
	FW_RING_NOTE,
	/* Any other record has a time, and goes to the probe that wrote it. Each probe numbers its
	 * own types from here. */
	FW_RING_FIRST_OWN_TYPE,
};

struct fw_ring_header {
	unsigned int raw_size; /* written by the kernel, and not by the program */
	unsigned char type;
	unsigned char probe;	 /* the number that its loader was given; unused in a note */
	unsigned short event;	 /* only in a note */
	unsigned long long time; /* CLOCK_MONOTONIC; unused in a note */
};
