#include "analysis/memory/heatmap.h"

#include "analysis/memory/heat-axes.h"
#include "analysis/memory/levels.h"
#include "analysis/memory/memory.h"
#include "analysis/tables/activity.h"
#include "base/bulk.h"
#include "base/text.h"

#include <math.h>

#define SMALLEST_CELL 3
#define LARGEST_CELL 12
#define LABELLED_ROW 22

const char *const fw_heat_kind_names[] = {"addresses", "levels",    "functions",
                                          "objects",   "latencies", NULL};
const char *const fw_heat_colour_names[] = {"samples", "latency", "level",
                                            "access",  "thread",  NULL};

static void
clear_line(gpointer data)
{
  g_free(((FwHeatLine *)data)->title);
  g_free(((FwHeatLine *)data)->clause);
}

static GArray *
new_lines(void)
{
  GArray *lines = g_array_new(FALSE, TRUE, sizeof(FwHeatLine));

  g_array_set_clear_func(lines, clear_line);
  return lines;
}

static void
classify(FwHeatmap *heatmap, guint16 *classes)
{
  const FwSelection *selection = heatmap->bands->selection;
  gboolean by_level = heatmap->options.colour == FW_COLOUR_LEVEL, is_there[FW_HEAT_CLASSES] = {0};
  g_autoptr(GArray) threads = new_lines();

  if (heatmap->options.colour == FW_COLOUR_THREAD) {
    fw_axis_of_busiest(selection, FW_AXIS_THREADS, FW_HEAT_CLASSES, threads, classes);
    for (guint i = 0; i < threads->len; i++)
      g_ptr_array_add(heatmap->classes, g_strdup(g_array_index(threads, FwHeatLine, i).title));
    return;
  }
  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint64 source = fw_profile_data_src(selection->profile, selection->samples[i]);

    is_there[classes[i] = by_level ? fw_tier_of(source) : fw_access_class(source)] = TRUE;
  }
  for (guint i = 0; i < FW_HEAT_CLASSES; i++)
    g_ptr_array_add(heatmap->classes,
                    !is_there[i] ? NULL
                                 : g_strdup(by_level ? fw_tier_title(i) : fw_access_title(i)));
}

typedef struct {
  const FwSelection *selection;
  const guint16 *rows, *columns, *classes;
  gsize n_columns, n_cells;
  struct {
    FwHeatCell *cells;
    FwHeatLatency *latencies;
    guint32 *by_class;
  } parts[FW_MAX_PARTS];
} Counting;

static void
count_part(gpointer data, guint part, gsize from, gsize to)
{
  Counting *counting = data;
  const guint16 *rows = counting->rows, *columns = counting->columns, *classes = counting->classes;
  const FwProfile *profile = counting->selection->profile;
  gboolean has_latencies = FW_HAS(profile->fields, FW_FIELD_WEIGHT);
  const guint32 *samples = counting->selection->samples;
  gsize n_columns = counting->n_columns, n_cells = counting->n_cells;
  FwHeatCell *cells = counting->parts[part].cells = g_new0(FwHeatCell, n_cells);
  FwHeatLatency *latencies = counting->parts[part].latencies =
      has_latencies ? g_new0(FwHeatLatency, n_cells) : NULL;
  guint32 *by_class = counting->parts[part].by_class =
      classes ? g_new0(guint32, n_cells * FW_HEAT_CLASSES) : NULL;

  for (gsize i = from; i < to; i++) {
    gsize cell = rows[i] * n_columns + columns[i];

    if (rows[i] == FW_OUT_OF_SIGHT || columns[i] == FW_OUT_OF_SIGHT)
      continue;
    cells[cell] = (FwHeatCell){cells[cell].samples + 1, samples[i]};
    if (has_latencies) {
      latencies[cell].sum += fw_profile_latency(profile, samples[i]);
      latencies[cell].count += fw_profile_latency(profile, samples[i]) != 0;
    }
    if (classes)
      by_class[cell * FW_HEAT_CLASSES + classes[i]]++;
  }
}

