#include "symbols/lines.h"

#include <dwarf.h>
#include <stdlib.h>

typedef struct {
  guint64 start, end;
  Dwarf_Die unit;
} Range;

struct FwLines {
  Dwarf *dwarf;
  GArray *ranges; /* our own index, because clang writes no .debug_aranges */
};

static int
compare_starts(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const Range *)a)->start, ((const Range *)b)->start);
}

FwLines *
fw_lines_new(Elf *elf)
{
  Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
  FwLines *lines;
  Range range;

  if (!dwarf)
    return NULL;
  lines = g_new0(FwLines, 1);
  lines->dwarf = dwarf;
  lines->ranges = g_array_new(FALSE, FALSE, sizeof(Range));
  for (Dwarf_CU *unit = NULL;
       dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0;) {
    Dwarf_Addr base;

    /* Code that the linker discarded stays behind at address 0. */
    for (ptrdiff_t next = 0;
         range.unit.addr &&
         (next = dwarf_ranges(&range.unit, next, &base, &range.start, &range.end)) > 0;)
      if (range.start != 0 && range.start < range.end)
        g_array_append_val(lines->ranges, range);
  }
  g_array_sort(lines->ranges, compare_starts);
  return lines;
}

void
fw_lines_free(FwLines *lines)
{
  dwarf_end(lines->dwarf);
  g_array_unref(lines->ranges);
  g_free(lines);
}

static int
locate(gconstpointer key, gconstpointer element)
{
  guint64 address = *(const guint64 *)key;
  const Range *range = element;

  return address < range->start ? -1 : address >= range->end;
}

char *
fw_lines_find(FwLines *lines, guint64 address, guint32 *line)
{
  Range *range = lines->ranges->len ? bsearch(&address, lines->ranges->data, lines->ranges->len,
                                              sizeof(Range), locate)
                                    : NULL;
  Dwarf_Line *row = range ? dwarf_getsrc_die(&range->unit, address) : NULL;
  const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
  Dwarf_Attribute attribute;
  const char *folder;
  int number;

  if (!file || dwarf_lineno(row, &number) != 0 || number <= 0)
    return NULL;
  *line = number;
  folder = dwarf_formstring(dwarf_attr(&range->unit, DW_AT_comp_dir, &attribute));
  return folder && g_path_is_absolute(folder) ? g_canonicalize_filename(file, folder)
                                              : g_strdup(file);
}

Dwarf *
fw_lines_dwarf(FwLines *lines)
{
  return lines->dwarf;
}
