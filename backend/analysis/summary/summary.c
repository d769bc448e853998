#include "analysis/summary/summary.h"

#include "analysis/memory/level-mix.h"
#include "analysis/memory/memory.h"
#include "analysis/summary/coverage.h"
#include "analysis/summary/runtimes.h"
#include "analysis/waits/wall-time.h"
#include "base/text.h"

/* Does nothing if @text is NULL. */
static void
add_fact(FwSummary *summary, const char *title, const char *text)
{
  FwFact fact;

  if (!text)
    return;
  fact = (FwFact){.title = title, .text = fw_printable(text)};
  g_array_append_val(summary->facts, fact);
}

/* The same, and it frees @text. */
static void
take_fact(FwSummary *summary, const char *title, char *text)
{
  add_fact(summary, title, text);
  g_free(text);
}

static void
clear_fact(gpointer data)
{
  FwFact *fact = data;

  g_free(fact->text);
}

static void
add_duration_fact(FwSummary *summary, const FwProfile *profile)
{
  g_autofree char *duration = fw_format_duration((double)(profile->end_ns - profile->start_ns));

  if (fw_profile_is_simulated(profile))
    take_fact(summary, _("Duration"),
              g_strdup_printf(_("%s, slowed down by the simulation"), duration));
  else
    add_fact(summary, _("Duration"), duration);
}

static void
add_origin_facts(FwSummary *summary, const FwProfile *profile)
{
  const char *exit_signal = fw_profile_meta(profile, FW_META_EXIT_SIGNAL);
  const char *date = fw_profile_meta(profile, FW_META_DATE);
  g_autoptr(GDateTime) recorded = date ? g_date_time_new_from_iso8601(date, NULL) : NULL;

  add_fact(summary, _("Target"), fw_profile_meta(profile, FW_META_TARGET));
  if (fw_profile_is_simulated(profile))
    take_fact(summary, _("Simulated caches"), fw_profile_describe_caches(profile));
  add_fact(summary, _("Exit status"), fw_profile_meta(profile, FW_META_EXIT_STATUS));
  if (exit_signal)
    add_fact(summary, _("Ended by"), g_strsignal((int)g_ascii_strtoll(exit_signal, NULL, 10)));
  if (recorded)
    take_fact(summary, _("Recorded"), g_date_time_format(recorded, "%F %T"));
  if (profile->end_ns > profile->start_ns)
    add_duration_fact(summary, profile);
  add_fact(summary, _("Imported from"), fw_profile_meta(profile, FW_META_IMPORTED));
  add_fact(summary, _("Machine"), fw_profile_meta(profile, FW_META_HOST));
  add_fact(summary, _("Processor"), fw_profile_meta(profile, FW_META_CPU));
  add_fact(summary, _("Kernel"), fw_profile_meta(profile, FW_META_KERNEL));
}

static char *
describe_levels(const FwSelection *selection)
{
  FwLevelMix mix = {0};

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++)
    fw_level_mix_add(&mix, selection, selection->samples[i]);
  return fw_level_mix_describe(&mix);
}

static void
add_event_facts(FwSummary *summary, const FwSelection *selection)
{
  const FwEvent *event = selection->event;

  if (event->watch.access)
    take_fact(summary, _("Watching"), fw_watch_describe(&event->watch));
  if (fw_event_is_simulated(event))
    take_fact(summary, _("Simulated levels"), describe_levels(selection));
  else if (fw_event_has_addresses(event) && fw_profile_has_addresses(selection->profile))
    take_fact(summary, _("Data addresses"), fw_memory_describe(selection));
  take_fact(summary, _("Precision"), fw_selection_qualify(selection));
  add_fact(summary, _("CPUs"), event->cpus);
  add_fact(summary, _("Recording filter"), event->filter);
  add_fact(summary, _("Run in the kernel"), event->kernel_filter);
}

static void
add_heap_facts(FwSummary *summary, const FwProfile *profile)
{
  const FwHeapTotals *heap = summary->heap;

  take_fact(summary, _("Heap allocated"), fw_heap_totals_describe_allocated(heap, profile));
  take_fact(summary, _("Heap peak"), fw_heap_totals_describe_peak(heap, profile));
  take_fact(summary, _("Still live at the end"), fw_heap_totals_describe_end(heap, profile));
  take_fact(summary, _("Peak resident size"), fw_heap_totals_describe_resident(heap));
}

static gboolean
uses_frame_pointers(const FwEvent *event)
{
  return g_strcmp0(event->call_graph, "fp") == 0;
}

