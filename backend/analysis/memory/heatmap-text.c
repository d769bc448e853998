#include "analysis/memory/heatmap-text.h"

#include "analysis/memory/memory.h"
#include "analysis/tables/activity.h"
#include "base/text.h"

#include <math.h>

#define NS_PER_SECOND 1e9

static GPtrArray *
new_text_list(void)
{
  return g_ptr_array_new_null_terminated(0, g_free, TRUE);
}

/* The time at the left edge of @column. */
static double
time_at(const FwHeatmap *heatmap, guint column)
{
  return heatmap->from_ns + (heatmap->to_ns - heatmap->from_ns) * column / heatmap->columns->len;
}

/* Adds one range of addresses for each process that has rows from @first to @last. */
static void
add_address_clauses(const FwHeatBin *first, const FwHeatBin *last, GPtrArray *clauses)
{
  const FwBand *band = first->band;
  const FwBand *end = last->last_band + 1;

  while (band < end && band->has_address) {
    gint64 pid = band->pid;
    guint64 lowest = G_MAXUINT64, highest = 0;

    while (band < end && band->has_address && band->pid == pid) {
      /* The bands at the two ends may be chosen only in part. */
      guint64 from = band == first->band ? first->first : band->first;
      guint64 to = band == last->band ? last->last : band->last;

      lowest = MIN(lowest, from);
      highest = MAX(highest, to);
      band++;
    }
    g_ptr_array_add(clauses, fw_address_clause(pid, lowest, highest));
  }
  if (band < end)
    g_ptr_array_add(clauses, g_strdup(FW_NO_ADDRESS_CLAUSE));
}

/* A filter for the bins from @from to @to, or NULL if that would not leave any sample out. */
static char *
bins_clause(const GArray *bins, guint from, guint to)
{
  const FwHeatBin *first = &g_array_index(bins, FwHeatBin, from);
  const FwHeatBin *last = &g_array_index(bins, FwHeatBin, to);
  gboolean is_whole_axis = from == 0 && to == bins->len - 1;
  g_autoptr(GPtrArray) clauses = new_text_list();

  if (first->band) {
    add_address_clauses(first, last, clauses);
  } else if (is_whole_axis && bins->len > 1) {
    return NULL;
  } else {
    for (const FwHeatBin *bin = first; bin <= last; bin++)
      g_ptr_array_add(clauses, g_strdup(bin->clause));
  }
  return g_strjoinv(" || ", (char **)clauses->pdata);
}

static char *
columns_clause(const FwHeatmap *heatmap, guint left, guint right)
{
  if (!heatmap->has_time)
    return bins_clause(heatmap->columns, left, right);
  if (!(heatmap->bands->selection->profile->fields & FW_BIT(TIME)))
    return NULL;
  return fw_time_clause((guint64)time_at(heatmap, left),
                        (guint64)ceil(time_at(heatmap, right + 1)));
}

char *
fw_heatmap_clause(const FwHeatmap *heatmap, guint32 first, guint32 last)
{
  guint width = heatmap->columns->len;
  guint top = MIN(first / width, last / width);
  guint bottom = MAX(first / width, last / width);
  guint left = MIN(first % width, last % width);
  guint right = MAX(first % width, last % width);
  g_autofree char *rows = bins_clause(heatmap->rows, top, bottom);
  g_autofree char *columns = columns_clause(heatmap, left, right);

  return fw_filter_join(rows, columns);
}

static char *
explain_row(const FwHeatBin *row)
{
  const FwBand *band = row->band;
  GString *text;

  if (!band)
    return g_strdup(row->title);
  if (!band->has_address)
    return g_strdup(_("No address"));
  if (band != row->last_band)
    return g_strdup_printf(_("%ld small objects"), (long)(row->last_band - band + 1));

  text = g_string_new(band->object ? band->object : FW_UNKNOWN);
  g_string_append_printf(text, ", 0x%" G_GINT64_MODIFIER "x–0x%" G_GINT64_MODIFIER "x", row->first,
                         row->last);
  if (band->pid >= 0)
    g_string_append_printf(text, _(" in process %lld"), (long long)band->pid);
  return g_string_free(text, FALSE);
}

