#include "analysis/findings/heap-search.h"

#include "analysis/findings/words.h"

char *
fw_prose_site(const FwHeapSite *site)
{
  return fw_prose_name(fw_heap_site_short_name(site));
}

FwFinding
fw_heap_finding(const FwHeapSites *sites, const FwHeapSite *site, const FwBlockSum *sum,
                const char *clause)
{
  const FwSelection *selection = sites->selection;
  g_autofree char *site_clause = site->data ? fw_heap_site_clause(site) : NULL;
  g_autofree char *margin = fw_format_margin(sum->bytes, sum->variance);
  FwFinding finding = {
      .subject = site->data ? g_strdup(site->data->object) : NULL,
      .evidence = fw_describe_evidence(selection, sum->samples),
      .n_samples = sum->samples,
      .view = "allocations",
      .filter = fw_filter_join(site_clause, clause),
      .object = site->data ? site->data->object : NULL,
  };

  if (fw_profile_heap_is_sampled(selection->profile)) {
    finding.basis = FW_BASIS_ESTIMATED;
    /* Translators: %s is such as “±8%”. */
    fw_prose_append(&finding.evidence, _("The error of their bytes is %s."), margin);
  }
  if (selection->event->counts.lost > 0)
    fw_prose_append(&finding.evidence, "%s", _("Some records of the heap were lost."));
  return finding;
}
