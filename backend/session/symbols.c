#include "session/symbols.h"

/* For format 1, and for a binary that could not be read. */
static FwCodeKind
guess_kind(const FwDso *dso)
{
  if (dso->is_kernel)
    return FW_CODE_KERNEL;
  if (g_str_has_prefix(dso->name, "perf-") && g_str_has_suffix(dso->name, ".map"))
    return FW_CODE_JIT;
  /* A name in brackets is one such as [vdso]. */
  return strstr(dso->name, ".so") || dso->name[0] == '[' ? FW_CODE_LIBRARY : FW_CODE_PROGRAM;
}

void
fw_symbols_settle(FwProfile *profile)
{
  g_autoptr(GHashTable) first_with_name = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) shared_names = g_hash_table_new(g_str_hash, g_str_equal);

  for (guint32 id = 1; id < profile->n_dsos; id++) {
    FwDso *dso = &profile->dsos[id];

    if (dso->kind == FW_CODE_UNKNOWN || dso->kind >= FW_N_CODE_KINDS)
      dso->kind = guess_kind(dso);
    if (dso->runtime >= FW_N_RUNTIMES)
      dso->runtime = FW_RUNTIME_NONE;
  }
  for (guint32 id = 1; id < profile->n_symbols; id++) {
    const FwSymbol *symbol = &profile->symbols[id];
    const FwSymbol *first = g_hash_table_lookup(first_with_name, symbol->name);

    if (!first)
      g_hash_table_insert(first_with_name, (gpointer)symbol->name, (gpointer)symbol);
    else if (g_strcmp0(first->signature, symbol->signature) != 0)
      g_hash_table_add(shared_names, (gpointer)symbol->name);
  }
  for (guint32 id = 1; id < profile->n_symbols; id++)
    profile->symbols[id].has_namesake =
        g_hash_table_contains(shared_names, profile->symbols[id].name);
}
