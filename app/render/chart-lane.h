/* Paints the time of one lane of a chart, without any text. For chart.c. */
#pragma once

#include "base/int-map.h"
#include "render/chart-layout.h"
#include "render/raster.h"

typedef struct {
  const FwChartLayout *layout;
  FwPen *pen;
  GArray *items; /* FwChartItem */
  int least_box_width;

  FwRaster raster; /* its left edge is that of the first column */
  FwChartGrid grid;
  GArray *bars; /* FwChartBar, of the lane that is being painted */

  guint32 measured_colours[FW_N_STATES], estimated_colours[FW_N_STATES];
  FwIntMap call_colours;
} FwChartPainter;

/* Gives @item a box, unless that would be too narrow. */
void fw_chart_add_box(FwChartPainter *painter, const FwChartItem *item, int x, int y, int width,
                      int height);

void fw_chart_paint_lane(FwChartPainter *painter, guint thread, int top);
