/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the family's programs share with their loader. */
#pragma once

/*
 * The family is a table with one byte for each thread number, as the recorder's pid namespace
 * numbers them. It is cut into pages, because a BPF array pads each element to eight bytes.
 */
#define FW_FAMILY_PAGE_BYTES 4096
/* Together they reach the kernel's highest pid_max. */
#define FW_FAMILY_PAGES 1024

enum {
	FW_FAMILY_STRANGER,
	FW_FAMILY_MEMBER,
	FW_FAMILY_MEMBER_AFTER_EXEC, /* a command that is still held */
};
