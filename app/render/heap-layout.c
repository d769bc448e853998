#include "render/heap-layout.h"

#include <math.h>

/* In pixels. */
#define LEAST_ROW_HEIGHT 15
#define MOST_ROW_HEIGHT 20

#define OTHER_SHADE 0.28

FwHeapLayout
fw_heap_lay_out(FwHeapChart chart, double width, double height)
{
  const FwLiveBytes *live = chart.live;
  double room = fmax(height - FW_HEAP_HEADING_HEIGHT, 0);
  int n_resident_rows = live->resident->len > 0 ? 1 : 0;
  int n_rows = MAX((int)(room / LEAST_ROW_HEIGHT) - n_resident_rows, 2);
  gboolean all_fit = (int)live->n_bands + (live->n_other_sites > 0 ? 1 : 0) <= n_rows;
  FwHeapLayout layout = {
      .chart = chart,
      .profile = live->sites->selection->profile,
      .scale = fw_time_scale_new(chart.from_ns, chart.to_ns, width),
      .height = height,
      .n_named = all_fit ? live->n_bands : (guint)n_rows - 1,
  };

  layout.n_others = live->n_other_sites + live->n_bands - layout.n_named;
  if (layout.n_others > 0)
    layout.bands[layout.n_bands++] = FW_OTHER_BAND;
  for (guint i = 0; i < live->n_bands; i++) {
    if (live->stacking[i] < layout.n_named)
      layout.bands[layout.n_bands++] = live->stacking[i];
  }
  layout.row_height = floor(room / MAX(layout.n_bands + n_resident_rows, 1));
  layout.row_height = CLAMP(layout.row_height, LEAST_ROW_HEIGHT, MOST_ROW_HEIGHT);
  return layout;
}

FwHeldBytes
fw_heap_layout_merge(const FwHeapLayout *layout, FwHeldBytes held)
{
  for (guint band = layout->n_named; band < FW_OTHER_BAND; band++) {
    held.bytes[FW_OTHER_BAND] += held.bytes[band];
    held.bytes[band] = 0;
  }
  return held;
}

guint64
fw_heap_layout_time(const FwHeapLayout *layout, double x)
{
  double since_start = ceil(fw_time_scale_ns(&layout->scale, x));

  return layout->profile->start_ns + (guint64)CLAMP(since_start, 0, (double)G_MAXINT64);
}

double
fw_heap_layout_x(const FwHeapLayout *layout, guint64 time_ns)
{
  return fw_time_scale_x(&layout->scale, (double)(gint64)(time_ns - layout->profile->start_ns));
}

FwHeldBytes
fw_heap_layout_highest(const FwHeapLayout *layout, double x, double width)
{
  const FwLiveBytes *live = layout->chart.live;
  guint64 end_ns = fw_heap_layout_time(layout, x + width);
  FwHeldBytes held = fw_live_bytes_highest(live, fw_heap_layout_time(layout, x), end_ns);

  if (held.time_ns != live->sites->peak.time_ns)
    held.time_ns = fw_live_bytes_round_time(live, held.time_ns, end_ns);
  return fw_heap_layout_merge(layout, held);
}

const FwHeapSite *
fw_heap_layout_site(const FwHeapLayout *layout, guint band)
{
  return band < layout->n_named ? layout->chart.live->bands[band] : NULL;
}

FwColour
fw_heap_band_colour(const FwPen *pen, guint band)
{
  if (band == FW_OTHER_BAND)
    return fw_colour_mix(pen->paper, pen->ink, OTHER_SHADE);
  return fw_colour_series(band);
}

void
fw_heap_add_box(FwPen *pen, GArray *items, cairo_rectangle_t area, const FwHeapItem *item)
{
  fw_pen_box(pen, area.x, area.y, area.width, area.height, items->len);
  g_array_append_vals(items, item, 1);
}
