/* Memory samples, counted into the cells of a grid. It never changes, so any thread may read it. */
#pragma once

#include "analysis/memory/bands.h"

typedef enum {
  FW_HEAT_ADDRESSES,
  FW_HEAT_LEVELS,
  FW_HEAT_FUNCTIONS,
  FW_HEAT_OBJECTS,
  FW_HEAT_LATENCIES
} FwHeatKind;
typedef enum {
  FW_COLOUR_SAMPLES,
  FW_COLOUR_LATENCY,
  FW_COLOUR_LEVEL,
  FW_COLOUR_ACCESS,
  FW_COLOUR_THREAD
} FwHeatColour;

/* By their numbers, then NULL. */
extern const char *const fw_heat_kind_names[], *const fw_heat_colour_names[];

#define FW_HEAT_CLASSES 8

typedef struct {
  FwHeatKind kind;
  FwHeatColour colour;
  /* How much is out of sight on each side, as a part of the whole. Only addresses zoom vertically.
   */
  double left, right, top, bottom;
} FwHeatOptions;

/* A row or a column. */
typedef struct {
  double start, end;              /* from 0 to 1 */
  char *title, *clause;           /* NULL for a stretch of time or of addresses */
  const FwBand *band, *last_band; /* of addresses; several thin bands share a row */
  guint64 first, last;
} FwHeatLine;

typedef struct {
  guint32 samples, example;
} FwHeatCell;

typedef struct {
  guint64 sum, count;
} FwHeatLatency;

typedef struct {
  FwBands *bands;
  FwHeatOptions options;
  GArray *rows, *columns; /* FwHeatLine */
  gboolean has_time;      /* from column to column */
  double from_ns, to_ns;
  GPtrArray *classes; /* their titles, NULL for one that has no samples; empty unless it is coloured
                         by some */
  /* Row after row. */
  FwHeatCell *cells;
  FwHeatLatency *latencies; /* NULL if the session has none */
  guint32 *by_class;        /* FW_HEAT_CLASSES for each cell, or NULL */
} FwHeatmap;

/* Its cells suit an area of this many pixels. */
FwHeatmap *fw_heatmap_new(FwBands *bands, FwHeatOptions options, double width, double height);
void fw_heatmap_free(FwHeatmap *heatmap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwHeatmap, fw_heatmap_free)

/* A filter for the cells from @first to @last, which are opposite corners. */
char *fw_heatmap_clause(const FwHeatmap *heatmap, guint32 first, guint32 last);

/* Printable lines. */
char *fw_heatmap_explain(const FwHeatmap *heatmap, guint32 cell);
