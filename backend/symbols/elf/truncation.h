/* Keeps the process alive when a mapped ELF file is cut short, as by a linker that writes in place.
 * Reading the lost pages would raise SIGBUS. In a guarded file they read as zeros, which the
 * parsers treat like any other damage.
 *
 * The handler is installed once, on first use. It passes every other SIGBUS to the handler that was
 * there before. A program that installs its own handler later takes over, and should pass on the
 * signals that it does not want. Private to the symbols folder. Any thread. */
#pragma once

#include "base/base.h"

#include <libelf.h>

/* libelf and libdw map a file and start to read it in one call, before its address can be known.
 * Put such a call, and nothing else, between these two. @opened is then guarded until @owner is
 * released. It may be NULL, and may be @owner itself. */
void fw_truncation_begin_open(void);
void fw_truncation_end_open(Elf *opened, gconstpointer owner);

void fw_truncation_release(gconstpointer owner);
