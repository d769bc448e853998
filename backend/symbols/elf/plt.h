/* Names for the stubs that call other binaries. Private to this folder. */
#pragma once

#include "symbols/elf/symtab.h"

/* The entries of the procedure linkage tables, as "name@plt". @symtab is sorted, and is not after.
 */
void fw_symtab_add_plt(GArray *symtab, Elf *elf, GStringChunk *names);
