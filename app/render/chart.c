#include "render/chart.h"

#include "analysis/waits/chart-text.h"
#include "base/text.h"
#include "render/chart-lane.h"
#include "render/flame-text.h"
#include "render/time-scale.h"
#include "render/wait-colours.h"

#include <math.h>

/* These are in pixels. */
#define NAME_INDENT 16
#define NAME_MARGIN 6
#define LABEL_PADDING 4
#define MIN_WIDTH_FOR_CALL_LABEL 36
#define MIN_WIDTH_FOR_WAIT_LABEL 80
#define LETTER_WIDTH 7.0
#define SHARE_WIDTH 52
#define LINE_WIDTH 2
#define HALO_WIDTH 4
#define DOT_RADIUS 3.5
#define HEAD_LENGTH 8
#define HEAD_RADIUS 4.5

#define DARK_INK 0x241f31
#define WHITE 0xffffff
/* Dark text is easier to read than white on a colour that is lighter than this. */
#define LIGHT_LUMA 0.54
/* How much ink is in the grey of an empty band and of what the filter leaves out, and how much
 * paper is in the colour of an estimate. */
#define BAND_INK 0.04
#define FILTERED_INK 0.16
#define ESTIMATE_FADING 0.5

static FwColour
state_colour(const FwPen *pen, guint state)
{
  if (state == FW_STATE_FILTERED_OUT)
    return fw_colour_mix(pen->paper, pen->ink, FILTERED_INK);
  return fw_time_use_colour(state);
}

/* Names */

/* An open lane has room beside its calls to say how the thread's life divides, as far as it goes.
 */
static void
paint_shares(const FwChartPainter *painter, const FwChartThread *thread, int top)
{
  const FwChart *chart = painter->layout->chart;
  FwPen *pen = painter->pen;
  double right = painter->raster.area.x - NAME_MARGIN;
  guint64 times[FW_N_STATES];
  guint64 life = fw_chart_divide_life(chart, thread, times);

  for (guint row = 0; row < thread->usual_depth; row++) {
    double middle = top + (row + 0.5) * FW_CHART_CALL_ROW;
    g_autofree char *share = NULL;
    guint longest = 0;
    double x;

    for (guint state = 0; state < FW_N_STATES; state++)
      if (times[state] > times[longest])
        longest = state;
    if (times[longest] == 0)
      return;
    share = fw_format_share(times[longest], life);
    times[longest] = 0;
    x = fw_pen_swatch(pen, state_colour(pen, longest), NAME_INDENT, middle);
    fw_pen_text(pen, pen->faint_ink, fw_chart_state_label(chart, longest), x, middle,
                right - SHARE_WIDTH - x, 0);
    fw_pen_text(pen, pen->faint_ink, share, right - SHARE_WIDTH, middle, SHARE_WIDTH, 1);
  }
}

static void
paint_name(FwChartPainter *painter, guint index, int top)
{
  const FwChart *chart = painter->layout->chart;
  const FwChartThread *thread = &chart->threads[index];
  FwPen *pen = painter->pen;
  gboolean is_open = painter->layout->lanes[index] == FW_LANE_OPEN;
  g_autofree char *title = fw_chart_thread_title(thread);
  int right = painter->raster.area.x - NAME_MARGIN;
  double middle = top + FW_CHART_BAND_ROW / 2.0;

  fw_pen_fold_arrow(pen, !is_open, NAME_INDENT / 2.0, middle);
  fw_pen_text(pen, is_open ? pen->ink : pen->faint_ink, title, NAME_INDENT, middle,
              right - NAME_INDENT, 0);
  fw_chart_add_box(painter, &(FwChartItem){.kind = FW_CHART_NAME, .thread = index}, 0, top, right,
                   FW_CHART_BAND_ROW);
  if (is_open && chart->waits)
    paint_shares(painter, thread, top + FW_CHART_BAND_ROW);
}

/* Labels */

