#include "analysis/summary/summary.h"

#include "analysis/calls/tree.h"
#include "analysis/memory/memory.h"
#include "base/text.h"
#include <signal.h>

/* Below this share of complete stacks or named frames, the summary names the cause. */
#define GOOD_SHARE 0.95

static const FwColumn event_columns[] = {
    {"name", N_("Event"), FW_CELL_TEXT},
    {"rate", N_("Rate"), FW_CELL_TEXT},
    {"seen", N_("Seen"), FW_CELL_COUNT},
    {"filtered", N_("Filtered"), FW_CELL_COUNT},
    {"filtered_in_kernel", N_("In Kernel"), FW_CELL_COUNT},
    {"kept", N_("Kept"), FW_CELL_COUNT},
    {"lost", N_("Lost"), FW_CELL_COUNT},
    {"matching", N_("Matching"), FW_CELL_COUNT},
    {"total", N_("Counted"), FW_CELL_COST},
    {"unit", NULL, FW_CELL_TEXT},
    {"scale", NULL, FW_CELL_REAL},
    {"filter", NULL, FW_CELL_TEXT},
    {"count", NULL, FW_CELL_COUNT},
    {"time_enabled_ns", NULL, FW_CELL_COUNT},
    {"time_running_ns", NULL, FW_CELL_COUNT},
    {"throttled", NULL, FW_CELL_COUNT},
    {NULL},
};

static void
get_event(const FwTable *table, guint row, FwCell *cells)
{
  const FwEvent *event = table->selection->profile->events->pdata[row];
  const FwCell values[] = {
      fw_text_cell(event->name),
      fw_text_cell(g_array_index(table->rows, const char *, row)),
      FW_NUMBER(fw_counts_seen(&event->counts)),
      FW_NUMBER(event->counts.filtered),
      FW_NUMBER(event->counts.filtered_in_kernel),
      FW_NUMBER(event->counts.kept),
      FW_NUMBER(event->counts.lost),
      FW_NUMBER(table->selection->matches[row]),
      {event->has_count, .number = event->count, .event = event},
      fw_text_cell(event->unit),
      {TRUE, .real = event->scale},
      fw_text_cell(event->filter),
      fw_optional_cell(event->has_count, event->count),
      fw_optional_cell(event->has_count, event->time_enabled),
      fw_optional_cell(event->has_count, event->time_running),
      FW_NUMBER(event->throttled),
  };

  G_STATIC_ASSERT(G_N_ELEMENTS(values) + 1 == G_N_ELEMENTS(event_columns));
  memcpy(cells, values, sizeof values);
}

FwTable *
fw_events_table(FwSelection *selection)
{
  static const FwTableKind kind = {event_columns, get_event};
  const GPtrArray *events = selection->profile->events;
  FwTable *table = fw_table_new(
      &kind, selection, g_array_set_size(g_array_new(FALSE, TRUE, sizeof(char *)), events->len));

  for (guint i = 0; i < events->len; i++) {
    const FwEvent *event = events->pdata[i];
    g_autofree char *rate = event->frequency
                                ? g_strdup_printf("%" G_GUINT64_FORMAT " Hz", event->frequency)
                                : g_strdup_printf("1/%" G_GUINT64_FORMAT, event->period);

    if (event->frequency || event->period)
      g_array_index(table->rows, char *, i) = g_string_chunk_insert(table->strings, rate);
  }
  return table;
}

static void G_GNUC_PRINTF(2, 3) add_line(GPtrArray *lines, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start(args, format);
  text = g_strdup_vprintf(format, args);
  va_end(args);
  g_ptr_array_add(lines, fw_printable(text));
}

static void
warn_of_event(const FwEvent *event, GPtrArray *warnings)
{
  g_autofree char *lost = fw_format_count(event->counts.lost);
  g_autofree char *lost_share =
      fw_format_share(event->counts.lost, event->counts.lost + event->counts.kept);
  g_autofree char *running = fw_format_share(event->time_running, event->time_enabled);

  if (event->counts.lost)
    add_line(warnings,
             _("%s samples of %s (%s) were lost to a full buffer. Lower the rate, filter while "
               "recording, or use smaller stacks."),
             lost, event->name, lost_share);
  if (event->throttled)
    add_line(warnings,
             _("The kernel throttled %s, so busy stretches have too few samples. Lower the rate."),
             event->name);
  if (fw_event_is_multiplexed(event))
    add_line(
        warnings,
        _("%s was counting only %s of the time: it was multiplexed with other events, or its "
          "threads ran on other CPUs. Its figures are not scaled up. Record fewer events at once."),
        event->name, running);
}

