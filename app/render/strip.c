#include "render/strip.h"

#include "render/time-scale.h"
#include "render/wait-colours.h"

#include <math.h>

/* These are in pixels. */
#define LANE_HEIGHT 16
#define TOTAL_LANE_HEIGHT 24
#define LANE_MARGIN 1 /* above and below */
#define NAME_PADDING 4
#define NAME_MARGIN 4
#define ARROW_WIDTH 16
#define MIN_BAR_WIDTH 2
#define MIN_BAR_HEIGHT 2

#define MIN_BARS 128
/* Bars with only a sample or two would show the sampling, and not the thread. */
#define MIN_SAMPLES_IN_BAR 8

/* How much ink is in the grey of a lane, and in that of the bars that are not selected. */
#define LANE_INK 0.05
#define SUM_LANE_INK 0.09
#define BAR_INK 0.22
#define WAITS_BAR_INK 0.14
#define HIGH_CONTRAST_BAR_INK 0.5
#define SELECTED_BLUE 0x3584e4
#define CHOSEN_TINT 0.22
/* Waits fill most lanes, so they are mixed with this much paper, and running stands out. */
#define WAIT_FADING 0.35

typedef struct {
  const FwStripLayout *layout;
  FwPen *pen;
  FwTimeScale time;
  guint n_bars;
  /* The level of a bar of full height, for each FwLaneKind. Lanes of one kind can be compared. */
  double peaks[FW_LANE_ALL + 1];
} Painter;

void
fw_strip_list_total(FwStripLayout *layout)
{
  const FwActivity *activity = layout->activity;

  layout->lanes[0] = activity->n_lanes == 1 ? 0 : fw_activity_total(activity);
  layout->n_rows = 1;
}

void
fw_strip_list_threads(FwStripLayout *layout)
{
  const FwActivity *activity = layout->activity;

  layout->n_rows = 0;
  for (guint i = 0; i < activity->n_lanes && activity->n_lanes > 1; i++) {
    guint sum = activity->lanes[i].sum;
    gboolean is_in_process = activity->lanes[sum].kind == FW_LANE_PROCESS;

    if (is_in_process && (i == 0 || activity->lanes[i - 1].sum != sum))
      layout->lanes[layout->n_rows++] = sum;
    if (!is_in_process || !layout->is_folded[sum])
      layout->lanes[layout->n_rows++] = i;
  }
}

static double
lane_height(const FwActivity *activity, guint index)
{
  gboolean is_total = index == fw_activity_total(activity) || activity->n_lanes == 1;

  return is_total ? TOTAL_LANE_HEIGHT : LANE_HEIGHT;
}

double
fw_strip_row_top(const FwStripLayout *layout, guint row)
{
  double top = 0;

  for (guint i = 0; i < row; i++)
    top += lane_height(layout->activity, layout->lanes[i]);
  return top;
}

int
fw_strip_row_to_reveal(const FwStripLayout *layout, double top, double bottom)
{
  int first = -1;

  for (guint row = 0; row < layout->n_rows; row++) {
    guint lane = layout->lanes[row];
    gboolean is_open_process =
        layout->activity->lanes[lane].kind == FW_LANE_PROCESS && !layout->is_folded[lane];

    if (is_open_process || !fw_activity_is_chosen(layout->activity, lane))
      continue;
    if (fw_strip_row_top(layout, row) >= top && fw_strip_row_top(layout, row + 1) <= bottom)
      return -1;
    if (first < 0)
      first = (int)row;
  }
  return first;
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
  guint n_bars = FW_ACTIVITY_BINS;

  while (n_bars > MIN_BARS) {
    gboolean are_wide_enough = n_bars * MIN_BAR_WIDTH <= width;
    gboolean are_full_enough =
        (guint64)n_bars * activity->n_lanes * MIN_SAMPLES_IN_BAR <= activity->n_samples;

    /* One wait can fill a whole lane. */
    if (are_wide_enough && (are_full_enough || activity->uses))
      break;
    n_bars /= 2;
  }
  return n_bars;
}

static void
find_peaks(Painter *painter)
{
  const FwActivity *activity = painter->layout->activity;

  for (guint i = 0; i <= activity->n_lanes + activity->n_processes; i++) {
    const FwLane *lane = &activity->lanes[i];
    double *peak = &painter->peaks[lane->kind];

    for (guint bar = 0; bar < painter->n_bars; bar++)
      *peak = fmax(*peak, bar_level(lane->all, bar, painter->n_bars));
  }
  /* The lane of all other threads could dwarf the rest, so its bars are cut off instead. */
  if (painter->peaks[FW_LANE_THREADS] > 0)
    painter->peaks[FW_LANE_OTHERS] = painter->peaks[FW_LANE_THREADS];
}

static double
bar_left(const Painter *painter, guint bar)
{
  const FwActivity *activity = painter->layout->activity;
  const FwTimeScale *time = &painter->time;
  double ns = activity->from_ns + (activity->to_ns - activity->from_ns) * bar / painter->n_bars;
  double x = round(fw_time_scale_x(time, ns));

  return CLAMP(x, time->left, time->left + time->width);
}

static void
paint_bars(const Painter *painter, FwColour colour, const guint64 *bins, double peak,
           const cairo_rectangle_t *area)
{
  FwPen *pen = painter->pen;

  fw_pen_colour(pen, colour);
  for (guint bar = 0; bar < painter->n_bars; bar++) {
    double level = bar_level(bins, bar, painter->n_bars);
    double left = bar_left(painter, bar);
    double height;

    if (level == 0)
      continue;
    height = CLAMP(round(level / peak * area->height), MIN_BAR_HEIGHT, area->height);
    cairo_rectangle(pen->cr, left, area->y + area->height - height,
                    bar_left(painter, bar + 1) - left, height);
  }
  cairo_fill(pen->cr);
}

