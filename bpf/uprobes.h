/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a program that copies stacks is told about the recording's own uprobes. */
#pragma once

/* No architecture has smaller pages, so an instruction's address and its offset in its file leave
 * the same remainder by this. */
#define FW_UPROBE_SPAN 4096

struct fw_uprobe_config {
	unsigned int has_uprobes;
	/* A bit for each such remainder that a probed instruction has. */
	unsigned char places[FW_UPROBE_SPAN / 8];
};