static void
warn_of_uncertain(const FwSelection *selection, GPtrArray *warnings)
{
  guint count = 0;

  for (guint32 i = 0; i < selection->n_samples && fw_watch_has_values(&selection->event->watch);
       i++) {
    guint64 source =
        fw_profile_value(selection->profile, selection->samples[i], FW_FIELD_VALUE_SOURCE);

    count += !source || (source & FW_SOURCE_UNCERTAIN);
  }
  if (count)
    add_line(
        warnings,
        ngettext(
            "%u hit has no certain value, so no filter on values drops it. Its instruction does "
            "not tell the value, and memory was unreadable or being written by another thread.",
            "%u hits have no certain value, so no filter on values drops them. Their instructions "
            "do not tell the value, and memory was unreadable or being written by another thread.",
            count),
        count);
}

char *
fw_selection_weightless(const FwSelection *selection)
{
  guint count = 0;

  for (guint32 i = 0; i < selection->n_samples && selection->in_cycles; i++)
    count += fw_selection_cost(selection, selection->samples[i]) == 0;
  return count ? g_strdup_printf(_("%u of %u samples have no latency, and so no width here. Do not "
                                   "weigh by latency to see them."),
                                 count, selection->n_samples)
               : NULL;
}

static GPtrArray *
list_warnings(const FwSelection *selection, gboolean of_all_events)
{
  const FwProfile *profile = selection->profile;
  GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
  char *weightless;

  if (g_strcmp0(fw_profile_meta(profile, FW_META_STATE), "complete") != 0)
    add_line(warnings, _("This recording was interrupted, or is still running. It has everything "
                         "up to its last commit."));
  if (fw_profile_meta(profile, FW_META_ABANDONED))
    add_line(warnings, _("This recording was interrupted, because its window, its terminal or the "
                         "helper went away. It has everything until then."));
  if (g_strcmp0(fw_profile_meta(profile, FW_META_EXIT_SIGNAL), G_STRINGIFY(SIGKILL)) == 0)
    add_line(warnings, _("This recording was interrupted, because its command was killed. It has "
                         "everything until then."));
  if (fw_profile_meta(profile, FW_META_DAMAGE))
    add_line(warnings, "%s", fw_profile_meta(profile, FW_META_DAMAGE));
  for (guint i = 0; i < profile->events->len; i++)
    if (of_all_events || i == selection->event->index)
      warn_of_event(profile->events->pdata[i], warnings);
  for (const FwTerm *term = fw_terms(); term->name; term++)
    if (FW_HAS(selection->absent & ~(selection->event->watch.access ? FW_FIELDS_VALUE : 0),
               term->field))
      add_line(warnings,
               _("No sample in this session has %s, so every comparison with it is false."),
               term->name);
  warn_of_uncertain(selection, warnings);
  if ((weightless = fw_selection_weightless(selection)))
    g_ptr_array_add(warnings, weightless);
  return warnings;
}

GPtrArray *
fw_selection_warnings(const FwSelection *selection)
{
  return list_warnings(selection, FALSE);
}

char *
fw_selection_describe(const FwSelection *selection)
{
  const FwEvent *event = selection->event;
  g_autofree char *name = fw_printable(event->name);
  g_autofree char *matching = fw_format_count(selection->n_samples);
  g_autofree char *kept = fw_format_count(event->counts.kept);
  g_autofree char *lost = fw_format_count(event->counts.lost);
  g_autofree char *cost = fw_event_format_cost(event, selection->cost);
  GString *text = g_string_append(g_string_new(name), " · ");

  if (*selection->filter)
    g_string_append_printf(text, _("%s of %s samples"), matching, kept);
  else
    g_string_append_printf(text, ngettext("%s sample", "%s samples", selection->n_samples),
                           matching);
  if (event->unit || selection->cost != selection->n_samples)
    g_string_append_printf(text, " · %s", cost);
  if (event->counts.lost)
    g_string_append_printf(g_string_append(text, " · "), _("%s lost"), lost);
  return g_string_free(text, FALSE);
}

