#include "symbols/dwarf/scopes.h"

#include <stdlib.h>

GArray *
fw_scopes_new(void)
{
  return g_array_new(FALSE, FALSE, sizeof(FwScope));
}

void
fw_scopes_add(GArray *scopes, Dwarf_Die *entry)
{
  FwScope scope = {.entry = *entry};
  Dwarf_Addr base;
  ptrdiff_t next = dwarf_ranges(entry, 0, &base, &scope.start, &scope.end);

  while (next > 0) {
    /* Code that the linker discarded stays behind at address 0. */
    if (scope.start != 0 && scope.start < scope.end)
      g_array_append_val(scopes, scope);
    next = dwarf_ranges(entry, next, &base, &scope.start, &scope.end);
  }
}

static int
compare_starts(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const FwScope *)a)->start, ((const FwScope *)b)->start);
}

void
fw_scopes_sort(GArray *scopes)
{
  g_array_sort(scopes, compare_starts);
}

static int
compare_address_with_scope(gconstpointer key, gconstpointer element)
{
  guint64 address = *(const guint64 *)key;
  const FwScope *scope = element;

  if (address < scope->start)
    return -1;
  if (address >= scope->end)
    return 1;
  return 0;
}

FwScope *
fw_scopes_find(const GArray *sorted, guint64 address)
{
  if (sorted->len == 0)
    return NULL;
  return bsearch(&address, sorted->data, sorted->len, sizeof(FwScope), compare_address_with_scope);
}
