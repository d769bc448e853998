#include "model/code.h"

static void
clear_function(gpointer data)
{
  FwMachineCode *code = data;

  g_clear_pointer(&code->bytes, g_bytes_unref);
  g_clear_pointer(&code->map, g_bytes_unref);
}

static void
free_stamp(gpointer data)
{
  FwSourceStamp *stamp = data;

  g_free(stamp->checksum);
  g_free(stamp);
}

FwCodeSet *
fw_code_set_new(void)
{
  FwCodeSet *set = g_new(FwCodeSet, 1);

  set->functions = g_array_new(FALSE, FALSE, sizeof(FwMachineCode));
  g_array_set_clear_func(set->functions, clear_function);
  set->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_stamp);
  return set;
}

void
fw_code_set_free(FwCodeSet *set)
{
  g_array_unref(set->functions);
  g_hash_table_unref(set->sources);
  g_free(set);
}

void
fw_code_set_stamp(FwCodeSet *set, const char *path, const char *checksum, gint64 built_ns)
{
  FwSourceStamp stamp = {.checksum = g_strdup(checksum), .built_ns = built_ns};

  g_hash_table_insert(set->sources, g_strdup(path), g_memdup2(&stamp, sizeof stamp));
}

static int
compare_starts(gconstpointer left, gconstpointer right)
{
  const FwMachineCode *a = left, *b = right;

  if (a->dso != b->dso)
    return FW_COMPARE(GPOINTER_TO_SIZE(a->dso), GPOINTER_TO_SIZE(b->dso));
  return FW_COMPARE(a->address, b->address);
}

void
fw_code_set_sort(FwCodeSet *set)
{
  g_array_sort(set->functions, compare_starts);
}

const FwMachineCode *
fw_code_set_find(const FwCodeSet *set, const FwDso *dso, guint64 address)
{
  const FwMachineCode wanted = {.dso = dso, .address = address};
  const FwMachineCode *before;
  guint low = 0, high = set->functions->len;

  /* This finds the first function that starts after the address. */
  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (compare_starts(&g_array_index(set->functions, FwMachineCode, middle), &wanted) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == 0)
    return NULL;
  before = &g_array_index(set->functions, FwMachineCode, low - 1);
  if (before->dso != dso || address - before->address >= g_bytes_get_size(before->bytes))
    return NULL;
  return before;
}

gboolean
fw_dso_is_jit(const FwDso *dso)
{
  return dso && dso->kind == FW_CODE_JIT;
}