/* With waits, a full bar is all of one thread's time. The threads that share a lane may not all
 * live at once, so there it is the most that they use together. */
static double
peak_of_time(const Painter *painter, const FwLane *lane)
{
  const FwActivity *activity = painter->layout->activity;
  double peak = (activity->to_ns - activity->from_ns) / FW_ACTIVITY_BINS;
  double most = peak * lane->n_threads;

  for (guint bar = 0; bar < painter->n_bars; bar++)
    peak = fmax(peak, bar_level(lane->all, bar, painter->n_bars));
  return fmin(peak, most);
}

/* Stacks the uses of time on each other, with running at the bottom. A bar whose estimates add up
 * to more than @peak is squeezed to fit. */
static void
paint_uses(const Painter *painter, guint index, double peak, const cairo_rectangle_t *area)
{
  const FwActivity *activity = painter->layout->activity;
  FwPen *pen = painter->pen;
  double stacked[FW_ACTIVITY_BINS] = {0};

  for (guint place = 0; place < FW_N_TIME_USES; place++) {
    FwTimeUse use = fw_time_use_at(place);

    fw_pen_colour(pen, fw_colour_mix(fw_time_use_colour(use), pen->paper,
                                     use == FW_USE_RUNNING ? 0 : WAIT_FADING));
    for (guint bar = 0; bar < painter->n_bars; bar++) {
      double level = bar_level(activity->uses[index].bins[use], bar, painter->n_bars);
      double pixels, left, bottom, top;

      if (level == 0)
        continue;
      pixels = area->height /
               fmax(peak, bar_level(activity->lanes[index].selected, bar, painter->n_bars));
      left = bar_left(painter, bar);
      bottom = round(stacked[bar] * pixels);
      stacked[bar] += level;
      top = round(stacked[bar] * pixels);
      cairo_rectangle(pen->cr, left, area->y + area->height - top,
                      bar_left(painter, bar + 1) - left, top - bottom);
    }
    cairo_fill(pen->cr);
  }
}

/* Where there are processes, their arrows have a column, and their threads are indented. */
static double
name_indent(const FwActivity *activity, const FwLane *lane)
{
  if (activity->n_processes == 0 || lane->kind == FW_LANE_ALL)
    return NAME_PADDING;
  if (activity->lanes[lane->sum].kind == FW_LANE_PROCESS)
    return ARROW_WIDTH + 2 * NAME_PADDING;
  return ARROW_WIDTH;
}

static void
paint_name(const Painter *painter, guint index, const cairo_rectangle_t *area)
{
  const FwActivity *activity = painter->layout->activity;
  const FwLane *lane = &activity->lanes[index];
  FwPen *pen = painter->pen;
  g_autofree char *name = fw_lane_title(lane);
  gboolean is_chosen = fw_activity_is_chosen(activity, index);
  gboolean is_sum = index >= activity->n_lanes;
  double indent = name_indent(activity, lane);
  double right = area->x - NAME_MARGIN;
  double middle = area->y + area->height / 2;

  if (is_chosen)
    fw_pen_fill(pen, fw_colour_mix(pen->paper, fw_colour_hex(SELECTED_BLUE), CHOSEN_TINT), 0,
                area->y, right, area->height);
  fw_pen_text(pen, is_chosen || is_sum ? pen->ink : pen->faint_ink, name, indent, middle,
              right - NAME_PADDING - indent, 0);
  fw_pen_box(pen, 0, area->y - LANE_MARGIN, right, area->height + 2 * LANE_MARGIN, index);
  if (lane->kind == FW_LANE_PROCESS) {
    fw_pen_fold_arrow(pen, painter->layout->is_folded[index], ARROW_WIDTH / 2.0, middle);
    fw_pen_box(pen, 0, area->y - LANE_MARGIN, ARROW_WIDTH, area->height + 2 * LANE_MARGIN,
               index | FW_STRIP_ARROW);
  }
}

static void
paint_lane(const Painter *painter, guint index, double top)
{
  const FwActivity *activity = painter->layout->activity;
  const FwLane *lane = &activity->lanes[index];
  FwPen *pen = painter->pen;
  double lane_ink = index >= activity->n_lanes ? SUM_LANE_INK : LANE_INK;
  double usual_bar_ink = activity->uses ? WAITS_BAR_INK : BAR_INK;
  double bar_ink = pen->is_high_contrast ? HIGH_CONTRAST_BAR_INK : usual_bar_ink;
  double peak = activity->uses ? peak_of_time(painter, lane) : painter->peaks[lane->kind];
  cairo_rectangle_t area = {
      .x = painter->time.left,
      .y = top + LANE_MARGIN,
      .width = painter->time.width,
      .height = lane_height(activity, index) - 2 * LANE_MARGIN,
  };

  paint_name(painter, index, &area);
  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, lane_ink), area.x, area.y, area.width,
              area.height);
  paint_bars(painter, fw_colour_mix(pen->paper, pen->ink, bar_ink), lane->all, peak, &area);
  if (activity->uses)
    paint_uses(painter, index, peak, &area);
  else
    paint_bars(painter, fw_colour_hex(SELECTED_BLUE), lane->selected, peak, &area);
}

void
fw_strip_paint(const FwStripLayout *layout, FwPen *pen, double width)
{
  Painter painter = {
      .layout = layout,
      .pen = pen,
      .time = fw_time_scale_new(layout->from_ns, layout->to_ns, width),
  };

  painter.n_bars = count_bars(layout->activity, painter.time.width);
  find_peaks(&painter);
  for (guint row = 0; row < layout->n_rows; row++)
    paint_lane(&painter, layout->lanes[row], fw_strip_row_top(layout, row));
}
