/* The axes of a heatmap. An axis is a list of bins, which become the rows or the columns, and says
 * which bin each selected sample is in. One thread at a time may fill an axis. */
#pragma once

#include "analysis/memory/bands.h"

typedef struct {
  double start, end;    /* its place on the axis, from 0 to 1 */
  char *title, *clause; /* NULL for a stretch of time or of addresses */
  /* The rest is only for addresses. Several thin bands can share a bin. */
  const FwBand *band, *last_band;
  guint64 first, last;
} FwHeatBin;

/* The bin of a sample that zooming has left outside the axis. */
#define FW_NO_BIN G_MAXUINT16

typedef struct {
  GArray *bins;    /* FwHeatBin */
  guint16 *bin_of; /* for each selected sample, an index of @bins or FW_NO_BIN */
} FwHeatAxis;

/* An axis without bins, for one of the functions below to fill. */
FwHeatAxis fw_heat_axis_new(const FwSelection *selection);
void fw_heat_axis_clear(FwHeatAxis *axis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwHeatAxis, fw_heat_axis_clear)

/* @n_bins equal stretches of the time from @from_ns to @to_ns, since the start of the recording. */
void fw_heat_axis_of_time(FwHeatAxis *axis, const FwSelection *selection, double from_ns,
                          double to_ns, guint n_bins);

/* A bin for each FwAccessLevel that occurs. A simulation has so many of those that their titles
 * would not fit, so it gets a bin for each FwTier. */
void fw_heat_axis_of_levels(FwHeatAxis *axis, const FwSelection *selection);

/* For each kind of access, a bin for each range of latencies that occurs, the slowest first. */
void fw_heat_axis_of_latencies(FwHeatAxis *axis, const FwSelection *selection);

typedef enum { FW_RANK_FUNCTIONS, FW_RANK_OBJECTS, FW_RANK_THREADS } FwRanking;

/* Up to @most bins: one for each of the costliest functions, objects or threads, and a last one for
 * all others. In a simulation, functions and objects are also ranked by their misses. */
void fw_heat_axis_of_costliest(FwHeatAxis *axis, const FwSelection *selection, FwRanking ranking,
                               guint most);
