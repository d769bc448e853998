#include "records/jit/functions.h"

void
fw_jit_function_clear(FwJitFunction *function)
{
  g_clear_pointer(&function->lines, g_array_unref);
  g_clear_pointer(&function->eh_frame, g_bytes_unref);
}

static void
free_function(gpointer function)
{
  fw_jit_function_clear(function);
  g_free(function);
}

/* They never overlap, so ordering their ends orders them. */
static int
compare_ends(gconstpointer a, gconstpointer b, gpointer unused)
{
  return FW_COMPARE(((const FwJitFunction *)a)->end, ((const FwJitFunction *)b)->end);
}

void
fw_jit_functions_init(FwJitFunctions *functions)
{
  *functions = (FwJitFunctions){.by_end = g_tree_new_full(compare_ends, NULL, free_function, NULL)};
}

void
fw_jit_functions_clear(FwJitFunctions *functions)
{
  g_clear_pointer(&functions->by_end, g_tree_unref);
}

static FwJitFunction *
first_overlapping(const FwJitFunctions *functions, guint64 start, guint64 end)
{
  GTreeNode *node = g_tree_upper_bound(functions->by_end, &(FwJitFunction){.end = start});
  FwJitFunction *function = node ? g_tree_node_key(node) : NULL;

  return function && function->start < end ? function : NULL;
}

const FwJitFunction *
fw_jit_functions_find(const FwJitFunctions *functions, guint64 address)
{
  return first_overlapping(functions, address, address + 1);
}

void
fw_jit_functions_add(FwJitFunctions *functions, FwJitFunction function)
{
  const FwJitFunction *old;

  if (function.start >= function.end) {
    fw_jit_function_clear(&function);
    return;
  }
  while ((old = first_overlapping(functions, function.start, function.end)))
    g_tree_remove(functions->by_end, old);
  function.number = ++functions->n_added;
  g_tree_insert(functions->by_end, g_memdup2(&function, sizeof function), NULL);
}

void
fw_jit_functions_move(FwJitFunctions *functions, guint64 from, guint64 to)
{
  g_autofree FwJitFunction *function = first_overlapping(functions, from, from + 1);

  if (!function)
    return;
  g_tree_steal(functions->by_end, function);
  for (guint i = 0; function->lines && i < function->lines->len; i++)
    g_array_index(function->lines, FwJitLine, i).address += to - from;
  function->start += to - from;
  function->end += to - from;
  fw_jit_functions_add(functions, *function);
}
