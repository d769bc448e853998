/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the probes on an allocator and their readers share. */
#pragma once

#define FW_ALLOCATION_EVENT 0xffffffffU
#define FW_ALLOCATION_REGISTERS 33
#define FW_ALLOCATION_MAX_STACK (16 * 1024)
#define FW_ALLOCATION_DRAFTS 4
#define FW_MAX_BLOCKS (1024 * 1024)

/* It is written to a sample ring, and starts as a struct fw_note does. */
struct fw_allocation {
	unsigned int raw_size;
	unsigned int event; /* FW_ALLOCATION_EVENT */
	unsigned int pid, padding;
	unsigned long long time, address;
	unsigned long long size; /* 0 when the block is freed; then the record ends here */
	unsigned long long ip, stack_bytes;
	unsigned long long registers[FW_ALLOCATION_REGISTERS]; /* in perf's order */
	unsigned char stack[];
};
