/* Opens DWARF together with the further files that libdw finds for it, so that all of them may be
 * cut short while they are in use. Private to the symbols folder. */
#pragma once

#include "base/base.h"

#include <elfutils/libdw.h>

/* NULL if @elf has no DWARF. Close it before @elf. */
Dwarf *fw_dwarf_open(Elf *elf);
void fw_dwarf_close(Dwarf *dwarf);

/* The root of a unit's entries. With -gsplit-dwarf, @unit is only a skeleton, and the entries are
 * in a .dwo file. */
Dwarf_Die fw_dwarf_full_unit(Dwarf *dwarf, const Dwarf_Die *unit);

/* fw_die_next_unit(), with the @root of the full unit. */
gboolean fw_dwarf_next_full_unit(Dwarf *dwarf, Dwarf_CU **unit, Dwarf_Die *root);
