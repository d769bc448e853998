/* Opening ELF files, which are untrusted. Private to this folder. */
#pragma once

#include "base/base.h"

#include <libelf.h>

/* It keeps no descriptor. NULL for -1, and for any other kind of file. */
Elf *fw_elf_open(int fd);

/* Or NULL. */
Elf_Scn *fw_elf_section(Elf *elf, const char *name);
const char *fw_elf_soname(Elf *elf);

/* In hex, or NULL. @elf may be NULL. */
char *fw_elf_build_id(Elf *elf);

/* Demangled, and without its version. */
char *fw_readable_name(const char *symbol);
