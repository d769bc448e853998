#include "cli/gate.h"

#include "analysis/calls/change-text.h"
#include "analysis/select/nearest-name.h"
#include "analysis/tables/captions.h"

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

/* Whether @filter is one comparison, with a name that none of the runs has. */
static gboolean
all_lack_name(const FwSelection *selection, const FwFilter *filter)
{
  for (FwSide side = 0; side < FW_N_SIDES; side++)
    for (guint i = 0; i < fw_count_runs(selection, side); i++)
      if (!fw_profile_lacks_name(fw_get_run(selection, side, i)->profile, filter))
        return FALSE;
  return TRUE;
}

/* A name that is only excluded may well be absent. */
static const FwFilter *
find_unknown_name(const FwSelection *selection, const FwFilter *filter)
{
  const FwFilter *found = NULL;

  if (filter->kind == FW_FILTER_COMPARISON)
    return all_lack_name(selection, filter) ? filter : NULL;
  for (guint i = 0; filter->kind != FW_FILTER_NOT && i < filter->children->len && !found; i++)
    found = find_unknown_name(selection, filter->children->pdata[i]);
  return found;
}

static gboolean
fail_at_name(const FwSelection *selection, const FwFilter *comparison, GError **error)
{
  const char *unknown;
  const char *nearest = fw_nearest_name(selection->profile, comparison, &unknown);

  if (nearest)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The gate has nothing to judge: no run has “%s”. Did you mean “%s”?"), unknown,
                   nearest);
  return fw_fail(error, FW_ERROR_EVENT,
                 _("The gate has nothing to judge: no run has “%s”. Correct or remove that name."),
                 comparison->value.text);
}

/* Waits that were recorded without privileges are all for a CPU or for something else. */
static gboolean
lacks_wait_reasons(const FwProfile *profile)
{
  gboolean has_other = FALSE;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    FwWaitReason reason = fw_profile_wait_reason(profile, i);

    if (reason == FW_WAIT_OTHER)
      has_other = TRUE;
    else if (reason != FW_WAIT_CPU && reason != FW_WAIT_NO_REASON)
      return FALSE;
  }
  return has_other;
}

/* Nothing is a fair result for leaks, waits, misses or hits. A running program always has time. */
static gboolean
may_be_nothing(const FwSelection *selection)
{
  const FwEvent *event = selection->event;

  if (selection->absent & ~FW_FIELDS_OF_BLOCK)
    return FALSE;
  return fw_event_is_waits(event) || fw_selection_is_of_heap(selection) ||
         fw_event_is_simulated(event) || event->watch.access;
}

int
fw_find_failed_run(const FwSelection *selection, FwSide side)
{
  static const char *const keys[] = {FW_META_EXIT_STATUS, FW_META_EXIT_SIGNAL};
  const FwProfile *first = selection->baseline->profile;

  for (guint i = 0; i < fw_count_runs(selection, side); i++) {
    const FwProfile *profile = fw_get_run(selection, side, i)->profile;

    if (!fw_profile_meta(first, FW_META_COMMAND) || !fw_profile_meta(profile, FW_META_COMMAND))
      continue;
    for (guint key = 0; key < G_N_ELEMENTS(keys); key++)
      if (g_strcmp0(fw_profile_meta(first, keys[key]), fw_profile_meta(profile, keys[key])) != 0)
        return (int)i;
  }
  return -1;
}

gboolean
fw_gate_check(const FwSelection *selection, GError **error)
{
  const FwFilter *unknown = find_unknown_name(selection, selection->filter_tree);
  g_autofree char *why = NULL;

  if (unknown)
    return fail_at_name(selection, unknown, error);
  if (fw_find_failed_run(selection, FW_BEFORE) >= 0 || fw_find_failed_run(selection, FW_AFTER) >= 0)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The gate cannot judge runs whose commands ended differently. Record them "
                     "again once the command works."));
  if (has_samples(selection, FW_AFTER))
    return TRUE;
  if (FW_HAS(fw_filter_fields(selection->filter_tree), FW_FIELD_WAIT_REASON) &&
      lacks_wait_reasons(selection->profile))
    return fw_fail(
        error, FW_ERROR_EVENT,
        _("The gate has nothing to judge: these waits have no reasons but cpu and other. "
          "Record without --unprivileged."));
  if (may_be_nothing(selection) ||
      (has_samples(selection, FW_BEFORE) && selection->event->counts.kept > 0))
    return TRUE;
  why = fw_selection_why_empty(selection);
  return fw_fail(error, FW_ERROR_EVENT, _("The gate has nothing to judge. %s"), why);
}

static char *
describe_size(const FwSelection *selection, FwChange change)
{
  g_autofree char *amount = fw_change_describe(selection->event, change);

  if (change.before > 0)
    return fw_change_describe_percent(change);
  if (change.after == 0)
    return g_steal_pointer(&amount);
  /* Translators: %s is a change such as “+3.00 ms”. */
  return g_strdup_printf(_("%s, from nothing"), amount);
}

gboolean
fw_gate_fails(const FwSelection *selection, double percent, char **verdict)
{
  FwChange change = fw_total_change(selection);
  gboolean is_over = 100 * fw_change_size(change) > percent * change.before;
  g_autofree char *size = describe_size(selection, change);
  const char *format = _("Failed: the change is %s. The limit is %g%%.");

  if (!is_over)
    format = _("Passed: the change is %s. The limit is %g%%.");
  else if (fw_change_is_noise(change))
    format = _("Passed: the change is %s. It is over the limit of %g%%, but may be chance. Record "
               "longer or more runs to tell.");
  *verdict = g_strdup_printf(format, size, percent);
  return is_over && !fw_change_is_noise(change);
}