/* NULL if the box has none. */
static char *
label_of(const FwChart *chart, const FwChartItem *item, double width)
{
  if (item->kind == FW_CHART_CALL && width >= MIN_WIDTH_FOR_CALL_LABEL)
    return fw_flame_fit_label(fw_profile_leaf(chart->selection->profile, item->stack)->name,
                              width - 2 * LABEL_PADDING);
  if (item->kind == FW_CHART_SLICE && item->first->is_wait && width >= MIN_WIDTH_FOR_WAIT_LABEL)
    return fw_chart_fit_title(chart, item->first,
                              (glong)((width - 2 * LABEL_PADDING) / LETTER_WIDTH));
  return NULL;
}

/* The weights are those of Rec. 601's luma. */
static gboolean
is_light(FwColour colour)
{
  return 0.299 * colour.red + 0.587 * colour.green + 0.114 * colour.blue > LIGHT_LUMA;
}

static FwColour
label_ink(const FwPen *pen, const FwChartItem *item)
{
  if (!item->first->is_selected)
    return pen->faint_ink;
  if (item->kind == FW_CHART_CALL)
    return fw_colour_hex(DARK_INK);
  return fw_colour_hex(is_light(state_colour(pen, item->first->state)) ? DARK_INK : WHITE);
}

static void
paint_labels(const FwChartPainter *painter, guint first_box)
{
  FwPen *pen = painter->pen;

  for (guint i = first_box; i < pen->boxes->len; i++) {
    const FwBox *box = &g_array_index(pen->boxes, FwBox, i);
    const FwChartItem *item = &g_array_index(painter->items, FwChartItem, box->item);
    g_autofree char *label = label_of(painter->layout->chart, item, box->width);

    if (label)
      fw_pen_text(pen, label_ink(pen, item), label, box->x + LABEL_PADDING,
                  box->y + (box->height - 1) / 2.0, box->width - 2 * LABEL_PADDING, 0);
  }
}

GArray *
fw_chart_paint(const FwChartLayout *layout, FwPen *pen, double width, double height,
               int least_box_width)
{
  FwChartGrid grid = fw_chart_grid(layout, width);
  g_autoptr(GArray) bars = g_array_new(FALSE, FALSE, sizeof(FwChartBar));
  cairo_rectangle_int_t area = {
      .x = (int)fw_time_left(width),
      .width = (int)grid.n_columns,
      .height = (int)height,
  };
  FwChartPainter painter = {
      .layout = layout,
      .pen = pen,
      .items = g_array_new(FALSE, FALSE, sizeof(FwChartItem)),
      .least_box_width = least_box_width,
      .raster = fw_raster_begin(pen, area),
      .grid = grid,
      .bars = bars,
  };
  guint first_box = pen->boxes->len;
  int top = -(int)layout->scroll;

  for (guint state = 0; state < FW_N_STATES; state++) {
    FwColour colour = state_colour(pen, state);

    painter.measured_colours[state] = fw_colour_to_hex(colour);
    painter.estimated_colours[state] =
        fw_colour_to_hex(fw_colour_mix(colour, pen->paper, ESTIMATE_FADING));
  }
  for (guint thread = 0; thread < layout->chart->n_threads && top < height; thread++) {
    int lane_height = fw_chart_lane_height(layout, thread);

    if (lane_height > 0 && top + lane_height > 0) {
      paint_name(&painter, thread, top);
      fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, BAND_INK), area.x,
                  top + FW_CHART_BAND_TOP, area.width, FW_CHART_BAND_HEIGHT);
      fw_chart_paint_lane(&painter, thread, top);
    }
    top += lane_height;
  }
  fw_raster_end(&painter.raster);
  paint_labels(&painter, first_box);
  fw_int_map_clear(&painter.call_colours);
  return painter.items;
}

/* The mark */

typedef struct {
  const FwChartLayout *layout;
  FwPen *pen;
  FwChartGrid grid;
  double left;
} Marker;

/* cairo cannot draw to a point that is far outside, so this stops soon after the edges. */
static double
x_of(const Marker *marker, guint64 ns)
{
  double column = (double)ns / marker->grid.ns_per_column - (double)marker->grid.first;

  return marker->left + round(CLAMP(column, -HEAD_LENGTH, marker->grid.n_columns + HEAD_LENGTH));
}

