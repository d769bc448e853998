#include "analysis/summary/heap-totals.h"

#include "base/int-map.h"
#include "base/text.h"

static void
find_resident_size(FwHeapTotals *totals, const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh_tasks(selection);
  g_auto(FwIntMap) allocating = {0}; /* both are sets of pids */
  g_auto(FwIntMap) measured = {0};

  for (guint32 id = 1; id < profile->n_tasks; id++)
    if (weights[id].samples > 0)
      fw_int_map_intern(&allocating, profile->tasks[id].pid, TRUE);
  for (guint32 i = 0; i < profile->n_resident_sizes; i++) {
    const FwResidentSize *size = &profile->resident_sizes[i];

    if (!fw_int_map_get(&allocating, size->pid))
      continue;
    fw_int_map_intern(&measured, size->pid, TRUE);
    totals->resident_bytes = MAX(totals->resident_bytes, size->bytes);
  }
  totals->n_processes = measured.used;
}

FwHeapTotals *
fw_heap_totals_new(FwSelection *selection)
{
  g_autoptr(FwHeapSites) sites = fw_heap_sites_new(selection);
  FwHeapTotals *totals = g_new(FwHeapTotals, 1);

  *totals = (FwHeapTotals){.sums = sites->total, .peak = sites->peak, .n_sites = sites->n_sites};
  find_resident_size(totals, sites->selection);
  return totals;
}

/* Such as "1.2 MiB in 300 blocks", or "≈ 1.2 MiB ±8% in ≈ 30.1 k blocks". */
static char *
describe_sum(const FwBlockSum *sum, const FwProfile *profile)
{
  g_autofree char *bytes = fw_format_size(sum->bytes);
  g_autofree char *margin = fw_format_margin(sum->bytes, sum->variance);
  g_autofree char *count = NULL;

  if (!fw_profile_heap_is_sampled(profile)) {
    count = fw_format_count(sum->blocks);
    return g_strdup_printf(ngettext("%s in %s block", "%s in %s blocks", sum->blocks), bytes,
                           count);
  }
  if (sum->samples == 0)
    return g_strdup(_("None of the sampled blocks"));
  count = fw_format_quantity((double)sum->blocks, NULL);
  /* Translators: the second part is a margin of error, such as “±3%”. */
  return g_strdup_printf(ngettext("≈ %s %s in ≈ %s block", "≈ %s %s in ≈ %s blocks", sum->blocks),
                         bytes, margin, count);
}

char *
fw_heap_totals_describe_allocated(const FwHeapTotals *totals, const FwProfile *profile)
{
  g_autofree char *sum = describe_sum(&totals->sums.allocated, profile);
  g_autofree char *share =
      fw_format_share(totals->sums.temporary.blocks, totals->sums.allocated.blocks);

  if (totals->sums.temporary.blocks == 0)
    return g_steal_pointer(&sum);
  /* Translators: the first part is such as “1.2 MiB in 300 blocks”. */
  return g_strdup_printf(_("%s, of which %s were freed within 1 ms"), sum, share);
}

char *
fw_heap_totals_describe_peak(const FwHeapTotals *totals, const FwProfile *profile)
{
  guint64 since_start = MAX(totals->peak.time_ns, profile->start_ns) - profile->start_ns;
  g_autofree char *sum = describe_sum(&totals->sums.at_peak, profile);
  g_autofree char *time = fw_format_duration((double)since_start);

  if (totals->peak.bytes == 0)
    return g_steal_pointer(&sum);
  /* Translators: such as “1.2 MiB in 300 blocks”, and the time since the start. */
  return g_strdup_printf(_("%s, at %s"), sum, time);
}

char *
fw_heap_totals_describe_end(const FwHeapTotals *totals, const FwProfile *profile)
{
  return describe_sum(&totals->sums.at_end, profile);
}

char *
fw_heap_totals_describe_resident(const FwHeapTotals *totals)
{
  g_autofree char *bytes = fw_format_size(totals->resident_bytes);

  if (totals->resident_bytes == 0)
    return NULL;
  if (totals->n_processes == 1)
    return g_steal_pointer(&bytes);
  return g_strdup_printf(ngettext("%s, in the largest of %u process",
                                  "%s, in the largest of %u processes", totals->n_processes),
                         bytes, totals->n_processes);
}
