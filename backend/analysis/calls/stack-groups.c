#include "analysis/calls/stack-groups.h"

#include "base/bulk.h"
#include "base/int-map.h"

#define AHEAD 16

FwStackGroups
fw_stack_groups_find(const FwProfile *profile, const guint32 *groups)
{
  FwStackGroups bundles = {g_array_new(FALSE, FALSE, sizeof(FwStackGroup)),
                           fw_bulk_new(guint32, profile->n_samples)};
  /* 1 + a bundle. Most stacks are in only one group, and need no hashing. */
  g_autofree guint32 *firsts = fw_bulk_new(guint32, profile->n_stacks);
  g_auto(FwIntMap) others = {0};

  for (guint32 i = 0; i < profile->n_samples; i++) {
    FwStackGroup bundle = {groups[profile->task[i]], profile->stack[i]};
    guint32 number = firsts[bundle.stack];

    __builtin_prefetch(&firsts[profile->stack[MIN(i + AHEAD, profile->n_samples)]]);
    if (!number)
      number = firsts[bundle.stack] = bundles.list->len + 1;
    else if (g_array_index(bundles.list, FwStackGroup, number - 1).group != bundle.group)
      number =
          fw_int_map_intern(&others, fw_pair(bundle.group, bundle.stack), bundles.list->len + 1);
    if (number > bundles.list->len)
      g_array_append_val(bundles.list, bundle);
    bundles.of_sample[i] = number - 1;
  }
  return bundles;
}

void
fw_stack_groups_clear(FwStackGroups *bundles)
{
  g_clear_pointer(&bundles->list, g_array_unref);
  g_clear_pointer(&bundles->of_sample, g_free);
}
