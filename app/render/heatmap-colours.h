/* The colours of a heatmap's cells. Costs and latencies lie on a logarithmic ramp, and each class
 * has a colour of its own. Any thread. */
#pragma once

#include "analysis/memory/heatmap.h"
#include "render/paint.h"

/* The range of the values that the ramp shows. Both ends are 0 if no cell has a value. */
typedef struct {
  double least, greatest;
  gboolean is_clipped; /* a few cells are below @least */
  /* The cells without an address are grey, on a scale of their own. On the ramp, they would often
   * leave only its faint end to all the others. */
  double greatest_without_address;
} FwHeatScale;

FwHeatScale fw_heat_scale_find(const FwHeatmap *heatmap);

/* For a cell that has samples. */
FwColour fw_heat_cell_colour(const FwHeatmap *heatmap, const FwHeatScale *scale, const FwPen *pen,
                             guint32 cell);

/* @part goes from 0 for the least value to 1 for the greatest. */
FwColour fw_heat_ramp_colour(const FwPen *pen, double part);

/* The place on the ramp of cells that all have the same value. */
#define FW_UNIFORM_RAMP_PART 0.6

FwColour fw_heat_class_colour(const FwHeatmap *heatmap, const FwPen *pen, guint class_index);
FwColour fw_heat_unknown_colour(void);
FwColour fw_tier_colour(FwTier tier);
