/* Chooses the one class whose colour a heatmap's cell takes. Any thread. */
#pragma once

#include "analysis/memory/heatmap.h"

/* The share of the accesses that a simulated level needs to colour a cell. */
#define FW_NOTABLE_PERCENT 5

/* Whether cells show their slowest notable level, and not their costliest class. */
gboolean fw_heatmap_shows_slowest_level(const FwHeatmap *heatmap);

/* For a cell that has samples, in a heatmap that has classes. */
guint fw_heatmap_shown_class(const FwHeatmap *heatmap, guint32 cell);
