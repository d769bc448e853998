/* Opens ELF files, which are untrusted, and answers small questions about them. Private to the
 * symbols folder. One thread at a time for each file. */
#pragma once

#include "isa/isa.h"

#include <gelf.h>

/* Maps the file. libdw finds the files beside it only if @fd is still open when it begins. If the
 * file is cut short later, the lost part reads as zeros. NULL for -1, and for any other kind of
 * file. */
Elf *fw_elf_open(int fd);

/* Use this in place of elf_end(). @elf may be NULL. */
void fw_elf_close(Elf *elf);

/* These are NULL if the file has none. */
Elf_Scn *fw_elf_section(Elf *elf, const char *name);
const char *fw_elf_soname(Elf *elf);

/* NULL if the architecture is unknown. */
const FwIsa *fw_elf_isa(Elf *elf);

/* In hex, or NULL. @elf may be NULL. */
char *fw_elf_build_id(Elf *elf);

/* A symbol's name, demangled and without its version. */
char *fw_readable_name(const char *symbol);

/* The same with its parameters, if it has any. */
char *fw_readable_signature(const char *symbol);

/* Ask only after libdw has opened it. */
gboolean fw_elf_has_unreadable_zstd(Elf *elf);

/* What the name of a procedure linkage table's entry ends with. */
#define FW_PLT_SUFFIX "@plt"
