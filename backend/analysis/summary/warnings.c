#include "analysis/summary/warnings.h"

#include "analysis/tables/captions.h"
#include "analysis/watch/watchpoints.h"
#include "base/text.h"

#include <signal.h>

static void add_warning(GPtrArray *warnings, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void
add_warning(GPtrArray *warnings, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start(args, format);
  text = g_strdup_vprintf(format, args);
  va_end(args);
  g_ptr_array_add(warnings, fw_printable(text));
}

static void
warn_of_missing_end(const FwProfile *profile, GPtrArray *warnings)
{
  const char *damage = fw_profile_meta(profile, FW_META_DAMAGE);

  if (g_strcmp0(fw_profile_meta(profile, FW_META_STATE), "complete") != 0)
    add_warning(warnings, _("This recording was interrupted, or is still running. It has "
                            "everything up to its last commit."));
  if (fw_profile_meta(profile, FW_META_ABANDONED))
    add_warning(warnings, _("This recording was interrupted, because its window, its terminal or "
                            "the helper went away. It has everything until then."));
  if (g_strcmp0(fw_profile_meta(profile, FW_META_EXIT_SIGNAL), G_STRINGIFY(SIGKILL)) == 0)
    add_warning(warnings, _("This recording was interrupted, because its command was killed. It "
                            "has everything until then."));
  if (damage)
    add_warning(warnings, "%s", damage);
}

/* A timer that is late skips its turns, and nothing tells the samples of that. */
static void
warn_of_late_timer(const FwEvent *event, GPtrArray *warnings)
{
  const double least_share = 0.8, least_turns = 100;
  double period = event->frequency ? 1e9 / (double)event->frequency : (double)event->period;
  double sampled_ns = (double)fw_counts_seen(&event->counts) * period;
  double counted_ns = (double)event->count;

  if (g_strcmp0(event->unit, "ns") != 0 || fw_event_is_waits(event) || event->throttled)
    return;
  if (period == 0 || period >= FW_RELIABLE_CLOCK_PERIOD_NS || counted_ns < least_turns * period)
    return;
  if (sampled_ns < least_share * counted_ns) {
    g_autofree char *sampled = fw_format_duration(sampled_ns);
    g_autofree char *counted = fw_format_duration(counted_ns);

    add_warning(warnings,
                _("The samples of %s stand for only %s of the %s that it counted. Its timer "
                  "probably cannot fire so often, which makes all times too low. Lower the rate."),
                event->name, sampled, counted);
  }
}

static void
warn_of_event(const FwProfile *profile, const FwEvent *event, GPtrArray *warnings)
{
  if (event->counts.lost > 0 && fw_event_is_heap(event)) {
    g_autofree char *lost = fw_format_count(event->counts.lost);

    add_warning(warnings,
                _("%s records of the heap were lost to a full buffer. So its sums may be too low, "
                  "and a freed block may seem still live. Record with a larger --heap=BYTES."),
                lost);
  } else if (event->counts.lost > 0) {
    g_autofree char *lost = fw_format_count(event->counts.lost);
    /* The periods of lost samples are unknown, so this share is of their number. */
    g_autofree char *share =
        fw_format_share(event->counts.lost, event->counts.lost + event->counts.kept);

    add_warning(warnings,
                _("%s samples of %s (%s) were lost to a full buffer. Lower the rate, filter while "
                  "recording, or use smaller stacks."),
                lost, event->name, share);
  }
  /* The count is of the whole recording. */
  if (!profile->part)
    warn_of_late_timer(event, warnings);
  if (event->watch.caveat)
    g_ptr_array_add(warnings, fw_watchpoint_caveat(event));
  if (event->throttled)
    add_warning(
        warnings,
        _("The kernel throttled %s, so busy stretches have too few samples. Lower the rate."),
        event->name);
  if (fw_event_is_multiplexed(event)) {
    g_autofree char *running = fw_format_share(event->time_running, event->time_enabled);

    add_warning(warnings,
                _("%s was counting only %s of the time: it was multiplexed with other events, or "
                  "its threads ran on other CPUs. Its figures are not scaled up. Record fewer "
                  "events at once."),
                event->name, running);
  }
}

static void
warn_of_absent_terms(const FwSelection *selection, GPtrArray *warnings)
{
  FwFields absent = selection->absent;

  /* A filter on values keeps a watchpoint's hits that have none, and they get their own warning. */
  if (selection->event->watch.access)
    absent &= ~FW_FIELDS_VALUE;
  /* It is no surprise if no block was freed. */
  if (selection->profile->heap)
    absent &= ~(FW_BIT(FREED) | FW_BIT(LIFETIME));
  for (const FwTerm *term = fw_terms(); term->name; term++)
    if (FW_HAS(absent, term->field))
      add_warning(warnings,
                  _("No sample in this session has %s, so every comparison with it is false."),
                  term->name);
}

static void
warn_of_uncertain_values(const FwSelection *selection, GPtrArray *warnings)
{
  guint count = 0;

  if (!fw_watch_has_values(&selection->event->watch))
    return;
  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint64 source =
        fw_profile_value(selection->profile, selection->samples[i], FW_FIELD_VALUE_SOURCE);

    if (fw_profile_event_index(selection->profile, selection->samples[i]) !=
        selection->event->index)
      continue;
    if (source == 0 || (source & FW_SOURCE_UNCERTAIN))
      count++;
  }
  if (count == 0)
    return;
  add_warning(
      warnings,
      ngettext(
          "%u hit has no certain value, so no filter on values drops it. Its instruction does "
          "not tell the value, and memory could not: it was unreadable, not yet written, or being "
          "written by another thread.",
          "%u hits have no certain value, so no filter on values drops them. Their instructions "
          "do not tell the value, and memory could not: it was unreadable, not yet written, or "
          "being written by another thread.",
          count),
      count);
}

