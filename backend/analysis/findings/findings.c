#include "analysis/findings/findings.h"

#include "analysis/findings/checks.h"

/* A check sees the findings of those before it. Findings of equal rank, and remarks, keep this
 * order. */
static const struct {
  const char *title;
  void (*run)(FwSearch *search);
} checks[] = {
    {.title = N_("Hot functions"), .run = fw_check_hot_function},
    {.title = N_("Locks"), .run = fw_check_locks},
    {.title = N_("CPUs"), .run = fw_check_overloaded_cpu},
    {.title = N_("Shared cache lines"), .run = fw_check_contended_lines},
    {.title = N_("Cache misses"), .run = fw_check_cache_misses},
    {.title = N_("Struct layouts"), .run = fw_check_spread_fields},
    {.title = N_("Heap growth"), .run = fw_check_heap_growth},
    {.title = N_("Temporary allocations"), .run = fw_check_heap_churn},
    {.title = N_("Use of the heap"), .run = fw_check_heap_use},
    {.title = N_("Freed blocks"), .run = fw_check_use_after_free},
    {.title = N_("Rare writers"), .run = fw_check_rare_writer},
    {.title = N_("Stacks"), .run = fw_check_doubtful_stacks},
};

static int
costliest_first(gconstpointer left, gconstpointer right)
{
  const FwFinding *a = left, *b = right;

  return FW_COMPARE(b->rank, a->rank);
}

FwFindings *
fw_findings_new(FwSelection *selection, gboolean only_its_event, const FwProgress *progress,
                GError **error)
{
  g_auto(FwSearch) search = {0};
  FwFindings *findings;

  fw_search_init(&search, selection, only_its_event);
  for (guint i = 0; i < G_N_ELEMENTS(checks); i++) {
    if (!fw_progress_report(progress, fw_ratio(i, G_N_ELEMENTS(checks)), error))
      return NULL;
    search.check = _(checks[i].title);
    checks[i].run(&search);
  }
  g_array_sort(search.findings, costliest_first);

  findings = g_new(FwFindings, 1);
  *findings = (FwFindings){
      .selection = fw_selection_ref(selection),
      .list = g_steal_pointer(&search.findings),
      .remarks = g_steal_pointer(&search.remarks),
  };
  return findings;
}

void
fw_findings_free(FwFindings *findings)
{
  g_array_unref(findings->list);
  g_array_unref(findings->remarks);
  fw_selection_unref(findings->selection);
  g_free(findings);
}

const char *
fw_findings_why_none(const FwFindings *findings)
{
  for (guint i = 0; i < findings->remarks->len; i++)
    if (g_array_index(findings->remarks, FwRemark, i).outcome == FW_OUTCOME_CLEAR)
      return _("Nothing stands out in what could be checked.");
  return _("These samples are not enough for any finding.");
}

const char *
fw_outcome_title(FwOutcome outcome)
{
  return outcome == FW_OUTCOME_CLEAR ? _("Checked") : _("This recording cannot show");
}