char *
fw_selection_why_empty(const FwSelection *selection)
{
  const FwEvent *event = selection->event;

  if (event->counts.kept > 0)
    return g_strdup(_("No sample matches the filter. Remove a clause, or choose another event."));
  if (event->counts.filtered > 0)
    return g_strdup(
        _("The recording’s filter dropped every sample. Record again with a wider one."));
  if (event->watch.access)
    return g_strdup(_("The watchpoint had no hits: nothing touched those bytes in that way."));
  if (!event->frequency && !event->period)
    return g_strdup(_("This event was only counted. Its total is in the summary."));
  return g_strdup(_("The event happened too rarely for a sample, or the program was idle. Record "
                    "for longer, or at a higher rate."));
}

static void
add_fact(FwSummary *summary, const char *title, const char *text)
{
  if (text)
    g_array_append_vals(summary->facts, &(FwFact){title, fw_printable(text)}, 1);
}

/* It frees @text. */
static void
take_fact(FwSummary *summary, const char *title, char *text)
{
  add_fact(summary, title, text);
  g_free(text);
}

static void
add_origin(FwSummary *summary, const FwProfile *profile)
{
  const char *date = fw_profile_meta(profile, FW_META_DATE),
             *signal = fw_profile_meta(profile, FW_META_EXIT_SIGNAL);
  g_autoptr(GDateTime) when = date ? g_date_time_new_from_iso8601(date, NULL) : NULL;

  add_fact(summary, _("Target"), fw_profile_meta(profile, FW_META_TARGET));
  add_fact(summary, _("Exit status"), fw_profile_meta(profile, FW_META_EXIT_STATUS));
  add_fact(summary, _("Ended by"),
           signal ? g_strsignal((int)g_ascii_strtoll(signal, NULL, 10)) : NULL);
  take_fact(summary, _("Recorded"), when ? g_date_time_format(when, "%F %T") : NULL);
  take_fact(summary, _("Duration"),
            profile->end_ns > profile->start_ns
                ? fw_format_duration((double)(profile->end_ns - profile->start_ns))
                : NULL);
  add_fact(summary, _("Imported from"), fw_profile_meta(profile, FW_META_IMPORTED));
  add_fact(summary, _("Machine"), fw_profile_meta(profile, FW_META_HOST));
  add_fact(summary, _("Processor"), fw_profile_meta(profile, FW_META_CPU));
  add_fact(summary, _("Kernel"), fw_profile_meta(profile, FW_META_KERNEL));
}

/* The few binaries with the most of @weights, each with its share of @whole. */
static char *
list_culprits(const FwProfile *profile, guint64 *weights, guint64 whole)
{
  g_autofree guint64 *shares = g_memdup2(weights, profile->n_dsos * sizeof *weights);
  GString *list = g_string_new(NULL);
  const FwDso *dso;

  for (guint n = 0; n < 3 && (dso = fw_profile_take_heaviest(profile, weights)) &&
                    (n == 0 || shares[dso->id] > whole / 200);
       n++) {
    g_autofree char *share = fw_format_share(shares[dso->id], whole);

    g_string_append_printf(list, "%s%s (%s)", n ? ", " : "", dso->name, share);
  }
  return g_string_free(list->len ? list : g_string_append(list, FW_UNKNOWN), FALSE);
}

