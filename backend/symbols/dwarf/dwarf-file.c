#include "symbols/dwarf/dwarf-file.h"

#include "symbols/dwarf/dies.h"
#include "symbols/elf/truncation.h"

Dwarf *
fw_dwarf_open(Elf *elf)
{
  Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
  Dwarf *shared;

  if (!dwarf)
    return NULL;
  /* dwz moves what several binaries have in common to a file of its own. */
  fw_truncation_begin_open();
  shared = dwarf_getalt(dwarf);
  fw_truncation_end_open(shared ? dwarf_getelf(shared) : NULL, dwarf);
  return dwarf;
}

void
fw_dwarf_close(Dwarf *dwarf)
{
  fw_truncation_release(dwarf);
  dwarf_end(dwarf);
}

Dwarf_Die
fw_dwarf_full_unit(Dwarf *dwarf, const Dwarf_Die *unit)
{
  Dwarf_Die split = {0};
  guint8 type = 0;

  fw_truncation_begin_open();
  dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
  if (type != DW_UT_skeleton || !split.addr) {
    fw_truncation_end_open(NULL, NULL);
    return *unit;
  }
  fw_truncation_end_open(dwarf_getelf(dwarf_cu_getdwarf(split.cu)), dwarf);
  return split;
}

gboolean
fw_dwarf_next_full_unit(Dwarf *dwarf, Dwarf_CU **unit, Dwarf_Die *root)
{
  if (!fw_die_next_unit(dwarf, unit, root))
    return FALSE;
  *root = fw_dwarf_full_unit(dwarf, root);
  return TRUE;
}
