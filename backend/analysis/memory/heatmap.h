/* Memory samples, added up in the cells of a grid. It never changes, so any thread may read it. */
#pragma once

#include "analysis/memory/heat-axes.h"
#include "analysis/memory/tally.h"

/* What the rows are. The columns are time, except for functions and objects, where they are levels.
 */
typedef enum {
  FW_HEAT_ADDRESSES,
  FW_HEAT_LEVELS,
  FW_HEAT_FUNCTIONS,
  FW_HEAT_OBJECTS,
  FW_HEAT_LATENCIES
} FwHeatKind;

typedef enum {
  FW_COLOUR_COST,    /* by the cost of a cell's samples */
  FW_COLOUR_LATENCY, /* by their mean latency */
  /* These three sort samples into classes, and a cell shows one of its classes. */
  FW_COLOUR_LEVEL,
  FW_COLOUR_ACCESS,
  FW_COLOUR_THREAD
} FwHeatColour;

/* The command line's names for them, in the same order, and then NULL. */
extern const char *const fw_heat_kind_names[];
extern const char *const fw_heat_colour_names[];

/* No colour has more classes than there are tiers. Of the threads' classes, the last holds all
 * threads that have none of their own. */
#define FW_HEAT_CLASSES FW_N_TIERS
#define FW_HEAT_THREAD_CLASSES 8

typedef struct {
  FwHeatKind kind;
  FwHeatColour colour;
  /* The time to show, since the start of the recording. If both are 0, it is the samples' time. */
  double from_ns, to_ns;
  /* How much of the addresses zooming hides at each end, as a part of the whole. */
  double top, bottom;
} FwHeatOptions;

typedef struct {
  guint64 cost;
  guint32 samples;
  guint32 last_sample;
} FwHeatCell;

typedef struct {
  FwBands *bands;
  FwHeatOptions options;
  GArray *rows, *columns; /* FwHeatBin */
  gboolean has_time;      /* whether the columns are stretches of time */
  double from_ns, to_ns;  /* the visible time, since the start of the recording */
  /* The title of each class, or NULL for one without samples. Empty if the colour has no classes.
   */
  GPtrArray *classes;

  /* Cells are numbered row after row. */
  FwHeatCell *cells;
  FwLatencySum *latencies; /* for each cell; NULL if the session has no latencies */
  guint64 *class_costs;    /* FW_HEAT_CLASSES for each cell; NULL if the colour has no classes */
} FwHeatmap;

/* Its cells suit an area of this many pixels. */
FwHeatmap *fw_heatmap_new(FwBands *bands, FwHeatOptions options, double width, double height);
void fw_heatmap_free(FwHeatmap *heatmap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwHeatmap, fw_heatmap_free)

static inline guint32
fw_heatmap_n_cells(const FwHeatmap *heatmap)
{
  return heatmap->rows->len * heatmap->columns->len;
}

static inline const FwHeatBin *
fw_heatmap_row_of(const FwHeatmap *heatmap, guint32 cell)
{
  return &g_array_index(heatmap->rows, FwHeatBin, cell / heatmap->columns->len);
}

static inline const FwHeatBin *
fw_heatmap_column_of(const FwHeatmap *heatmap, guint32 cell)
{
  return &g_array_index(heatmap->columns, FwHeatBin, cell % heatmap->columns->len);
}

/* Where the levels are an axis, colouring by them would leave nothing to show a cell's cost. So the
 * cells are bars. Each level has a scale of its own, on which even a rare one can be read. */
static inline gboolean
fw_heatmap_has_bars(const FwHeatmap *heatmap)
{
  FwHeatKind kind = heatmap->options.kind;

  return heatmap->options.colour == FW_COLOUR_LEVEL && kind != FW_HEAT_ADDRESSES &&
         kind != FW_HEAT_LATENCIES;
}

/* The next two are only for a heatmap that has classes. */
static inline guint64
fw_heatmap_class_cost(const FwHeatmap *heatmap, guint32 cell, guint class_index)
{
  return heatmap->class_costs[(gsize)cell * FW_HEAT_CLASSES + class_index];
}

guint fw_heatmap_costliest_class(const FwHeatmap *heatmap, guint32 cell);

/* Widens the rows from @first to @last, until they have all rows of the address bands at their two
 * ends. */
void fw_heatmap_widen_to_bands(const FwHeatmap *heatmap, guint *first, guint *last);
