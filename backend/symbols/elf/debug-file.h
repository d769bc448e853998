/* Finds what was stripped from a binary. Private to this folder. */
#pragma once

#include "symbols/binary.h"

#include <libelf.h>

/* Its separate debug file, by build id or by debug link, if that provably belongs to it; or NULL.
 * @path is the binary's. */
Elf *fw_debug_file_open(Elf *elf, const char *path, const FwOpener *opener);

/* The symbols that it carries compressed, as MiniDebugInfo; or NULL. They are in @memory. */
Elf *fw_debug_file_unpack(Elf *elf, GByteArray *memory);