static void
measure_stacks(FwSummary *summary, FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autoptr(FwTree) tree = fw_tree_new_plain(selection);
  g_autofree FwNameWeight *weights = fw_tree_weigh_names(tree);
  g_autofree guint64 *cut_in = g_new0(guint64, profile->n_dsos);
  g_autofree guint64 *unnamed_in = g_new0(guint64, profile->n_dsos);
  g_autofree char *cutters = NULL;
  g_autofree char *unnamed = NULL;

  for (const FwSymbol *symbol = profile->symbols + 1;
       symbol < profile->symbols + profile->n_symbols; symbol++) {
    guint64 frames = fw_symbol_is_truncation(symbol) ? 0 : weights[symbol->id].frames;

    summary->frames += frames;
    *(symbol->is_named ? &summary->named_frames : &unnamed_in[symbol->dso ? symbol->dso->id : 0]) +=
        frames;
  }
  /* The outermost functions, and those that a cut leaves outermost. */
  for (guint32 node = 1; node < tree->nodes[0].end;) {
    const FwSymbol *symbol = fw_tree_symbol(tree, node);
    gboolean is_cut = fw_tree_symbol(tree, tree->nodes[node].parent) != NULL,
             goes_on = !symbol || fw_symbol_is_truncation(symbol);
    guint64 samples = fw_tree_total(tree, node).samples;

    summary->stacks += symbol && !is_cut ? samples : 0;
    if (!goes_on)
      *(is_cut ? &cut_in[symbol->dso ? symbol->dso->id : 0] : &summary->complete_stacks) += samples;
    node = goes_on ? node + 1 : tree->nodes[node].end;
  }
  if ((double)summary->complete_stacks < GOOD_SHARE * (double)summary->stacks) {
    cutters = list_culprits(profile, cut_in, summary->stacks);
    add_line(
        summary->warnings,
        g_strcmp0(selection->event->call_graph, "fp") == 0
            ? _("Many stacks are cut short, mostly in %s, and start with [truncated]. Code without "
                "frame pointers also hides callers. Record with DWARF stacks.")
            : _("Many stacks are cut short, mostly in %s, and start with [truncated]. They are "
                "deeper than the stack snapshot, or pass through code without unwind rules. Use "
                "the largest snapshot, or build that code with unwind tables or frame pointers."),
        cutters);
  }
  if ((double)summary->named_frames < GOOD_SHARE * (double)summary->frames)
    add_line(summary->notes,
             _("Frames without a function’s name are mostly in %s. Install or download their debug "
               "symbols, and then use Find Better Names or “flamewatch-cli names”. A JIT must "
               "write a perf map, as with node --perf-basic-prof."),
             unnamed = list_culprits(profile, unnamed_in, summary->frames));
}

static void
add_method(FwSummary *summary, const FwSelection *selection)
{
  const FwEvent *event = selection->event;
  g_autofree char *complete = fw_format_share(summary->complete_stacks, summary->stacks);
  g_autofree char *named = fw_format_share(summary->named_frames, summary->frames);

  take_fact(summary, _("Watching"), event->watch.access ? fw_watch_describe(&event->watch) : NULL);
  take_fact(summary, _("Data addresses"),
            fw_event_has_addresses(event) && fw_profile_has_addresses(selection->profile)
                ? fw_memory_describe(selection)
                : NULL);
  add_fact(summary, _("CPUs"), event->cpus);
  add_fact(summary, _("Recording filter"), event->filter);
  add_fact(summary, _("Run in the kernel"), event->kernel_filter);
  if (g_strcmp0(event->call_graph, "none") == 0)
    add_fact(summary, _("Stacks"), _("Not recorded"));
  else if (summary->stacks)
    take_fact(summary, _("Stacks"),
              g_strdup_printf(g_strcmp0(event->call_graph, "fp") == 0
                                  ? _("%s look complete, by frame pointers")
                                  : _("%s complete, by unwind rules"),
                              complete));
  take_fact(summary, _("Names"),
            summary->frames ? g_strdup_printf(_("%s of frames"), named) : NULL);
}

static void
clear_fact(gpointer fact)
{
  g_free(((FwFact *)fact)->text);
}

FwSummary *
fw_summary_new(FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  FwSummary *summary = g_new0(FwSummary, 1);

  summary->facts = g_array_new(FALSE, FALSE, sizeof(FwFact));
  g_array_set_clear_func(summary->facts, clear_fact);
  summary->events = fw_events_table(selection);
  summary->warnings = list_warnings(selection, TRUE);
  summary->notes = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < profile->notes->len; i++)
    add_line(summary->notes, "%s", (char *)profile->notes->pdata[i]);
  measure_stacks(summary, selection);
  add_origin(summary, profile);
  add_method(summary, selection);
  return summary;
}

void
fw_summary_free(FwSummary *summary)
{
  g_array_unref(summary->facts);
  fw_table_unref(summary->events);
  g_ptr_array_unref(summary->warnings);
  g_ptr_array_unref(summary->notes);
  g_free(summary);
}
