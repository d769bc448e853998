/* Paints a chart: a lane for each thread, with time across it. */
#pragma once

#include "render/chart-layout.h"
#include "render/paint.h"

/* Paints the lanes that are in sight. Returns an array of FwChartItem, into which the items of the
 * pen's boxes are indexes. What is narrower than @least_box_width gets no box. */
GArray *fw_chart_paint(const FwChartLayout *layout, FwPen *pen, double width, double height,
                       int least_box_width);

/* Paints over the lanes: it outlines the layout's mark, and draws an arrow for each wakeup. */
void fw_chart_paint_mark(const FwChartLayout *layout, FwPen *pen, double width);

/* The states that the chart has. */
void fw_chart_paint_legend(const FwChart *chart, FwPen *pen, double x, double middle);
