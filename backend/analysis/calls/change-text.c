#include "analysis/calls/change-text.h"

#include "base/text.h"

#include <math.h>

static char *
format_cost(const FwEvent *event, double cost)
{
  g_autofree char *text = fw_event_format_cost(event, fw_round_cost(cost));

  return fw_printable(text);
}

static char *
format_change(const FwEvent *event, double change)
{
  g_autofree char *cost = format_cost(event, fabs(change));

  return g_strconcat(fw_sign_of(change), cost, NULL);
}

static char *
join(FwChange change, const char *size, const char *margin)
{
  if (change.margin == 0)
    return g_strdup(size);
  if (fw_change_is_noise(change))
    return g_strdup_printf(_("%s ± %s, within the noise"), size, margin);
  return g_strdup_printf("%s ± %s", size, margin);
}

char *
fw_change_describe(const FwEvent *event, FwChange change)
{
  g_autofree char *size = format_change(event, fw_change_size(change));
  g_autofree char *margin = format_cost(event, change.margin);

  return join(change, size, margin);
}

char *
fw_change_describe_percent(FwChange change)
{
  double percent = 100 * fw_change_size(change) / change.before;
  g_autofree char *size = g_strdup_printf("%s%.1f%%", fw_sign_of_tenths(percent), fabs(percent));
  g_autofree char *margin = g_strdup_printf("%.1f%%", 100 * change.margin / change.before);

  return join(change, size, margin);
}

static char *
describe_overall(const FwSelection *selection)
{
  const FwEvent *event = selection->event;
  FwChange change = fw_total_change(selection);
  g_autofree char *name = fw_printable(event->name);
  g_autofree char *before = format_cost(event, change.before);
  g_autofree char *after = format_cost(event, change.after);
  g_autofree char *size =
      change.before > 0 ? fw_change_describe_percent(change) : fw_change_describe(event, change);

  /* Translators: as in “Overall: +20.1% ± 3.0% (cpu-clock, from 1.00 s to 1.20 s)”. */
  return g_strdup_printf(_("Overall: %s (%s, from %s to %s)"), size, name, before, after);
}

static char *
describe_wall_time(const FwSelection *selection, FwSide side)
{
  guint n_runs = fw_count_runs(selection, side);
  double sum_ns = 0;

  for (guint i = 0; i < n_runs; i++) {
    const FwProfile *profile = fw_get_run(selection, side, i)->profile;

    if (profile->end_ns == profile->start_ns)
      return g_strdup(_("unknown"));
    sum_ns += (double)(profile->end_ns - profile->start_ns);
  }
  return fw_format_duration(sum_ns / n_runs);
}

GPtrArray *
fw_comparison_headlines(const FwSelection *selection)
{
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *before = describe_wall_time(selection, FW_BEFORE);
  g_autofree char *after = describe_wall_time(selection, FW_AFTER);
  const char *format = _("Wall time: %s before, %s after");

  if (fw_event_is_simulated(selection->event))
    format = _("Wall time, slowed down by the simulation: %s before, %s after");
  g_ptr_array_add(lines, describe_overall(selection));
  g_ptr_array_add(lines, g_strdup_printf(format, before, after));
  return lines;
}

static const char *
describe_single_runs(const FwSelection *selection)
{
  const char *format = fw_profile_meta(selection->profile, FW_META_SUMMED);

  if (!fw_has_margins(selection))
    return _("The imported files do not tell their sampling error. With one run on each side, "
             "run-to-run noise is unknown too.");
  if (g_strcmp0(format, "folded") == 0)
    return _("Margins are the sampling error at 95%, if each count is one sample. With one run on "
             "each side, run-to-run noise is unknown.");
  return _("Margins are the sampling error at 95%. With one run on each side, run-to-run noise is "
           "unknown.");
}

char *
fw_comparison_describe_noise(const FwSelection *selection)
{
  guint n_before = fw_count_runs(selection, FW_BEFORE);
  guint n_after = fw_count_runs(selection, FW_AFTER);

  if (n_before == 1 && n_after == 1)
    return g_strdup(describe_single_runs(selection));
  return g_strdup_printf(_("Figures are means, and margins are 95%% intervals from the spread of "
                           "the runs: %u before and %u after."),
                         n_before, n_after);
}
