/* libdw would walk a unit's whole tree of entries for each address. Here the tree is walked once,
 * to index its functions. A function's inlined calls are listed when an address in it is first
 * looked up. That list is in the tree's order, so a caller comes before the calls inside it. A
 * lookup is then a binary search for the function, and a scan of its list. */
#include "symbols/dwarf/inlines.h"

#include "symbols/dwarf/dies.h"
#include "symbols/dwarf/scopes.h"

/* Inlined calls and the blocks between them nest more deeply than types do. */
#define MAX_SCOPE_DEPTH (4 * FW_MAX_DIE_DEPTH)

struct FwInlines {
  GArray *functions; /* FwScope, sorted */
  GHashTable *calls; /* an array of FwScope, by the address of a function's entry */
};

/* A lambda, or a method of a local class, is inside the entry of another function. */
static gboolean
may_hold_functions(Dwarf_Die *die)
{
  int tag = dwarf_tag(die);

  return fw_die_may_hold_variables(die) || tag == DW_TAG_structure_type ||
         tag == DW_TAG_class_type || tag == DW_TAG_module;
}

static void
collect_functions(GArray *scopes, Dwarf_Die *parent, guint depth)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, parent) {
    if (dwarf_tag(&child) == DW_TAG_subprogram)
      fw_scopes_add(scopes, &child);
    if (may_hold_functions(&child) && depth < MAX_SCOPE_DEPTH)
      collect_functions(scopes, &child, depth + 1);
  }
}

static void
collect_calls(GArray *scopes, Dwarf_Die *parent, guint depth)
{
  Dwarf_Die child;

  FW_FOR_EACH_CHILD (child, parent) {
    int tag = dwarf_tag(&child);

    if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)
      continue;
    if (tag == DW_TAG_inlined_subroutine)
      fw_scopes_add(scopes, &child);
    if (depth < MAX_SCOPE_DEPTH)
      collect_calls(scopes, &child, depth + 1);
  }
}

FwInlines *
fw_inlines_new(Dwarf_Die *unit)
{
  FwInlines *inlines = g_new(FwInlines, 1);

  inlines->functions = fw_scopes_new();
  inlines->calls = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  collect_functions(inlines->functions, unit, 0);
  fw_scopes_sort(inlines->functions);
  return inlines;
}

void
fw_inlines_free(FwInlines *inlines)
{
  g_array_unref(inlines->functions);
  g_hash_table_unref(inlines->calls);
  g_free(inlines);
}

static const GArray *
ensure_calls(FwInlines *inlines, Dwarf_Die *function)
{
  GArray *calls = g_hash_table_lookup(inlines->calls, function->addr);

  if (!calls) {
    calls = fw_scopes_new();
    collect_calls(calls, function, 0);
    g_hash_table_insert(inlines->calls, function->addr, calls);
  }
  return calls;
}

const GArray *
fw_inlines_list(FwInlines *inlines, guint64 address)
{
  FwScope *function = fw_scopes_find(inlines->functions, address);

  return function ? ensure_calls(inlines, &function->entry) : NULL;
}

GArray *
fw_inlines_find(FwInlines *inlines, guint64 address)
{
  GArray *found = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
  const GArray *calls = fw_inlines_list(inlines, address);

  if (!calls)
    return found;
  for (guint i = 0; i < calls->len; i++) {
    const FwScope *call = &g_array_index(calls, FwScope, i);

    if (address >= call->start && address < call->end)
      g_array_append_val(found, call->entry);
  }
  return found;
}

const Dwarf_Die *
fw_inlines_find_function(const FwInlines *inlines, guint64 address)
{
  const FwScope *function = fw_scopes_find(inlines->functions, address);

  return function ? &function->entry : NULL;
}
