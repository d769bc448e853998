#include "symbols/dwarf/inlined-calls.h"

#include "symbols/dwarf/dies.h"
#include "symbols/dwarf/dwarf-file.h"

typedef struct {
  FwFunctionTest is_wanted;
  gconstpointer data;
  GHashTable *verdicts; /* by the address of a name */
  GPtrArray *callers;
} Search;

static gboolean
calls_wanted(Search *search, Dwarf_Die *call)
{
  Dwarf_Attribute attribute;
  const char *symbol = dwarf_formstring(dwarf_attr_integrate(call, DW_AT_linkage_name, &attribute));
  gpointer verdict;

  if (!symbol)
    symbol = dwarf_diename(call);
  if (!symbol)
    return FALSE;
  if (!g_hash_table_lookup_extended(search->verdicts, symbol, NULL, &verdict)) {
    verdict = GINT_TO_POINTER(search->is_wanted(symbol, search->data));
    g_hash_table_insert(search->verdicts, (gpointer)symbol, verdict);
  }
  return GPOINTER_TO_INT(verdict);
}

static void
search_scope(Search *search, Dwarf_Die *scope, const char *function, guint depth)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, scope) {
    int tag = dwarf_tag(&child);
    const char *name = tag == DW_TAG_subprogram ? dwarf_diename(&child) : NULL;

    /* GCC describes a function that it has split in two as inlined into itself. */
    if (tag == DW_TAG_inlined_subroutine && calls_wanted(search, &child) &&
        g_strcmp0(dwarf_diename(&child), function) != 0)
      g_ptr_array_add(search->callers, (gpointer)function);
    if ((tag == DW_TAG_inlined_subroutine || fw_die_may_hold_variables(&child)) &&
        depth < FW_MAX_DIE_DEPTH)
      search_scope(search, &child, name ? name : function, depth + 1);
  }
}

GPtrArray *
fw_inlined_calls_find(Dwarf *dwarf, FwFunctionTest is_wanted, gconstpointer data)
{
  g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
  Search search = {
      .is_wanted = is_wanted, .data = data, .verdicts = verdicts, .callers = g_ptr_array_new()};
  Dwarf_CU *unit = NULL;
  Dwarf_Die root;

  while (fw_dwarf_next_full_unit(dwarf, &unit, &root))
    search_scope(&search, &root, "?", 0);
  return search.callers;
}
