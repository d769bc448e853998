/* Paints a heatmap with its axes and its legend. The items of its boxes are cells. */
#pragma once

#include "analysis/memory/heatmap.h"
#include "render/heatmap-colours.h"
#include "render/paint.h"

/* Where the cells go, in a view of this size. */
cairo_rectangle_t fw_heatmap_area(double width, double height);

void fw_heatmap_paint(const FwHeatmap *heatmap, FwPen *pen, double width, double height);

/* The cell that is nearest to a point of that view. The heatmap must have cells. */
guint32 fw_heatmap_cell_at(const FwHeatmap *heatmap, const cairo_rectangle_t *area, double x,
                           double y);

/* Where a cell is in that view. */
FwBox fw_heatmap_box(const FwHeatmap *heatmap, const cairo_rectangle_t *area, guint32 cell);

FwPicture *fw_heatmap_picture(FwSelection *selection, FwHeatOptions options);
