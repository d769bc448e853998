/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the program at exec shares with its loader. */
#pragma once

#include "bpf/ring.h"

#define FW_EXEC_MAX_BYTES 8192

enum { FW_RING_EXEC = FW_RING_FIRST_OWN_TYPE };

/* Only the first @length of @bytes are written to the ring. */
struct fw_exec {
	struct fw_ring_header header;
	unsigned int pid;
	unsigned short length;
	unsigned short is_cut;
	char bytes[FW_EXEC_MAX_BYTES];
};
