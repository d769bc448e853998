/* The legend of a chart of the heap. It has the bands in the order in which they are stacked, and
 * beside each what it held at one moment. Those figures are painted apart from the rest, so that
 * they can follow the pointer. */
#pragma once

#include "analysis/heap/moment.h"
#include "render/heap-layout.h"

/* It adds a box for each band, and its FwHeapItem to @items. */
void fw_heap_paint_legend(const FwHeapLayout *layout, FwPen *pen, GArray *items);

/* Without a @moment, they are those of the peak. */
void fw_heap_paint_figures(const FwHeapLayout *layout, FwPen *pen, FwMoment moment);

/* Strokes the pen's path as the line of the resident size. */
void fw_heap_stroke_resident(FwPen *pen);
