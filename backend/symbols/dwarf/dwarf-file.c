#include "symbols/dwarf/dwarf-file.h"

#include <dwarf.h>

Dwarf *
fw_dwarf_open(Elf *elf)
{
  return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

Dwarf_Die
fw_dwarf_full_unit(Dwarf *dwarf, const Dwarf_Die *unit)
{
  Dwarf_Die split = {0};
  guint8 type = 0;

  dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
  if (type != DW_UT_skeleton || !split.addr) {
    return *unit;
  }
  return split;
}
