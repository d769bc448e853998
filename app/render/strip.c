#include "render/strip.h"

#include <math.h>

static double
lane_height(const FwActivity *activity)
{
  return activity->n_lanes <= 2 ? 24 : 16;
}

double
fw_strip_height(const FwActivity *activity)
{
  return activity->n_lanes * lane_height(activity);
}

double
fw_strip_left(double width)
{
  return round(CLAMP(width * 0.16, 90, 170));
}

static double
mean(const guint32 *bins, guint bar, guint n_bars)
{
  guint from = bar * FW_ACTIVITY_BINS / n_bars, to = (bar + 1) * FW_ACTIVITY_BINS / n_bars;
  double sum = 0;

  for (guint bin = from; bin < to; bin++)
    sum += bins[bin];
  return sum / (to - from);
}

static void
paint_bars(FwPen *pen, const guint32 *bins, guint n_bars, double peak,
           const cairo_rectangle_t *area)
{
  for (guint bar = 0; bar < n_bars; bar++) {
    double level = mean(bins, bar, n_bars),
           height = CLAMP(round(level / peak * area->height), 2, area->height);
    double left = round(area->x + area->width * bar / n_bars),
           right = round(area->x + area->width * (bar + 1) / n_bars);

    if (level > 0)
      cairo_rectangle(pen->cr, left, area->y + area->height - height, MAX(right - left, 1), height);
  }
  cairo_fill(pen->cr);
}

void
fw_strip_paint(const FwActivity *activity, FwPen *pen, double width)
{
  double left = fw_strip_left(width), height = lane_height(activity), peak = 1e-9;
  guint64 samples = activity->selection->event->counts.kept;
  guint n_bars = FW_ACTIVITY_BINS;

  /* Bars with only a sample or two would show the sampling, and not the thread. */
  while (n_bars > 128 && (n_bars * 2 > width - left || n_bars * 8ULL * activity->n_lanes > samples))
    n_bars /= 2;
  for (guint i = 0; i < activity->n_lanes; i++)
    for (guint bar = 0; bar < n_bars && activity->lanes[i].task; bar++)
      peak = MAX(peak, mean(activity->lanes[i].all, bar, n_bars));
  for (guint i = 0; i < activity->n_lanes; i++) {
    const FwLane *lane = &activity->lanes[i];
    cairo_rectangle_t area = {left, i * height + 1, width - left, height - 2};
    g_autofree char *name = fw_lane_title(lane);

    fw_pen_text(pen, pen->faint_ink, name, 0, area.y + area.height / 2, left - 8, 0);
    fw_pen_box(pen, 0, area.y, left - 4, area.height, i);
    fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, 0.05), area.x, area.y, area.width,
                area.height);
    fw_pen_colour(pen, fw_colour_mix(pen->paper, pen->ink, pen->is_high_contrast ? 0.5 : 0.22));
    paint_bars(pen, lane->all, n_bars, peak, &area);
    fw_pen_colour(pen, fw_colour_hex(0x3584e4));
    paint_bars(pen, lane->selected, n_bars, peak, &area);
  }
}
