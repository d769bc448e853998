/* Paints the legend below a heatmap: what its colours mean, or why it lacks what they would show.
 */
#pragma once

#include "render/heatmap-colours.h"

/* It starts at @left if it fits between there and @width. Otherwise it starts at 0, and may take
 * two lines around the height @middle. */
void fw_heatmap_paint_legend(const FwHeatmap *heatmap, const FwHeatScale *scale, FwPen *pen,
                             double left, double width, double middle);
