#include "analysis/calls/baseline.h"

#include "analysis/tables/captions.h"
#include "base/text.h"

void
fw_selection_compare(FwSelection *selection, FwSelection *baseline, gboolean by_share)
{
  selection->baseline = fw_selection_ref(baseline);
  selection->by_share = by_share;
}

static gboolean
is_clock(const FwEvent *event)
{
  return fw_event_nanoseconds(event) != 0;
}

const FwEvent *
fw_comparable_event(const FwProfile *profile, const FwEvent *event, GError **error)
{
  const FwEvent *same = fw_profile_find_event(profile, event->name, NULL);

  if (fw_profile_is_simulated(profile) != fw_event_is_simulated(event))
    return fw_fail_null(error, FW_ERROR_EVENT,
                        _("Only one of the two sessions is simulated, so their costs cannot be "
                          "compared. Record both with --mem=simulated, or neither."));
  if (same)
    return same;
  if (is_clock(event)) {
    for (guint i = 0; i < profile->events->len; i++)
      if (is_clock(profile->events->pdata[i]))
        return profile->events->pdata[i];
  }
  return fw_fail_null(error, FW_ERROR_EVENT,
                      _("The baseline has no event like %s, so the costs cannot be compared. "
                        "Record both with the same event."),
                      event->name);
}

double
fw_baseline_factor(const FwSelection *selection)
{
  const FwEvent *before = selection->baseline->event;
  const FwEvent *after = selection->event;

  if (selection->by_share)
    return (double)selection->cost / (double)MAX(selection->baseline->cost, 1);
  if (is_clock(before) && is_clock(after))
    return fw_event_nanoseconds(before) / fw_event_nanoseconds(after);
  return before->scale / after->scale;
}

char *
fw_baseline_describe(const FwSelection *selection)
{
  const FwSelection *baseline = selection->baseline;
  const char *target = fw_profile_meta(baseline->profile, FW_META_TARGET);
  g_autofree char *counts = fw_selection_describe(baseline);
  g_autoptr(GString) which = g_string_new(NULL);
  g_autofree char *text = NULL;

  if (target && baseline->profile != selection->profile)
    g_string_append_printf(which, "%s · ", target);
  if (*baseline->filter)
    g_string_append_printf(which, "%s · ", baseline->filter);
  g_string_append(which, counts);

  if (selection->by_share)
    text = g_strdup_printf(_("Shares compared with: %s"), which->str);
  else
    text = g_strdup_printf(_("Compared with: %s"), which->str);
  return fw_printable(text);
}
