/* A heatmap that can be zoomed and panned. Dragging or clicking adds its cells to the filter.
 *
 * It emits "explained" with the text for the cell that the keyboard has moved to. */
#pragma once

#include "analysis/memory/heatmap.h"
#include "ui/document/document.h"

#define FW_TYPE_HEATMAP_AREA (fw_heatmap_area_get_type())
G_DECLARE_FINAL_TYPE(FwHeatmapArea, fw_heatmap_area, FW, HEATMAP_AREA, AdwBin)

/* Call it once, before the others. The heatmap shows the time of the document's axis. */
void fw_heatmap_area_set_document(FwHeatmapArea *self, FwDocument *document);

/* Shows new samples, and zooms out to all of their addresses. */
void fw_heatmap_area_take_bands(FwHeatmapArea *self, FwBands *bands);
void fw_heatmap_area_choose(FwHeatmapArea *self, FwHeatKind kind, FwHeatColour colour);
FwHeatOptions fw_heatmap_area_get_options(FwHeatmapArea *self);

/* Shows @factor times as much, around the keyboard's cell. That cell starts in the middle. */
void fw_heatmap_area_zoom(FwHeatmapArea *self, double factor);
