#include "cli/gate.h"

#include "analysis/calls/change-text.h"
#include "analysis/select/nearest-name.h"
#include "analysis/tables/captions.h"
#include "cli/terminal.h"

#include <stdlib.h>

gboolean
fw_gate_parse(const char *text, double *percent, GError **error)
{
  g_autofree char *number = g_strdelimit(g_strdup(text), ",", '.');

  if (!g_regex_match_simple("\\A\\s*\\+?(\\d{1,9}([.,]\\d*)?|\\.\\d+)\\s*%?\\s*\\z", text,
                            G_REGEX_RAW, 0))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--fail-over takes a percentage of zero or more, such as 5 or 2.5, and not "
                     "“%s”."),
                   text);
  *percent = g_ascii_strtod(number, NULL);
  return TRUE;
}

static gboolean
has_samples(const FwSelection *selection, FwSide side)
{
  for (guint i = 0; i < fw_count_runs(selection, side); i++)
    if (fw_get_run(selection, side, i)->n_samples > 0)
      return TRUE;
  return FALSE;
}

/* Nothing on both sides is a fair result for leaks or for misses. It is not if the recordings are
 * empty, or if the filter asks for what they do not have. */
gboolean
fw_gate_check(const FwSelection *selection, GError **error)
{
  g_autofree char *why = NULL;
  gboolean is_empty = selection->event->counts.kept == 0 && !fw_event_has_waits(selection->event) &&
                      !fw_selection_is_of_heap(selection) && !selection->event->watch.access;

  if (has_samples(selection, FW_AFTER))
    return TRUE;
  if (!is_empty && has_samples(selection, FW_BEFORE))
    return TRUE;
  if (!is_empty && selection->absent == 0 &&
      !fw_filter_has_unknown_name(selection->profile, selection->filter_tree))
    return TRUE;
  why = fw_selection_why_empty(selection);
  return fw_fail(error, FW_ERROR_EVENT, _("The gate has nothing to judge. %s"), why);
}

int
fw_gate_judge(const FwSelection *selection, double percent)
{
  FwChange change = fw_total_change(selection);
  gboolean is_over = 100 * fw_change_size(change) > percent * change.before;
  g_autofree char *size = change.before > 0 ? fw_change_describe_percent(change)
                                            : fw_change_describe(selection->event, change);

  if (!is_over) {
    fw_say(_("Passed: the change is %s. The limit is %g%%."), size, percent);
    return EXIT_SUCCESS;
  }
  if (fw_change_is_noise(change)) {
    fw_say(_("Passed: the change is %s. It is over the limit of %g%%, but may be chance. Record "
             "longer or more runs to tell."),
           size, percent);
    return EXIT_SUCCESS;
  }
  fw_say(_("Failed: the change is %s. The limit is %g%%."), size, percent);
  return FW_EXIT_REGRESSION;
}
