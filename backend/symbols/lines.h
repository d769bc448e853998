/* Source lines by address, from DWARF. */
#pragma once

#include "model/base.h"

#include <elfutils/libdw.h>

typedef struct FwLines FwLines;

/* NULL if @elf has no DWARF. */
FwLines *fw_lines_new(Elf *elf);
void fw_lines_free(FwLines *lines);

/* The file's path, or NULL if the address has no line. */
char *fw_lines_find(FwLines *lines, guint64 address, guint32 *line);

Dwarf *fw_lines_dwarf(FwLines *lines);
