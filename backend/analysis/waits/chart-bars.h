/* A thread of a chart at one level of detail: what it did in the columns of pixels that are in
 * sight. The work depends on their number, and hardly on the number of slices. Any thread. */
#pragma once

#include "analysis/waits/chart.h"

/* Column N is the time from N × @ns_per_column on, and @n_columns are in sight from @first on. So a
 * column has the same time and the same contents wherever the user pans it to. */
typedef struct {
  guint64 first;
  double ns_per_column;
  guint n_columns;
} FwChartGrid;

/* Where @column begins. */
static inline guint64
fw_chart_grid_edge(const FwChartGrid *grid, guint64 column)
{
  return (guint64)((double)column * grid->ns_per_column);
}

#define FW_CROWDED_BAR_COLUMNS 4

/* Columns that are drawn alike. A bar is one column, or any number in which nothing changes, or
 * FW_CROWDED_BAR_COLUMNS that have too many slices to tell apart. */
typedef struct {
  guint64 from, to; /* columns */
  /* The parts of its time, from 0 to 1. The second is an estimate of the short waits that were not
   * kept. In a chart with waits, running is what both leave of the thread's life. */
  float measured[FW_N_STATES], estimated[FW_N_STATES];
  /* What stands for it: the slice at its middle, or else its first. NULL if it has none. */
  const FwSlice *slice;
} FwChartBar;

/* Sets @bars, an array of FwChartBar, to those that cover the columns in sight. The first and the
 * last may reach a few columns further. */
void fw_chart_bars(const FwChart *chart, const FwChartThread *thread, const FwChartGrid *grid,
                   GArray *bars);