static void
warn_of_other_caches(const FwProfile *before, const FwProfile *after, GPtrArray *warnings)
{
  g_autofree char *sizes_before = fw_profile_describe_caches(before);
  g_autofree char *sizes_after = fw_profile_describe_caches(after);

  if (!sizes_before || !sizes_after)
    return;
  if (strcmp(sizes_before, sizes_after) != 0)
    add_warning(warnings,
                _("The caches differ, so a change may not be the program’s. The baseline has %s, "
                  "and this session has %s."),
                sizes_before, sizes_after);
  else if (strcmp(fw_profile_meta(before, FW_META_CACHES),
                  fw_profile_meta(after, FW_META_CACHES)) != 0)
    add_warning(warnings, _("The caches are alike in size but differ in their ways, so a change "
                            "may not be the program’s."));
}

char *
fw_selection_weightless(const FwSelection *selection)
{
  guint count = 0;

  if (!selection->in_cycles)
    return NULL;
  for (guint32 i = 0; i < selection->n_samples; i++)
    if (fw_selection_cost(selection, selection->samples[i]) == 0)
      count++;
  if (count == 0)
    return NULL;
  return g_strdup_printf(_("%u of %u samples have no latency, and so no width here. Do not "
                           "weigh by latency to see them."),
                         count, selection->n_samples);
}

static GPtrArray *
list_warnings(const FwSelection *selection, gboolean of_all_events)
{
  const FwProfile *profile = selection->profile;
  GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
  char *weightless = fw_selection_weightless(selection);

  if (profile->part)
    g_ptr_array_add(warnings, g_strdup(profile->part));
  warn_of_missing_end(profile, warnings);
  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    if (of_all_events || fw_event_includes(selection->event, i) ||
        (selection->wanted && selection->wanted(event)))
      warn_of_event(profile, event, warnings);
  }
  warn_of_absent_terms(selection, warnings);
  warn_of_uncertain_values(selection, warnings);
  if (selection->baseline)
    warn_of_other_caches(selection->baseline->profile, profile, warnings);
  if (weightless)
    g_ptr_array_add(warnings, weightless);
  return warnings;
}

GPtrArray *
fw_selection_warnings(const FwSelection *selection)
{
  return list_warnings(selection, FALSE);
}

GPtrArray *
fw_selection_all_warnings(const FwSelection *selection)
{
  return list_warnings(selection, TRUE);
}
