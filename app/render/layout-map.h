/* The map at the top of a layout, which has a row of 64 bytes for each cache line. Private to the
 * painter of layouts. */
#pragma once

#include "analysis/memory/layout.h"
#include "render/paint.h"

/* It includes the legend. */
double fw_layout_map_height(const FwLayout *layout);
void fw_layout_map_paint(const FwLayout *layout, FwPen *pen, double top, double width);

/* Fills a box with the colour of a row's heat, or hatches it for a hole. */
void fw_layout_paint_swatch(FwPen *pen, const FwLayoutRow *row, const cairo_rectangle_t *box);