static void
count(FwHeatmap *heatmap, const guint16 *rows, const guint16 *columns, const guint16 *classes)
{
  Counting counting = {heatmap->bands->selection,
                       rows,
                       columns,
                       classes,
                       heatmap->columns->len,
                       (gsize)heatmap->rows->len * heatmap->columns->len + 1};

  fw_bulk_pass(counting.selection->n_samples, count_part, &counting);
  heatmap->cells = counting.parts[0].cells;
  heatmap->latencies = counting.parts[0].latencies;
  heatmap->by_class = counting.parts[0].by_class;
  for (__auto_type part = &counting.parts[1]; part < counting.parts + FW_MAX_PARTS && part->cells;
       part++) {
    for (gsize cell = 0; cell < counting.n_cells; cell++) {
      if (!part->cells[cell].samples)
        continue;
      heatmap->cells[cell] = (FwHeatCell){heatmap->cells[cell].samples + part->cells[cell].samples,
                                          part->cells[cell].example};
      if (heatmap->latencies)
        heatmap->latencies[cell] =
            (FwHeatLatency){heatmap->latencies[cell].sum + part->latencies[cell].sum,
                            heatmap->latencies[cell].count + part->latencies[cell].count};
      for (gsize i = cell * FW_HEAT_CLASSES; heatmap->by_class && i < (cell + 1) * FW_HEAT_CLASSES;
           i++)
        heatmap->by_class[i] += part->by_class[i];
    }
    g_free(part->cells);
    g_free(part->latencies);
    g_free(part->by_class);
  }
}

FwHeatmap *
fw_heatmap_new(FwBands *bands, FwHeatOptions options, double width, double height)
{
  const FwSelection *selection = bands->selection;
  double span = (double)(bands->to_ns - bands->from_ns), share = 1 - options.left - options.right;
  FwHeatmap *heatmap =
      g_memdup2(&(FwHeatmap){fw_bands_ref(bands), options, new_lines(), new_lines(),
                             options.kind != FW_HEAT_FUNCTIONS && options.kind != FW_HEAT_OBJECTS,
                             (double)bands->from_ns + span * options.left,
                             (double)bands->to_ns - span * options.right,
                             g_ptr_array_new_with_free_func(g_free)},
                sizeof *heatmap);
  /* Cells with hardly any samples would show the sampling, and not the program. */
  double side = CLAMP(round(sqrt(width * height / (selection->n_samples * share + 1))),
                      SMALLEST_CELL, LARGEST_CELL);
  g_autofree guint16 *rows = fw_bulk_new(guint16, selection->n_samples);
  g_autofree guint16 *columns = fw_bulk_new(guint16, selection->n_samples);
  g_autofree guint16 *classes =
      options.colour >= FW_COLOUR_LEVEL ? fw_bulk_new(guint16, selection->n_samples) : NULL;

  if (options.kind == FW_HEAT_ADDRESSES)
    fw_axis_of_addresses(heatmap, (guint)CLAMP(1.4 * height / side, 1, 4000), heatmap->rows, rows);
  else if (options.kind == FW_HEAT_LEVELS)
    fw_axis_of_routes(selection, heatmap->rows, rows);
  else if (options.kind == FW_HEAT_LATENCIES)
    fw_axis_of_latencies(selection, heatmap->rows, rows);
  else
    fw_axis_of_busiest(selection,
                       options.kind == FW_HEAT_FUNCTIONS ? FW_AXIS_FUNCTIONS : FW_AXIS_OBJECTS,
                       (guint)CLAMP(height / LABELLED_ROW, 2, 64), heatmap->rows, rows);
  if (heatmap->has_time)
    fw_axis_of_time(heatmap, (guint)CLAMP(width / side, 1, 4000), heatmap->columns, columns);
  else
    fw_axis_of_routes(selection, heatmap->columns, columns);
  if (classes)
    classify(heatmap, classes);
  count(heatmap, rows, columns, classes);
  return heatmap;
}

void
fw_heatmap_free(FwHeatmap *heatmap)
{
  fw_bands_unref(heatmap->bands);
  g_array_unref(heatmap->rows);
  g_array_unref(heatmap->columns);
  g_ptr_array_unref(heatmap->classes);
  g_free(heatmap->cells);
  g_free(heatmap->latencies);
  g_free(heatmap->by_class);
  g_free(heatmap);
}

typedef struct {
  gint64 pid;
  guint64 first, last;
} Stretch;

/* Neighbouring rows of one process are one range of addresses. */
static void
add_address_clauses(const FwHeatLine *first, const FwHeatLine *last, GPtrArray *clauses)
{
  for (const FwBand *band = first->band; band <= last->last_band;) {
    Stretch stretch = {band->pid, G_MAXUINT64};

    if (!band->has_address) {
      g_ptr_array_add(clauses, g_strdup(FW_NO_ADDRESS_CLAUSE));
      return;
    }
    for (; band <= last->last_band && band->has_address && band->pid == stretch.pid; band++) {
      stretch.first = MIN(stretch.first, band == first->band ? first->first : band->first);
      stretch.last = MAX(stretch.last, band == last->band ? last->last : band->last);
    }
    g_ptr_array_add(clauses, fw_address_clause(stretch.pid, stretch.first, stretch.last));
  }
}

