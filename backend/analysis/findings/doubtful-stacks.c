/* Stacks that cannot be trusted, because they are cut short or have an uncertain caller. All events
 * of a recording are unwound alike, so the first that shows the trouble speaks for the others. */
#include "analysis/findings/checks.h"
#include "analysis/findings/words.h"
#include "analysis/summary/coverage.h"
#include "base/text.h"

#define LEAST_PERCENT 5

static gboolean
uses_frame_pointers(const FwEvent *event)
{
  return g_strcmp0(event->call_graph, "fp") == 0;
}

static gboolean
is_notable(const FwSelection *selection, FwWeight weight)
{
  return weight.samples >= FW_LEAST_EVIDENCE &&
         100 * fw_ratio(weight.cost, selection->cost) >= LEAST_PERCENT;
}

/* About the stacks that have the frame @mark. */
static FwFinding
make_finding(const FwSelection *selection, FwWeight weight, const char *mark)
{
  return (FwFinding){
      .evidence = fw_describe_evidence(selection, weight.samples),
      .part = weight.cost,
      .whole = selection->cost,
      .measure = fw_measure_of(selection),
      .n_samples = weight.samples,
      .rank = fw_ratio(weight.cost, selection->cost),
      .view = "flame",
      .filter = fw_filter_clause("stack", FW_OP_EQ, mark),
  };
}

static gboolean
check_cut_stacks(FwSearch *search, const FwSelection *selection, const FwCoverage *stacks)
{
  const FwProfile *profile = selection->profile;
  FwWeight cut = {
      .samples = stacks->all.samples - stacks->good.samples,
      .cost = stacks->all.cost - stacks->good.cost,
  };
  g_autofree char *share = fw_describe_share(selection, cut.cost);
  FwFinding finding;

  if (!is_notable(selection, cut))
    return FALSE;
  finding = make_finding(selection, cut, FW_TRUNCATED);
  finding.kind = "cut-stacks";
  finding.title = _("Stacks cut short");
  finding.sentence = g_strdup_printf(
      _("The stacks behind %s are cut short, so the totals of their callers are too low."), share);
  if (uses_frame_pointers(selection->event))
    finding.advice = _("Record with DWARF stacks, or build with frame pointers.");
  else
    finding.advice = _("Record with the largest stack snapshot, and keep the binaries and their "
                       "unwind tables at hand.");

  for (guint32 id = 1; id < profile->n_dsos; id++) {
    if (stacks->bad_in[id].cost > cut.cost / 2) {
      g_autofree char *binary = fw_prose_name(profile->dsos[id].name);

      finding.subject = g_strdup(profile->dsos[id].name);
      fw_prose_append(&finding.evidence, _("Most break off in %s."), binary);
      break;
    }
  }
  fw_search_add(search, selection, finding);
  return TRUE;
}

static gboolean
check_uncertain_callers(FwSearch *search, const FwSelection *selection, const FwCoverage *stacks)
{
  g_autofree char *share = fw_describe_share(selection, stacks->uncertain.cost);
  FwFinding finding;

  if (!is_notable(selection, stacks->uncertain))
    return FALSE;
  finding = make_finding(selection, stacks->uncertain, FW_UNCERTAIN);
  finding.kind = "uncertain-callers";
  finding.title = _("Uncertain callers");
  finding.sentence = g_strdup_printf(
      _("The stacks behind %s were taken after their event, so their callers may be wrong."),
      share);
  finding.advice = _("The running function is right. For callers, use an event that is not "
                     "precise.");
  fw_search_add(search, selection, finding);
  return TRUE;
}

void
fw_check_doubtful_stacks(FwSearch *search)
{
  gboolean has_cut = FALSE, has_uncertain = FALSE;
  gboolean has_stacks = FALSE, was_judged = FALSE, has_frame_pointers = FALSE;
  const FwSelection *first = search->selections->pdata[0];

  if (first->profile->is_summed) {
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("The imported file does not say whether its stacks are whole."));
    return;
  }
  for (guint i = 0; i < search->selections->len; i++) {
    FwSelection *selection = search->selections->pdata[i];
    g_auto(FwCoverage) stacks = {0};
    g_auto(FwCoverage) names = {0};

    if (g_strcmp0(selection->event->call_graph, "none") == 0)
      continue;
    has_stacks = TRUE;
    if (selection->n_samples < FW_LEAST_SAMPLES)
      continue;
    fw_coverage_measure(selection, &stacks, &names);
    if (stacks.all.samples < FW_LEAST_SAMPLES)
      continue;
    was_judged = TRUE;
    has_frame_pointers = has_frame_pointers || uses_frame_pointers(selection->event);
    has_cut = has_cut || check_cut_stacks(search, selection, &stacks);
    has_uncertain = has_uncertain || check_uncertain_callers(search, selection, &stacks);
  }

  if (!has_stacks)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("No stacks were recorded, so no function’s callers are known."));
  else if (!was_judged)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN, _("There are too few stacks to judge."));
  else if (!has_cut && !has_uncertain)
    fw_search_remark(search, FW_OUTCOME_CLEAR, _("Few or none are cut short."));
  if (has_frame_pointers && !has_cut)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("Code without frame pointers hides its caller without a trace. Record with "
                       "DWARF stacks to be sure."));
}
