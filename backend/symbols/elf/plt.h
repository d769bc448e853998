/* Names for the entries of the procedure linkage tables (PLTs), through which a binary calls other
 * binaries. Private to the symbols folder. */
#pragma once

#include "symbols/elf/symtab.h"

/* Adds them as "name@plt", and keeps that text in @names. @symtab must be sorted before the call,
 * and needs sorting again after it. */
void fw_symtab_add_plt(GArray *symtab, Elf *elf, GStringChunk *names);