static double
band_top(const Marker *marker, guint thread)
{
  return fw_chart_lane_top(marker->layout, thread) - floor(marker->layout->scroll) +
         FW_CHART_BAND_TOP;
}

/* Strokes the path in ink, within a halo that sets it off from any colour. */
static void
stroke_with_halo(FwPen *pen)
{
  fw_pen_colour(pen, pen->paper);
  cairo_set_line_width(pen->cr, HALO_WIDTH);
  cairo_stroke_preserve(pen->cr);
  fw_pen_colour(pen, pen->ink);
  cairo_set_line_width(pen->cr, LINE_WIDTH);
  cairo_stroke(pen->cr);
}

static void
outline_slice(const Marker *marker, const FwSlice *slice)
{
  double left = x_of(marker, slice->start_ns);
  double right = MAX(x_of(marker, slice->end_ns), left + LINE_WIDTH);

  cairo_rectangle(marker->pen->cr, left,
                  band_top(marker, fw_chart_thread_of(marker->layout->chart, slice)), right - left,
                  FW_CHART_BAND_HEIGHT);
  stroke_with_halo(marker->pen);
}

static void
paint_arrow(const Marker *marker, const FwWakeup *wakeup)
{
  cairo_t *cr = marker->pen->cr;
  double x, from, to, direction;

  if (wakeup->thread < 0)
    return;
  x = x_of(marker, wakeup->ns);
  from = band_top(marker, wakeup->thread) + FW_CHART_BAND_HEIGHT / 2.0;
  to = band_top(marker, fw_chart_thread_of(marker->layout->chart, wakeup->wait)) +
       FW_CHART_BAND_HEIGHT / 2.0;
  direction = to > from ? 1 : -1;
  to -= direction * (FW_CHART_BAND_HEIGHT / 2.0 - LINE_WIDTH);
  cairo_move_to(cr, x, from);
  cairo_line_to(cr, x, to - direction * HEAD_LENGTH);
  stroke_with_halo(marker->pen);
  cairo_arc(cr, x, from, DOT_RADIUS, 0, 2 * G_PI);
  cairo_move_to(cr, x, to);
  cairo_line_to(cr, x - HEAD_RADIUS, to - direction * HEAD_LENGTH);
  cairo_line_to(cr, x + HEAD_RADIUS, to - direction * HEAD_LENGTH);
  cairo_fill(cr);
}

void
fw_chart_paint_mark(const FwChartLayout *layout, FwPen *pen, double width)
{
  const FwChartMark *mark = &layout->mark;
  Marker marker = {
      .layout = layout,
      .pen = pen,
      .grid = fw_chart_grid(layout, width),
      .left = fw_time_left(width),
  };
  double top, bottom, unused;

  if (!mark->slice)
    return;
  cairo_save(pen->cr);
  cairo_clip_extents(pen->cr, &unused, &top, &unused, &bottom);
  cairo_rectangle(pen->cr, marker.left - 1, top, width, bottom - top);
  cairo_clip(pen->cr);
  outline_slice(&marker, mark->slice);
  if (mark->earlier)
    outline_slice(&marker, mark->earlier);
  paint_arrow(&marker, &mark->wakeup);
  paint_arrow(&marker, &mark->earlier_wakeup);
  cairo_restore(pen->cr);
}

/* The legend */

static gboolean
has_state(const FwChart *chart, guint state)
{
  for (guint i = 0; i < chart->n_threads; i++)
    if (chart->threads[i].total.covered[state] > 0)
      return TRUE;
  return FALSE;
}

void
fw_chart_paint_legend(const FwChart *chart, FwPen *pen, double x, double middle)
{
  for (guint place = 0; place < FW_N_STATES; place++) {
    guint state = fw_state_at(place);

    if (state == FW_STATE_RUNNING || has_state(chart, state))
      x = fw_pen_legend(pen, state_colour(pen, state), fw_chart_state_label(chart, state), x,
                        middle);
  }
}
