/* Finds what was stripped from a binary. Close the results with fw_elf_close(). Private to the
 * symbols folder. */
#pragma once

#include "symbols/elf/files.h"

#include <libelf.h>

/* The separate debug file of @elf, found by build id or by debug link. NULL unless one provably
 * belongs to it. @path is the binary's. With a NULL @opener, paths are this machine's. Close
 * *@debug_fd once its DWARF is open. */
Elf *fw_debug_file_open(Elf *elf, const char *path, const FwOpener *opener, int *debug_fd);

/* The symbols that @elf carries compressed, as MiniDebugInfo; or NULL. They are unpacked into
 * @memory, which must outlive the result. */
Elf *fw_debug_file_unpack(Elf *elf, GByteArray *memory);
