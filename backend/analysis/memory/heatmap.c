/* Binning.
 *
 * A heatmap is made anew for each step of zooming, from up to tens of millions of samples. The work
 * is therefore a few simple passes over them. One pass gives each sample its row, one its column,
 * and one its class if the colour needs that. Each writes a 16-bit number for each sample, so any
 * two axes combine without code of their own. A last pass adds each sample to the cell where its
 * row and its column meet. In that pass every core fills a grid of its own, and the grids are then
 * added together.
 *
 * Cells add up cost, because one sample may stand for far more accesses than another. Every visible
 * sample is in exactly one cell, so the cells of a heatmap that is not zoomed add up to the cost of
 * its selection. The time is linear in the samples and in the cells. */
#include "analysis/memory/heatmap.h"

#include "analysis/memory/address-axis.h"
#include "base/bulk.h"

#include <math.h>

/* In pixels. */
#define SMALLEST_CELL 3
#define LARGEST_CELL 12
#define LABELLED_ROW 22

/* The size of an address row is rounded up to a power of two, which leaves fewer rows than were
 * asked for. Asking for this many times more makes up for it on average. */
#define ROW_ROUNDING_ALLOWANCE 1.4

#define MAX_BINS 4000
#define MIN_RANKED_ROWS 2
#define MAX_RANKED_ROWS 64

G_STATIC_ASSERT(FW_HEAT_THREAD_CLASSES <= FW_HEAT_CLASSES);

const char *const fw_heat_kind_names[] = {
    [FW_HEAT_ADDRESSES] = "addresses", [FW_HEAT_LEVELS] = "levels",
    [FW_HEAT_FUNCTIONS] = "functions", [FW_HEAT_OBJECTS] = "objects",
    [FW_HEAT_LATENCIES] = "latencies", NULL,
};

const char *const fw_heat_colour_names[] = {
    [FW_COLOUR_COST] = "samples",  [FW_COLOUR_LATENCY] = "latency", [FW_COLOUR_LEVEL] = "level",
    [FW_COLOUR_ACCESS] = "access", [FW_COLOUR_THREAD] = "thread",   NULL,
};

/* The side of a cell in pixels. It aims at one sample for each cell, because emptier cells would
 * show the sampling and not the program. So this goes by the number of samples, and not by cost. */
static double
choose_cell_side(const FwHeatmap *heatmap, double width, double height)
{
  const FwBands *bands = heatmap->bands;
  /* Above 1, the samples are crowded into a part of the width. */
  double stretch = (heatmap->to_ns - heatmap->from_ns) / (double)(bands->to_ns - bands->from_ns);
  double side = round(sqrt(width * height / (bands->selection->n_samples * stretch + 1)));

  return CLAMP(side, SMALLEST_CELL, LARGEST_CELL);
}

static void
find_rows(const FwHeatmap *heatmap, double height, double cell_side, FwHeatAxis *rows)
{
  const FwSelection *selection = heatmap->bands->selection;
  const FwHeatOptions *options = &heatmap->options;
  guint n_address_rows = (guint)CLAMP(ROW_ROUNDING_ALLOWANCE * height / cell_side, 1, MAX_BINS);
  guint n_ranked_rows = (guint)CLAMP(height / LABELLED_ROW, MIN_RANKED_ROWS, MAX_RANKED_ROWS);

  switch (options->kind) {
  case FW_HEAT_ADDRESSES:
    fw_heat_axis_of_addresses(rows, heatmap->bands, options->top, 1 - options->bottom,
                              n_address_rows);
    break;
  case FW_HEAT_LEVELS:
    fw_heat_axis_of_levels(rows, selection);
    break;
  case FW_HEAT_FUNCTIONS:
    fw_heat_axis_of_costliest(rows, selection, FW_RANK_FUNCTIONS, n_ranked_rows);
    break;
  case FW_HEAT_OBJECTS:
    fw_heat_axis_of_costliest(rows, selection, FW_RANK_OBJECTS, n_ranked_rows);
    break;
  case FW_HEAT_LATENCIES:
    fw_heat_axis_of_latencies(rows, selection);
    break;
  }
}

static void
find_columns(const FwHeatmap *heatmap, double width, double cell_side, FwHeatAxis *columns)
{
  const FwSelection *selection = heatmap->bands->selection;
  guint n_times = (guint)CLAMP(width / cell_side, 1, MAX_BINS);

  if (heatmap->has_time)
    fw_heat_axis_of_time(columns, selection, heatmap->from_ns, heatmap->to_ns, n_times);
  else
    fw_heat_axis_of_levels(columns, selection);
}

