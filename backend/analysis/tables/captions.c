#include "analysis/tables/captions.h"

#include "analysis/select/nearest-name.h"
#include "base/text.h"
#include "system/caches.h"

#define SEPARATOR " · "

/* Appends @format with the share of @selection's cost that @part is, unless that is nothing. */
static void
append_share(GString *text, const char *separator, const char *format, const FwSelection *selection,
             guint64 part)
{
  g_autofree char *share = fw_format_share(part, selection->cost);

  if (part == 0)
    return;
  if (text->len > 0)
    g_string_append(text, separator);
  g_string_append_printf(text, format, share);
}

static gboolean
is_of_sampled_heap(const FwSelection *selection)
{
  return fw_selection_is_of_heap(selection) && fw_profile_heap_is_sampled(selection->profile);
}

static char *
describe_sampling(const FwSelection *selection)
{
  g_autofree char *count = fw_format_count(selection->n_samples);
  g_autofree char *distance = fw_format_size(selection->event->period);
  g_autofree char *margin = fw_format_margin(selection->cost, selection->variance);

  if (!is_of_sampled_heap(selection) || selection->n_samples == 0)
    return NULL;
  return g_strdup_printf(
      ngettext("Estimated from %s sampled block, one for every %s. The total’s error is %s.",
               "Estimated from %s sampled blocks, one for every %s. The total’s error is %s.",
               selection->n_samples),
      count, distance, margin);
}

char *
fw_selection_qualify(const FwSelection *selection)
{
  g_autoptr(GString) text = g_string_new(NULL);

  if (fw_selection_is_of_heap(selection))
    return describe_sampling(selection);
  append_share(text, " ",
               _("%s of this time is estimated from short waits that were drawn by chance."),
               selection, selection->drawn_cost);
  append_share(text, " ",
               _("%s of this time is in waits that the recording’s start or end cut short."),
               selection, selection->cut_cost);
  append_share(text, " ",
               _("%s of this time is in waits without stacks, which count for no function."),
               selection, selection->stackless_cost);
  return text->len > 0 ? g_strdup(text->str) : NULL;
}

static char *
count_samples(const FwSelection *selection, gboolean out_of_all)
{
  g_autofree char *matching = fw_format_count(selection->n_samples);
  g_autofree char *kept = fw_format_count(selection->event->counts.kept);
  gboolean is_summed = selection->profile->is_summed;

  if (out_of_all)
    return g_strdup_printf(is_summed ? _("%s of %s stacks") : _("%s of %s samples"), matching,
                           kept);
  if (is_summed)
    return g_strdup_printf(ngettext("%s stack", "%s stacks", selection->n_samples), matching);
  return g_strdup_printf(ngettext("%s sample", "%s samples", selection->n_samples), matching);
}

char *
fw_selection_describe(const FwSelection *selection)
{
  const FwEvent *event = selection->event;
  g_autofree char *name = fw_printable(event->name);
  g_autofree char *count = count_samples(selection, *selection->filter);
  g_autofree char *lost = fw_format_count(event->counts.lost);
  g_autofree char *cost = fw_event_format_cost(event, selection->cost);
  GString *text = g_string_new(name);

  g_string_append(text, SEPARATOR);
  if (fw_selection_is_of_heap(selection))
    g_string_append_printf(text, "%s" SEPARATOR, fw_measure_title(selection->measure));
  g_string_append(text, count);
  /* The cost is left out where it would only repeat the number of samples. */
  if (event->unit || selection->cost != selection->n_samples) {
    g_string_append(text, SEPARATOR);
    g_string_append(text, cost);
  }
  if (is_of_sampled_heap(selection) && selection->n_samples > 0) {
    g_autofree char *margin = fw_format_margin(selection->cost, selection->variance);

    g_string_append(text, SEPARATOR);
    /* Translators: %s is a margin of error, such as “±3%”. */
    g_string_append_printf(text, _("estimated, %s"), margin);
  }
  append_share(text, SEPARATOR, _("%s estimated"), selection, selection->drawn_cost);
  append_share(text, SEPARATOR, _("%s cut short"), selection, selection->cut_cost);
  if (event->counts.lost > 0) {
    g_string_append(text, SEPARATOR);
    g_string_append_printf(text, _("%s lost"), lost);
  }
  return g_string_free(text, FALSE);
}