static char *
lines_clause(const GArray *lines, guint from, guint to)
{
  const FwHeatLine *first = &g_array_index(lines, FwHeatLine, MIN(from, to)),
                   *last = &g_array_index(lines, FwHeatLine, MAX(from, to));
  g_autoptr(GPtrArray) clauses = g_ptr_array_new_null_terminated(4, g_free, TRUE);

  if (last - first + 1 == lines->len && lines->len > 1 && !first->band)
    return NULL;
  if (first->band)
    add_address_clauses(first, last, clauses);
  for (const FwHeatLine *line = first; !first->band && line <= last; line++)
    g_ptr_array_add(clauses, g_strdup(line->clause));
  return g_strjoinv(" || ", (char **)clauses->pdata);
}

static double
time_at(const FwHeatmap *heatmap, guint column)
{
  return heatmap->from_ns + (heatmap->to_ns - heatmap->from_ns) * column / heatmap->columns->len;
}

char *
fw_heatmap_clause(const FwHeatmap *heatmap, guint32 first, guint32 last)
{
  guint width = heatmap->columns->len, left = MIN(first % width, last % width),
        right = MAX(first % width, last % width);
  g_autofree char *rows = lines_clause(heatmap->rows, first / width, last / width);
  g_autofree char *columns =
      !heatmap->has_time ? lines_clause(heatmap->columns, left, right)
      : fw_profile_wide_column(heatmap->bands->selection->profile, FW_FIELD_TIME)
          ? fw_time_clause((guint64)time_at(heatmap, left),
                           (guint64)ceil(time_at(heatmap, right + 1)))
          : NULL;

  return fw_filter_join(rows, columns);
}

static char *
explain_row(const FwHeatLine *row)
{
  const FwBand *band = row->band;
  GString *text;

  if (!band || !band->has_address)
    return g_strdup(band ? _("No address") : row->title);
  if (band != row->last_band)
    return g_strdup_printf(_("%ld small objects"), (long)(row->last_band - band + 1));
  text = g_string_new(band->object ? band->object : FW_UNKNOWN);
  g_string_append_printf(text, ", 0x%" G_GINT64_MODIFIER "x–0x%" G_GINT64_MODIFIER "x", row->first,
                         row->last);
  if (band->pid >= 0)
    g_string_append_printf(text, _(" in process %lld"), (long long)band->pid);
  return g_string_free(text, FALSE);
}

char *
fw_heatmap_explain(const FwHeatmap *heatmap, guint32 cell)
{
  const FwProfile *profile = heatmap->bands->selection->profile;
  guint32 column = cell % heatmap->columns->len, samples = heatmap->cells[cell].samples,
          example = heatmap->cells[cell].example;
  const FwHeatLatency *latency = heatmap->latencies && samples ? &heatmap->latencies[cell] : NULL;
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(8, g_free, TRUE);
  g_autofree char *count_text = fw_format_count(samples);
  g_autofree char *data = samples ? fw_profile_data_name(profile, example) : NULL;

  g_ptr_array_add(
      lines, explain_row(&g_array_index(heatmap->rows, FwHeatLine, cell / heatmap->columns->len)));
  g_ptr_array_add(lines,
                  heatmap->has_time
                      ? g_strdup_printf(_("From %.4f s to %.4f s"), time_at(heatmap, column) / 1e9,
                                        time_at(heatmap, column + 1) / 1e9)
                      : g_strdup(g_array_index(heatmap->columns, FwHeatLine, column).title));
  g_ptr_array_add(lines, g_strdup_printf(ngettext("%s sample", "%s samples", samples), count_text));
  for (guint i = 0; i < heatmap->classes->len; i++)
    if (heatmap->by_class[(gsize)cell * FW_HEAT_CLASSES + i])
      g_ptr_array_add(lines, g_strdup_printf("%s: %u", (char *)heatmap->classes->pdata[i],
                                             heatmap->by_class[(gsize)cell * FW_HEAT_CLASSES + i]));
  if (latency)
    g_ptr_array_add(lines, latency->count
                               ? g_strdup_printf(_("Mean latency %.0f cycles, measured in %u"),
                                                 (double)latency->sum / (double)latency->count,
                                                 (guint)latency->count)
                               : g_strdup(_("No latency was measured")));
  if (data && profile->stack[example])
    g_ptr_array_add(lines,
                    g_strdup_printf(_("The last: %s, by %s"), data,
                                    fw_profile_leaf(profile, profile->stack[example])->name));
  return fw_printable_lines(lines);
}