static void
add_stacks_fact(FwSummary *summary, const FwEvent *event, const FwCoverage *stacks)
{
  g_autofree char *share = fw_coverage_format(stacks);

  if (g_strcmp0(event->call_graph, "none") == 0) {
    add_fact(summary, _("Stacks"), _("Not recorded"));
    return;
  }
  if (stacks->all.samples == 0)
    return;
  if (uses_frame_pointers(event))
    take_fact(summary, _("Stacks"),
              g_strdup_printf(_("%s look complete, by frame pointers"), share));
  else
    take_fact(summary, _("Stacks"), g_strdup_printf(_("%s complete, by unwind rules"), share));
  if (stacks->uncertain.samples > 0) {
    g_autofree char *uncertain = fw_coverage_format_uncertain(stacks);

    take_fact(summary, _("Uncertain callers"),
              g_strdup_printf(_("%s of stacks, which were taken some instructions after their "
                                "event. [uncertain caller] marks the place."),
                              uncertain));
  }
}

static void
add_names_fact(FwSummary *summary, const FwCoverage *names)
{
  g_autofree char *share = fw_coverage_format(names);

  if (names->all.samples > 0)
    take_fact(summary, _("Names"), g_strdup_printf(_("%s of frames"), share));
}

static void
warn_of_cut_stacks(FwSummary *summary, const FwSelection *selection, const FwCoverage *stacks)
{
  g_autofree char *causes = fw_coverage_list_causes(stacks, selection->profile);
  g_autofree char *text = NULL;

  if (uses_frame_pointers(selection->event))
    text = g_strdup_printf(
        _("Many stacks are cut short, mostly in %s, and start with [truncated]. Code without "
          "frame pointers also hides callers. Record with DWARF stacks."),
        causes);
  else
    text = g_strdup_printf(
        _("Many stacks are cut short, mostly in %s, and start with [truncated]. They are "
          "deeper than the stack snapshot, which has at most 64 KiB, or pass through code without "
          "unwind rules. If they are not that deep, build that code with unwind tables."),
        causes);
  g_ptr_array_add(summary->warnings, fw_printable(text));
}

static void
note_unnamed_frames(FwSummary *summary, const FwProfile *profile, const FwCoverage *names)
{
  g_autofree char *causes = fw_coverage_list_causes(names, profile);
  g_autofree char *text = g_strdup_printf(
      _("Frames without a function’s name are mostly in %s. Install or download their debug "
        "symbols, and then use Find Better Names or “flamewatch-cli names”. Generated "
        "code, in [anon], is named by a perf map or a jitdump file."),
      causes);

  g_ptr_array_add(summary->notes, fw_printable(text));
}

static void
add_coverage(FwSummary *summary, FwSelection *selection)
{
  g_auto(FwCoverage) stacks = {0};
  g_auto(FwCoverage) names = {0};

  fw_coverage_measure(selection, &stacks, &names);
  summary->stacks = stacks.all.samples;
  summary->complete_stacks = stacks.good.samples;
  summary->frames = names.all.samples;
  summary->named_frames = names.good.samples;

  if (selection->profile->is_summed) {
    add_fact(summary, _("Contents"),
             _("A sum for each stack. The file has no single samples, times or data addresses."));
    add_names_fact(summary, &names);
    return;
  }
  add_stacks_fact(summary, selection->event, &stacks);
  add_names_fact(summary, &names);
  if (fw_coverage_is_poor(&stacks))
    warn_of_cut_stacks(summary, selection, &stacks);
  fw_note_nameless_runtimes(selection->profile, summary->notes);
  if (fw_coverage_is_poor(&names))
    note_unnamed_frames(summary, selection->profile, &names);
}

FwSummary *
fw_summary_new(FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  FwSummary *summary = g_new(FwSummary, 1);

  *summary = (FwSummary){
      .facts = g_array_new(FALSE, FALSE, sizeof(FwFact)),
      .events = fw_events_table(selection),
      .wall_time = profile->waits ? fw_wall_time_table(selection) : NULL,
      .heap = profile->heap ? fw_heap_totals_new(selection) : NULL,
      .warnings = fw_selection_all_warnings(selection),
      .own_share = fw_own_share_measure(selection),
      .notes = g_ptr_array_new_with_free_func(g_free),
  };
  g_array_set_clear_func(summary->facts, clear_fact);
  for (guint i = 0; i < profile->notes->len; i++)
    g_ptr_array_add(summary->notes, fw_printable(profile->notes->pdata[i]));
  add_origin_facts(summary, profile);
  add_event_facts(summary, selection);
  take_fact(summary, _("Following the heap"),
            fw_own_share_describe(&summary->own_share, selection->event));
  add_coverage(summary, selection);
  if (summary->heap)
    add_heap_facts(summary, profile);
  return summary;
}

void
fw_summary_free(FwSummary *summary)
{
  g_array_unref(summary->facts);
  fw_table_unref(summary->events);
  g_clear_pointer(&summary->wall_time, fw_table_unref);
  g_free(summary->heap);
  g_ptr_array_unref(summary->warnings);
  g_ptr_array_unref(summary->notes);
  g_free(summary);
}