static guint16 *
classify_by_thread(const FwSelection *selection, GPtrArray *titles)
{
  g_auto(FwHeatAxis) threads = fw_heat_axis_new(selection);

  fw_heat_axis_of_costliest(&threads, selection, FW_RANK_THREADS, FW_HEAT_THREAD_CLASSES);
  for (guint i = 0; i < threads.bins->len; i++)
    g_ptr_array_add(titles, g_strdup(g_array_index(threads.bins, FwHeatBin, i).title));
  return g_steal_pointer(&threads.bin_of);
}

/* A class is an FwTier for FW_COLOUR_LEVEL, and an FwAccessClass for FW_COLOUR_ACCESS. */
static guint16 *
classify_by_data_source(const FwSelection *selection, FwHeatColour colour, GPtrArray *titles)
{
  guint16 *class_of = fw_bulk_new(guint16, selection->n_samples);
  gboolean by_level = colour == FW_COLOUR_LEVEL;
  gboolean occurs[FW_HEAT_CLASSES] = {0};

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];

    if (by_level)
      class_of[i] = fw_profile_tier(selection->profile, sample);
    else
      class_of[i] = fw_access_class(fw_profile_data_src(selection->profile, sample));
    occurs[class_of[i]] = TRUE;
  }
  for (guint i = 0; i < FW_HEAT_CLASSES; i++) {
    const char *title = NULL;

    if (occurs[i])
      title = by_level ? fw_tier_title(i) : fw_access_title(i);
    g_ptr_array_add(titles, g_strdup(title));
  }
  return class_of;
}

/* Fills in the heatmap's classes. Returns the class of each selected sample, or NULL if the colour
 * has no classes. */
static guint16 *
classify(FwHeatmap *heatmap)
{
  const FwSelection *selection = heatmap->bands->selection;

  switch (heatmap->options.colour) {
  case FW_COLOUR_LEVEL:
  case FW_COLOUR_ACCESS:
    return classify_by_data_source(selection, heatmap->options.colour, heatmap->classes);
  case FW_COLOUR_THREAD:
    return classify_by_thread(selection, heatmap->classes);
  default:
    return NULL;
  }
}

/* The sums of one part of the samples. The members are as in FwHeatmap. */
typedef struct {
  FwHeatCell *cells;
  FwLatencySum *latencies;
  guint64 *class_costs;
} Grid;

typedef struct {
  const FwSelection *selection;
  const guint16 *row_of, *column_of, *class_of;
  gsize n_columns, n_cells;
  Grid *grids; /* for each part */
} CellPass;

static Grid
new_grid(const CellPass *pass)
{
  /* The spare cell keeps the arrays of an empty heatmap from being NULL. */
  gsize n_cells = pass->n_cells + 1;
  Grid grid = {.cells = g_new0(FwHeatCell, n_cells)};

  if (FW_HAS(pass->selection->profile->fields, FW_FIELD_WEIGHT))
    grid.latencies = g_new0(FwLatencySum, n_cells);
  if (pass->class_of)
    grid.class_costs = g_new0(guint64, n_cells * FW_HEAT_CLASSES);
  return grid;
}

static void
clear_grid(Grid *grid)
{
  g_free(grid->cells);
  g_free(grid->latencies);
  g_free(grid->class_costs);
}

static void
fill_grid(gpointer data, guint part, gsize from, gsize to)
{
  /* These are copies, so that the compiler need not read them again after each store. */
  const CellPass pass = *(CellPass *)data;
  const FwSelection selection = *pass.selection;
  const Grid grid = new_grid(&pass);

  for (gsize i = from; fw_goes_on(i, to); i++) {
    guint32 sample = selection.samples[i];
    gsize cell = pass.row_of[i] * pass.n_columns + pass.column_of[i];
    guint64 cost, period, latency;

    if (pass.row_of[i] == FW_NO_BIN || pass.column_of[i] == FW_NO_BIN)
      continue;
    cost = fw_selection_cost(&selection, sample);
    period = fw_profile_cost(selection.profile, sample);
    latency = fw_profile_latency(selection.profile, sample);

    grid.cells[cell].cost += cost;
    grid.cells[cell].samples++;
    grid.cells[cell].last_sample = sample;
    if (grid.latencies)
      fw_latency_sum_add(&grid.latencies[cell], latency, period);
    if (grid.class_costs)
      grid.class_costs[cell * FW_HEAT_CLASSES + pass.class_of[i]] += cost;
  }
  pass.grids[part] = grid;
}