char *
fw_selection_describe_briefly(const FwSelection *selection)
{
  g_autofree char *cost = fw_event_format_cost(selection->event, selection->cost);

  if (fw_selection_is_of_heap(selection))
    return g_strconcat(is_of_sampled_heap(selection) ? "≈" : "", cost, NULL);
  if (selection->profile->waits)
    return g_strconcat(selection->drawn_cost > 0 ? "≈" : "", cost, NULL);
  return count_samples(selection, TRUE);
}

static const char *
why_no_blocks(const FwSelection *selection)
{
  if (selection->event->counts.kept > 0)
    return is_of_sampled_heap(selection) ? _("No sampled block was still live at the end.")
                                         : _("No block was still live at the end.");
  if (is_of_sampled_heap(selection))
    return _("No block was sampled: the program allocated too little, or not through an allocator "
             "that is followed. Record with --heap=1 to take every block.");
  return _("No block was recorded: the program allocated nothing through an allocator that is "
           "followed. The summary’s notes may say more.");
}

static char *
why_no_match(const FwSelection *selection)
{
  const char *unknown;
  const char *nearest = fw_nearest_name(selection->profile, selection->filter_tree, &unknown);

  if (nearest)
    return g_strdup_printf(_("No sample matches the filter, and nothing is called “%s”. Did you "
                             "mean “%s”?"),
                           unknown, nearest);
  return g_strdup(_("No sample matches the filter. Remove a clause, or choose another event."));
}

char *
fw_selection_why_empty(const FwSelection *selection)
{
  const FwEvent *event = selection->event;

  if (fw_selection_is_of_heap(selection) &&
      (fw_counts_seen(&event->counts) == 0 || strcmp(selection->filter, FW_LIVE_CLAUSE) == 0))
    return g_strdup(why_no_blocks(selection));
  if (event->counts.kept > 0)
    return why_no_match(selection);
  if (selection->profile->is_summed)
    return g_strdup(_("The imported file has only zeros for this event. Choose another."));
  if (event->counts.filtered > 0)
    return g_strdup(
        _("The recording’s filter dropped every sample. Record again with a wider one."));
  if (event->watch.access && (event->watch.caveat || event->counts.lost > 0))
    return g_strdup(_("No hit was recorded, but not every access could be seen."));
  if (event->watch.access)
    return g_strdup(_("The watchpoint had no hits: nothing touched those bytes in that way."));
  if (fw_event_is_waits(event))
    return g_strdup(
        _("No wait was recorded: the threads ran all the time, or paused only briefly."));
  if (!event->frequency && !event->period)
    return g_strdup(_("This event was only counted. Its total is in the summary."));
  return g_strdup(_("The event happened too rarely for a sample, or the program was idle. Record "
                    "for longer, or at a higher rate."));
}

gboolean
fw_profile_is_simulated(const FwProfile *profile)
{
  for (guint i = 0; i < profile->events->len; i++)
    if (fw_event_is_simulated(profile->events->pdata[i]))
      return TRUE;
  return FALSE;
}

char *
fw_profile_describe_caches(const FwProfile *profile)
{
  const char *stored = fw_profile_meta(profile, FW_META_CACHES);
  g_autofree char *sizes = NULL;
  FwCaches caches;

  if (!stored || !fw_caches_parse(stored, &caches, NULL))
    return NULL;
  sizes = fw_caches_describe(&caches);
  return *sizes ? g_steal_pointer(&sizes) : NULL;
}

char *
fw_profile_describe_simulation(const FwProfile *profile)
{
  g_autofree char *caches = NULL;

  if (!fw_profile_is_simulated(profile))
    return NULL;
  caches = fw_profile_describe_caches(profile);
  if (!caches)
    return g_strdup(_("Simulated, on a slowed clock"));
  /* Translators: %s is such as “L1 32 KiB, L2 256 KiB, L3 4 MiB”. */
  return g_strdup_printf(_("Simulated with %s, on a slowed clock"), caches);
}
