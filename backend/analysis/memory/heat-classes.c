/* A cell usually shows its costliest class. For the levels of simulated addresses, that would
 * mislead in two ways.
 *
 * Most accesses hit L1 even in a loop that waits for RAM, so nearly every cell would be L1. A cell
 * therefore shows the slowest level that has a notable share of the accesses.
 *
 * And a cell has only a few samples, of which misses are far more often sampled than hits. A rare
 * miss would be alone in its cell, and have all of it. So shares are taken over the cells around it
 * too, as far as they are of the same object. */
#include "analysis/memory/heat-classes.h"

/* How many rows and columns on each side of a cell count as around it. */
#define REACH 2

/* A miss that the program waits for is worse than any that a prefetcher hides. */
static const FwTier slowest_first[] = {
    FW_TIER_RAM,           FW_TIER_OTHER_CORE,    FW_TIER_L3, FW_TIER_L2, FW_TIER_RAM_PREFETCHED,
    FW_TIER_L3_PREFETCHED, FW_TIER_L2_PREFETCHED, FW_TIER_L1,
};

gboolean
fw_heatmap_shows_slowest_level(const FwHeatmap *heatmap)
{
  return heatmap->options.colour == FW_COLOUR_LEVEL && heatmap->options.kind == FW_HEAT_ADDRESSES &&
         fw_event_is_simulated(heatmap->bands->selection->event);
}

/* Adds to @costs, which has one for each tier, and returns the cost of all tiers. */
static guint64
add_up_around(const FwHeatmap *heatmap, guint32 cell, guint64 *costs)
{
  const FwBand *band = fw_heatmap_row_of(heatmap, cell)->band;
  int n_rows = (int)heatmap->rows->len;
  int n_columns = (int)heatmap->columns->len;
  int row = (int)cell / n_columns;
  int column = (int)cell % n_columns;
  guint64 total = 0;

  for (int y = MAX(row - REACH, 0); y <= MIN(row + REACH, n_rows - 1); y++) {
    if (g_array_index(heatmap->rows, FwHeatBin, y).band != band)
      continue;
    for (int x = MAX(column - REACH, 0); x <= MIN(column + REACH, n_columns - 1); x++) {
      guint32 other = y * n_columns + x;

      if (heatmap->cells[other].samples == 0)
        continue;
      total += heatmap->cells[other].cost;
      for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
        costs[tier] += fw_heatmap_class_cost(heatmap, other, tier);
    }
  }
  return total;
}

guint
fw_heatmap_shown_class(const FwHeatmap *heatmap, guint32 cell)
{
  guint64 costs[FW_N_TIERS] = {0};
  double notable;

  if (!fw_heatmap_shows_slowest_level(heatmap))
    return fw_heatmap_costliest_class(heatmap, cell);
  notable = (double)add_up_around(heatmap, cell, costs) * FW_NOTABLE_PERCENT / 100;
  for (guint i = 0; i < G_N_ELEMENTS(slowest_first); i++) {
    guint64 cost = costs[slowest_first[i]];

    if (cost > 0 && (double)cost >= notable)
      return slowest_first[i];
  }
  return fw_heatmap_costliest_class(heatmap, cell);
}