/* @later is of samples that follow those of @sum. */
static void
add_grid(Grid *sum, const Grid *later, gsize n_cells)
{
  for (gsize cell = 0; cell < n_cells; cell++) {
    if (later->cells[cell].samples == 0)
      continue;
    sum->cells[cell].cost += later->cells[cell].cost;
    sum->cells[cell].samples += later->cells[cell].samples;
    sum->cells[cell].last_sample = later->cells[cell].last_sample;
    if (sum->latencies) {
      sum->latencies[cell].cycles += later->latencies[cell].cycles;
      sum->latencies[cell].periods += later->latencies[cell].periods;
      sum->latencies[cell].samples += later->latencies[cell].samples;
    }
    if (sum->class_costs)
      for (gsize i = cell * FW_HEAT_CLASSES; i < (cell + 1) * FW_HEAT_CLASSES; i++)
        sum->class_costs[i] += later->class_costs[i];
  }
}

static void
fill_cells(FwHeatmap *heatmap, const guint16 *row_of, const guint16 *column_of,
           const guint16 *class_of)
{
  const FwSelection *selection = heatmap->bands->selection;
  guint n_parts = fw_bulk_parts(selection->n_samples);
  Grid grids[FW_MAX_PARTS] = {0};
  CellPass pass = {
      .selection = selection,
      .row_of = row_of,
      .column_of = column_of,
      .class_of = class_of,
      .n_columns = heatmap->columns->len,
      .n_cells = fw_heatmap_n_cells(heatmap),
      .grids = grids,
  };

  fw_bulk_run(selection->n_samples, n_parts, fill_grid, &pass);
  for (guint part = 1; part < n_parts; part++) {
    add_grid(&grids[0], &grids[part], pass.n_cells);
    clear_grid(&grids[part]);
  }
  heatmap->cells = grids[0].cells;
  heatmap->latencies = grids[0].latencies;
  heatmap->class_costs = grids[0].class_costs;
}

FwHeatmap *
fw_heatmap_new(FwBands *bands, FwHeatOptions options, double width, double height)
{
  gboolean is_time_given = options.to_ns > options.from_ns;
  g_auto(FwHeatAxis) rows = fw_heat_axis_new(bands->selection);
  g_auto(FwHeatAxis) columns = fw_heat_axis_new(bands->selection);
  g_autofree guint16 *class_of = NULL;
  FwHeatmap *heatmap = g_new(FwHeatmap, 1);
  double cell_side;

  *heatmap = (FwHeatmap){
      .bands = fw_bands_ref(bands),
      .options = options,
      .rows = g_array_ref(rows.bins),
      .columns = g_array_ref(columns.bins),
      .has_time = options.kind != FW_HEAT_FUNCTIONS && options.kind != FW_HEAT_OBJECTS,
      .from_ns = is_time_given ? options.from_ns : (double)bands->from_ns,
      .to_ns = is_time_given ? options.to_ns : (double)bands->to_ns,
      .classes = g_ptr_array_new_with_free_func(g_free),
  };
  cell_side = choose_cell_side(heatmap, width, height);
  find_rows(heatmap, height, cell_side, &rows);
  find_columns(heatmap, width, cell_side, &columns);
  class_of = classify(heatmap);
  fill_cells(heatmap, rows.bin_of, columns.bin_of, class_of);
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
  g_free(heatmap->class_costs);
  g_free(heatmap);
}

guint
fw_heatmap_costliest_class(const FwHeatmap *heatmap, guint32 cell)
{
  guint best = 0;

  for (guint i = 1; i < FW_HEAT_CLASSES; i++)
    if (fw_heatmap_class_cost(heatmap, cell, i) > fw_heatmap_class_cost(heatmap, cell, best))
      best = i;
  return best;
}

void
fw_heatmap_widen_to_bands(const FwHeatmap *heatmap, guint *first, guint *last)
{
  const FwHeatBin *rows = &g_array_index(heatmap->rows, FwHeatBin, 0);

  if (heatmap->options.kind != FW_HEAT_ADDRESSES)
    return;
  while (*first > 0 && rows[*first - 1].band == rows[*first].band)
    *first -= 1;
  while (*last + 1 < heatmap->rows->len && rows[*last + 1].band == rows[*last].band)
    *last += 1;
}
