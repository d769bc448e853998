#include "symbols/dwarf/inlines.h"

#include "symbols/dwarf/dies.h"

/* libdw would walk the unit's whole tree for each address. */
struct FwInlines {
  GArray *functions; /* FwScope, sorted */
  GHashTable *calls; /* a function's entry to its FwScope, callers first; once it is needed */
};

void
fw_scopes_add(GArray *scopes, Dwarf_Die *entry)
{
  FwScope scope = {.entry = *entry};
  Dwarf_Addr base;

  /* Code that the linker discarded stays behind at address 0. */
  for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &scope.start, &scope.end)) > 0;)
    if (scope.start != 0 && scope.start < scope.end)
      g_array_append_val(scopes, scope);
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
locate(gconstpointer key, gconstpointer element)
{
  guint64 address = *(const guint64 *)key;
  const FwScope *scope = element;

  return address < scope->start ? -1 : address >= scope->end;
}

FwScope *
fw_scopes_find(const GArray *scopes, guint64 address)
{
  return scopes->len ? bsearch(&address, scopes->data, scopes->len, sizeof(FwScope), locate) : NULL;
}

/* A lambda's or a local class's function is inside the entry of another. */
static void
collect(GArray *scopes, Dwarf_Die *parent, int wanted, guint depth)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, parent) {
    int tag = dwarf_tag(&child);
    gboolean holds_functions = fw_die_may_hold_variables(&child) || tag == DW_TAG_structure_type ||
                               tag == DW_TAG_class_type || tag == DW_TAG_module;

    if (tag == wanted)
      fw_scopes_add(scopes, &child);
    if (depth < 4 * FW_MAX_DIE_DEPTH &&
        (wanted == DW_TAG_subprogram ? holds_functions
                                     : tag == wanted || tag == DW_TAG_lexical_block))
      collect(scopes, &child, wanted, depth + 1);
  }
}

FwInlines *
fw_inlines_new(Dwarf_Die *unit)
{
  FwInlines inlines = {g_array_new(FALSE, FALSE, sizeof(FwScope)),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};

  collect(inlines.functions, unit, DW_TAG_subprogram, 0);
  fw_scopes_sort(inlines.functions);
  return g_memdup2(&inlines, sizeof inlines);
}

void
fw_inlines_free(FwInlines *inlines)
{
  g_array_unref(inlines->functions);
  g_hash_table_unref(inlines->calls);
  g_free(inlines);
}

void
fw_inlines_find(FwInlines *inlines, guint64 address, GArray *found)
{
  FwScope *function = fw_scopes_find(inlines->functions, address);
  GArray *calls = function ? g_hash_table_lookup(inlines->calls, function->entry.addr) : NULL;

  if (function && !calls) {
    g_hash_table_insert(inlines->calls, function->entry.addr,
                        calls = g_array_new(FALSE, FALSE, sizeof(FwScope)));
    collect(calls, &function->entry, DW_TAG_inlined_subroutine, 0);
  }
  for (guint i = 0; calls && i < calls->len; i++)
    if (locate(&address, &g_array_index(calls, FwScope, i)) == 0)
      g_array_append_val(found, g_array_index(calls, FwScope, i).entry);
}