static char *
explain_column(const FwHeatmap *heatmap, guint32 cell)
{
  guint column = cell % heatmap->columns->len;

  if (!heatmap->has_time)
    return g_strdup(fw_heatmap_column_of(heatmap, cell)->title);
  return g_strdup_printf(_("From %.4f s to %.4f s"), time_at(heatmap, column) / NS_PER_SECOND,
                         time_at(heatmap, column + 1) / NS_PER_SECOND);
}

static char *
explain_amount(const FwSelection *selection, const FwHeatCell *cell)
{
  g_autofree char *count = fw_format_count(cell->samples);
  g_autofree char *cost = fw_memory_format_cost(selection, cell->cost);

  if (cell->samples == 0 || fw_cost_counts_samples(selection))
    return g_strdup_printf(ngettext("%s sample", "%s samples", cell->samples), count);
  /* Translators: the first %s is a cost with its unit, such as “3.00 ms” or “1.20 M events”. */
  return g_strdup_printf(ngettext("%s, from %s sample", "%s, from %s samples", cell->samples), cost,
                         count);
}

static void
explain_classes(const FwHeatmap *heatmap, guint32 cell, GPtrArray *lines)
{
  for (guint i = 0; i < heatmap->classes->len; i++) {
    const char *title = heatmap->classes->pdata[i];
    guint64 cost = fw_heatmap_class_cost(heatmap, cell, i);
    g_autofree char *amount = NULL;

    if (cost == 0)
      continue;
    amount = fw_memory_format_cost(heatmap->bands->selection, cost);
    g_ptr_array_add(lines, g_strdup_printf("%s: %s", title, amount));
  }
}

static char *
explain_latency(const FwLatencySum *latency)
{
  if (latency->samples == 0)
    return g_strdup(_("No latency was measured"));
  return g_strdup_printf(_("Mean latency %.0f cycles, measured in %u"),
                         fw_latency_sum_mean(latency), latency->samples);
}

static void
explain_last_sample(const FwProfile *profile, guint32 sample, GPtrArray *lines)
{
  g_autofree char *data = fw_profile_data_name(profile, sample);
  guint32 stack = profile->stack[sample];

  if (data && stack)
    g_ptr_array_add(lines, g_strdup_printf(_("The last: %s, by %s"), data,
                                           fw_profile_leaf(profile, stack)->name));
}

char *
fw_heatmap_explain(const FwHeatmap *heatmap, guint32 cell)
{
  const FwSelection *selection = heatmap->bands->selection;
  const FwHeatCell *sums = &heatmap->cells[cell];
  g_autoptr(GPtrArray) lines = new_text_list();

  g_ptr_array_add(lines, explain_row(fw_heatmap_row_of(heatmap, cell)));
  g_ptr_array_add(lines, explain_column(heatmap, cell));
  g_ptr_array_add(lines, explain_amount(selection, sums));
  if (sums->samples > 0) {
    explain_classes(heatmap, cell, lines);
    if (heatmap->latencies)
      g_ptr_array_add(lines, explain_latency(&heatmap->latencies[cell]));
    explain_last_sample(selection->profile, sums->last_sample, lines);
  }
  return fw_printable_lines(lines);
}

const char *
fw_heatmap_why_lacking(const FwHeatmap *heatmap)
{
  const FwSelection *selection = heatmap->bands->selection;
  const FwHeatOptions *options = &heatmap->options;

  if (options->kind == FW_HEAT_LATENCIES || options->colour == FW_COLOUR_LATENCY)
    return fw_why_no_latencies(selection);
  if (options->kind != FW_HEAT_ADDRESSES || options->colour == FW_COLOUR_LEVEL)
    return fw_why_no_levels(selection);
  return NULL;
}
