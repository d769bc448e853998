#include "render/strip.h"

#include "render/time-scale.h"

#include <math.h>

/* These are in pixels. */
#define LANE_HEIGHT 16
#define TALL_LANE_HEIGHT 24
#define LANE_MARGIN 1 /* above and below */
#define NAME_MARGIN 8
#define MIN_BAR_WIDTH 2
#define MIN_BAR_HEIGHT 2

#define MAX_TALL_LANES 2
#define MIN_BARS 128
/* Bars with only a sample or two would show the sampling, and not the thread. */
#define MIN_SAMPLES_IN_BAR 8

/* How much ink is in the grey of a lane, and in that of the bars that are not selected. */
#define LANE_INK 0.05
#define BAR_INK 0.22
#define HIGH_CONTRAST_BAR_INK 0.5
#define SELECTED_BLUE 0x3584e4

/* All lanes have the same scale, so that they can be compared. */
typedef struct {
  guint n_bars;
  double peak; /* the level of a bar of full height */
} Scale;

static double
lane_height(const FwActivity *activity)
{
  return activity->n_lanes <= MAX_TALL_LANES ? TALL_LANE_HEIGHT : LANE_HEIGHT;
}

double
fw_strip_height(const FwActivity *activity)
{
  return activity->n_lanes * lane_height(activity);
}

/* The mean cost of the bins that one bar covers. */
static double
bar_level(const guint64 *bins, guint bar, guint n_bars)
{
  guint from = bar * FW_ACTIVITY_BINS / n_bars;
  guint to = (bar + 1) * FW_ACTIVITY_BINS / n_bars;
  double sum = 0;

  for (guint bin = from; bin < to; bin++)
    sum += (double)bins[bin];
  return sum / (to - from);
}

static guint
count_bars(const FwActivity *activity, double width)
{
  guint64 n_samples = activity->selection->event->counts.kept;
  guint n_bars = FW_ACTIVITY_BINS;

  while (n_bars > MIN_BARS) {
    gboolean are_wide_enough = n_bars * MIN_BAR_WIDTH <= width;
    gboolean are_full_enough =
        (guint64)n_bars * activity->n_lanes * MIN_SAMPLES_IN_BAR <= n_samples;

    if (are_wide_enough && are_full_enough)
      break;
    n_bars /= 2;
  }
  return n_bars;
}

static Scale
choose_scale(const FwActivity *activity, double width)
{
  /* The peak starts above 0, because levels are divided by it. */
  Scale scale = {.n_bars = count_bars(activity, width), .peak = G_MINFLOAT};

  for (guint i = 0; i < activity->n_lanes; i++) {
    const FwLane *lane = &activity->lanes[i];

    /* The lane of all other threads could dwarf the rest, so its bars are cut off instead. */
    if (!lane->task)
      continue;
    for (guint bar = 0; bar < scale.n_bars; bar++)
      scale.peak = fmax(scale.peak, bar_level(lane->all, bar, scale.n_bars));
  }
  return scale;
}

static void
paint_bars(FwPen *pen, FwColour colour, const guint64 *bins, Scale scale,
           const cairo_rectangle_t *area)
{
  fw_pen_colour(pen, colour);
  for (guint bar = 0; bar < scale.n_bars; bar++) {
    double level = bar_level(bins, bar, scale.n_bars);
    double height = CLAMP(round(level / scale.peak * area->height), MIN_BAR_HEIGHT, area->height);
    double left = round(area->x + area->width * bar / scale.n_bars);
    double right = round(area->x + area->width * (bar + 1) / scale.n_bars);

    if (level > 0)
      cairo_rectangle(pen->cr, left, area->y + area->height - height, MAX(right - left, 1), height);
  }
  cairo_fill(pen->cr);
}

void
fw_strip_paint(const FwActivity *activity, FwPen *pen, double width)
{
  double left = fw_time_left(width);
  double height = lane_height(activity);
  Scale scale = choose_scale(activity, width - left);
  FwColour lane_grey = fw_colour_mix(pen->paper, pen->ink, LANE_INK);
  FwColour bar_grey =
      fw_colour_mix(pen->paper, pen->ink, pen->is_high_contrast ? HIGH_CONTRAST_BAR_INK : BAR_INK);

  for (guint i = 0; i < activity->n_lanes; i++) {
    const FwLane *lane = &activity->lanes[i];
    g_autofree char *name = fw_lane_title(lane);
    cairo_rectangle_t area = {
        .x = left,
        .y = i * height + LANE_MARGIN,
        .width = width - left,
        .height = height - 2 * LANE_MARGIN,
    };

    fw_pen_text(pen, pen->faint_ink, name, 0, area.y + area.height / 2, left - NAME_MARGIN, 0);
    fw_pen_box(pen, 0, area.y, left - NAME_MARGIN / 2.0, area.height, i);
    fw_pen_fill(pen, lane_grey, area.x, area.y, area.width, area.height);
    paint_bars(pen, bar_grey, lane->all, scale, &area);
    paint_bars(pen, fw_colour_hex(SELECTED_BLUE), lane->selected, scale, &area);
  }
}
