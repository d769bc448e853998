/* Paints the live bytes of the heap over time, in bands by site, with the resident size. Each pixel
 * shows the highest moment of its time. */
#pragma once

#include "render/heap-legend.h"

/* The boxes of the plot are this many pixels wide, so that a spike of one pixel is easy to hit. */
#define FW_HEAP_BOX_WIDTH 5

/* Paints all but the legend's figures and the mark. The boxes' items are places in the result,
 * which is an array of FwHeapItem. */
GArray *fw_heap_paint(const FwHeapLayout *layout, FwPen *pen);

/* A line across the plot at a time on the perf clock. */
void fw_heap_paint_mark(const FwHeapLayout *layout, FwPen *pen, FwColour colour, guint64 time_ns);

/* Printable lines. */
char *fw_heap_explain(const FwLiveBytes *live, const FwHeapItem *item);
