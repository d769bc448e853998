#include "render/heatmap-colours.h"

#include "analysis/memory/heat-classes.h"

#include <math.h>

#define RAMP_STOPS 5

/* The ramp ignores unusually cheap cells, if at most one cell in this many is such. */
#define CELLS_PER_OUTLIER 20

/* How much ink is mixed into the paper, for the cells without an address. */
#define FAINTEST_NO_ADDRESS 0.12
#define DARKEST_NO_ADDRESS 0.62

/* How much paper is mixed in. */
#define DARK_PREFETCHED_DIMMING 0.4

FwColour
fw_tier_colour(FwTier tier)
{
  /* Most are Okabe and Ito's colours, cool for near levels and warm for far ones. A prefetched miss
   * costs little, so it has a washed-out shade of its level's colour. */
  static const guint32 colours[FW_N_TIERS] = {
      [FW_TIER_L1] = 0x56b4e9,
      [FW_TIER_LFB] = 0x0072b2,
      [FW_TIER_L2_PREFETCHED] = 0x9ccfbf,
      [FW_TIER_L2] = 0x009e73,
      [FW_TIER_L3_PREFETCHED] = 0xd3d0a0,
      [FW_TIER_L3] = 0xf0e442,
      [FW_TIER_OTHER_CORE] = 0x9141ac,
      [FW_TIER_RAM_PREFETCHED] = 0xe3b596,
      [FW_TIER_RAM] = 0xd55e00,
      [FW_TIER_REMOTE] = 0xcc79a7,
      [FW_TIER_OTHER] = 0xe69f00,
      [FW_TIER_UNKNOWN] = 0x9a9996,
  };

  return fw_colour_hex(colours[tier]);
}

FwColour
fw_heat_unknown_colour(void)
{
  return fw_tier_colour(FW_TIER_UNKNOWN);
}

/* The lightness moves steadily away from the paper's, so the ramp can be read without seeing hues.
 */
FwColour
fw_heat_ramp_colour(const FwPen *pen, double part)
{
  static const guint32 light[RAMP_STOPS] = {0xfdd58e, 0xf98e52, 0xd0416f, 0x782281, 0x1d1147};
  static const guint32 dark[RAMP_STOPS] = {0x552a80, 0xa3307e, 0xe95462, 0xfea06e, 0xfcf4b6};
  const guint32 *stops = pen->is_dark ? dark : light;
  double at = CLAMP(part, 0, 1) * (RAMP_STOPS - 1);
  int stop = MIN((int)at, RAMP_STOPS - 2);

  return fw_colour_mix(fw_colour_hex(stops[stop]), fw_colour_hex(stops[stop + 1]), at - stop);
}

/* On dark paper, a washed-out colour would be the brightest of all. */
static FwColour
tier_colour_on_paper(const FwPen *pen, FwTier tier)
{
  gboolean is_prefetched = tier != fw_tier_plain(tier) && tier != FW_TIER_OTHER_CORE;

  if (pen->is_dark && is_prefetched)
    return fw_colour_mix(fw_tier_colour(tier), pen->paper, DARK_PREFETCHED_DIMMING);
  return fw_tier_colour(tier);
}

FwColour
fw_heat_class_colour(const FwHeatmap *heatmap, const FwPen *pen, guint class_index)
{
  switch (heatmap->options.colour) {
  case FW_COLOUR_LEVEL:
    return tier_colour_on_paper(pen, class_index);
  case FW_COLOUR_ACCESS:
    return class_index == FW_OTHER_ACCESS ? fw_heat_unknown_colour()
                                          : fw_colour_series(class_index);
  default:
    /* The last class holds all other threads. */
    return class_index == FW_HEAT_THREAD_CLASSES - 1 ? fw_heat_unknown_colour()
                                                     : fw_colour_series(class_index);
  }
}

/* What the ramp shows for a cell, or 0 if it has no value. */
static double
value_of(const FwHeatmap *heatmap, guint32 cell)
{
  if (heatmap->options.colour != FW_COLOUR_LATENCY)
    return (double)heatmap->cells[cell].cost;
  return heatmap->latencies ? fw_latency_sum_mean(&heatmap->latencies[cell]) : 0;
}

static gboolean
is_on_grey_scale(const FwHeatmap *heatmap, guint32 cell)
{
  const FwBand *band = fw_heatmap_row_of(heatmap, cell)->band;

  return heatmap->options.colour == FW_COLOUR_COST && band && !band->has_address;
}

/* When the kernel samples at a rate, it starts with tiny periods and then raises them. The few
 * cells that have only such samples would stretch the scale over several more powers of ten, and
 * leave all others the same colour. If cheap cells are common, they are a part of the picture and
 * stay. */
static void
clip_cheap_outliers(const FwHeatmap *heatmap, FwHeatScale *scale)
{
  const FwSelection *selection = heatmap->bands->selection;
  double half_a_sample = (double)selection->cost / MAX(selection->n_samples, 1) / 2;
  double least_usual = scale->greatest;
  guint n_cells = 0, n_cheap = 0;

  if (scale->least >= half_a_sample)
    return;
  for (guint32 cell = 0; cell < fw_heatmap_n_cells(heatmap); cell++) {
    double value = value_of(heatmap, cell);

    if (value == 0 || is_on_grey_scale(heatmap, cell))
      continue;
    n_cells++;
    if (value < half_a_sample)
      n_cheap++;
    else
      least_usual = MIN(least_usual, value);
  }
  if (n_cheap > 0 && n_cheap <= n_cells / CELLS_PER_OUTLIER) {
    scale->least = least_usual;
    scale->is_clipped = TRUE;
  }
}

FwHeatScale
fw_heat_scale_find(const FwHeatmap *heatmap)
{
  FwHeatScale scale = {.least = G_MAXDOUBLE};

  for (guint32 cell = 0; cell < fw_heatmap_n_cells(heatmap); cell++) {
    double value = value_of(heatmap, cell);

    if (value == 0)
      continue;
    if (is_on_grey_scale(heatmap, cell)) {
      scale.greatest_without_address = MAX(scale.greatest_without_address, value);
    } else {
      scale.least = MIN(scale.least, value);
      scale.greatest = MAX(scale.greatest, value);
    }
  }
  scale.least = MIN(scale.least, scale.greatest);
  /* A simulation's cheap cells are its rare misses, which it is there to show. */
  if (heatmap->options.colour == FW_COLOUR_COST &&
      !fw_event_is_simulated(heatmap->bands->selection->event))
    clip_cheap_outliers(heatmap, &scale);
  return scale;
}

FwColour
fw_heat_cell_colour(const FwHeatmap *heatmap, const FwHeatScale *scale, const FwPen *pen,
                    guint32 cell)
{
  double value = value_of(heatmap, cell);

  if (value == 0)
    return fw_heat_unknown_colour();
  if (heatmap->class_costs)
    return fw_heat_class_colour(heatmap, pen, fw_heatmap_shown_class(heatmap, cell));
  if (is_on_grey_scale(heatmap, cell)) {
    double part = value / scale->greatest_without_address;

    return fw_colour_mix(pen->paper, pen->ink,
                         FAINTEST_NO_ADDRESS + (DARKEST_NO_ADDRESS - FAINTEST_NO_ADDRESS) * part);
  }
  if (value < scale->least)
    return fw_heat_ramp_colour(pen, 0);
  if (scale->greatest == scale->least)
    return fw_heat_ramp_colour(pen, FW_UNIFORM_RAMP_PART);
  return fw_heat_ramp_colour(pen, log(value / scale->least) / log(scale->greatest / scale->least));
}
