#include "render/timeline.h"

#include "analysis/watch/hit-text.h"
#include "base/text.h"
#include "render/span-lane.h"

#include <math.h>

/* Heights, in pixels. */
#define AXIS_HEIGHT 24
#define HEADING_HEIGHT 22
#define LANE_HEIGHT 20
#define THREAD_LANE_HEIGHT 16
#define TRACK_GAP 2
#define MIN_PLOT_HEIGHT 40
#define PLOT_TOP_MARGIN 10
#define PLOT_BOTTOM_MARGIN 8
#define PICTURE_PLOT_HEIGHT 150
#define MAX_PICTURE_HEIGHT 30000 /* cairo's images end at 32,767 */

/* Widths, in pixels. */
#define LABEL_GAP 8
#define HEADING_GAP 12
#define LEGEND_GAP 20

/* A column of hits with this many empty ones on each side gets a wider box, to be easier to hit. */
#define ISOLATION 2
#define ISOLATED_BOX_WIDTH 8
#define ISOLATED_BOX_OFFSET 3

#define HIT_COLOUR 0x3584e4
#define RARE_COLOUR 0xe66100
#define FREED_COLOUR 0xe01b24
#define VALUE_COLOUR 0x1b8553
#define DARK_VALUE_COLOUR 0x57e389

/* How much of a colour is mixed into the paper. */
#define LANE_SHADE 0.05
#define RULE_SHADE 0.12
#define FAINTEST_HIT 0.45

/* A double holds every integer up to this. */
#define LARGEST_EXACT_INTEGER 0x1p53

typedef struct {
  const FwTimelineLayout *layout;
  FwPen *pen;
  const FwTimeScale *scale;
  double left;   /* where time begins */
  int n_columns; /* each is one pixel wide */
} Painter;

static gboolean
has_values(const FwTrack *track)
{
  return track->history->valued.length > 0;
}

static gboolean
has_spans(const FwTrack *track)
{
  return track->history->spans.all.length > 0;
}

static double
track_height(const FwTimelineLayout *layout, const FwTrack *track)
{
  double height = HEADING_HEIGHT + LANE_HEIGHT + TRACK_GAP;

  if (layout->by_thread)
    height += track->threads->len * THREAD_LANE_HEIGHT;
  if (has_spans(track))
    height += FW_SPAN_LANE_HEIGHT;
  if (has_values(track))
    height += layout->plot_height;
  return height;
}

double
fw_timeline_track_top(const FwTimelineLayout *layout, guint index)
{
  double top = layout->has_ticks ? AXIS_HEIGHT : 0;

  for (guint i = 0; i < index; i++)
    top += track_height(layout, &g_array_index(layout->timeline->tracks, FwTrack, i));
  return top;
}

double
fw_timeline_height(const FwTimelineLayout *layout)
{
  return fw_timeline_track_top(layout, layout->timeline->tracks->len);
}

void
fw_timeline_fit(FwTimelineLayout *layout, double height)
{
  const GArray *tracks = layout->timeline->tracks;
  guint n_plots = 0;
  double room;

  for (guint i = 0; i < tracks->len; i++)
    if (has_values(&g_array_index(tracks, FwTrack, i)))
      n_plots++;
  layout->plot_height = 0;
  room = height - fw_timeline_height(layout);
  layout->plot_height = fmax(floor(room / MAX(n_plots, 1)), MIN_PLOT_HEIGHT);
}

/* Cuts @list into columns. The hits of column x are those from index starts[x] up to starts[x + 1].
 */
static guint *
find_column_starts(const Painter *painter, const FwHitList *list)
{
  const FwTimelineLayout *layout = painter->layout;
  double ns_per_column = (layout->to_ns - layout->from_ns) / painter->n_columns;
  guint *starts = g_new0(guint, painter->n_columns + 1);

  for (int x = 0; x <= painter->n_columns; x++)
    starts[x] = fw_hit_list_find(list, layout->from_ns + x * ns_per_column);
  return starts;
}

static guint
hits_in_column(const guint *starts, int x)
{
  return starts[x + 1] - starts[x];
}

static void
add_box(const Painter *painter, const FwHitList *list, const guint *starts, int x, double y,
        double height)
{
  gboolean is_empty_before = x < ISOLATION || starts[x - ISOLATION] == starts[x];
  gboolean is_empty_after = starts[MIN(x + 1 + ISOLATION, painter->n_columns)] == starts[x + 1];
  guint32 sample = list->samples[starts[x]];
  double left = painter->left + x;

  if (is_empty_before && is_empty_after)
    fw_pen_box(painter->pen, left - ISOLATED_BOX_OFFSET, y, ISOLATED_BOX_WIDTH, height, sample);
  else
    fw_pen_box(painter->pen, left, y, 1, height, sample);
}

/* A column is darker the more hits it has. One that has no neighbour on its right is drawn twice as
 * wide and in full colour, so that a single hit is never faint. */
static void
paint_lane(const Painter *painter, const char *name, const FwHitList *list, double y, double height)
{
  FwPen *pen = painter->pen;
  g_autofree guint *starts = find_column_starts(painter, list);
  guint most_hits = 1;

  fw_pen_text(pen, pen->faint_ink, name, 0, y + height / 2, painter->left - LABEL_GAP, 0);
  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, LANE_SHADE), painter->left, y + 1,
              painter->n_columns, height - 2);
  for (int x = 0; x < painter->n_columns; x++)
    most_hits = MAX(most_hits, hits_in_column(starts, x));

  for (int x = 0; x < painter->n_columns; x++) {
    guint n_hits = hits_in_column(starts, x);
    double strength = FAINTEST_HIT + (1 - FAINTEST_HIT) * n_hits / most_hits;
    double width = 1;

    if (n_hits == 0)
      continue;
    if (x + 1 < painter->n_columns && hits_in_column(starts, x + 1) == 0) {
      strength = 1;
      width = 2;
    }
    fw_pen_fill(pen, fw_colour_mix(pen->paper, fw_colour_hex(HIT_COLOUR), strength),
                painter->left + x, y + 1, width, height - 2);
    add_box(painter, list, starts, x, y, height);
  }
}

/* A bar with a clear margin on each side, under an arrowhead that points down at it. */
static void
paint_marker(FwPen *pen, guint32 colour, double x, double y)
{
  const double half_arrow = 5, arrow_above = 2, arrow_below = 6;
  double middle = x + 1;

  fw_pen_fill(pen, pen->paper, middle - 2, y + 1, 4, LANE_HEIGHT - 2);
  fw_pen_fill(pen, fw_colour_hex(colour), middle - 1, y + 1, 2, LANE_HEIGHT - 2);
  cairo_move_to(pen->cr, middle - half_arrow, y - arrow_above);
  cairo_line_to(pen->cr, middle + half_arrow, y - arrow_above);
  cairo_line_to(pen->cr, middle, y + arrow_below);
  cairo_fill(pen->cr);
}

static void
mark_hits(const Painter *painter, const FwHitList *list, guint32 colour, double y)
{
  g_autofree guint *starts = find_column_starts(painter, list);

  for (int x = 0; x < painter->n_columns; x++) {
    if (hits_in_column(starts, x) == 0)
      continue;
    paint_marker(painter->pen, colour, painter->left + x, y);
    add_box(painter, list, starts, x, y, LANE_HEIGHT);
  }
}

/* The reverse of fw_value_to_real(). */
static guint64
value_to_bits(const FwWatch *watch, double value)
{
  if (watch->type == FW_VALUE_REAL)
    return fw_value_from_real(value);
  if (value < 0)
    return (guint64)(gint64)value;
  /* The greatest integers round up to a double that does not fit. */
  if (value >= 0x1p64)
    return G_MAXUINT64;
  return (guint64)value;
}

/* A line across the plot at the height @y, labelled with @value. */
static void
paint_value_rule(const Painter *painter, const FwWatch *watch, double value, double y)
{
  FwPen *pen = painter->pen;
  gboolean is_rounded = watch->type != FW_VALUE_REAL && fabs(value) > LARGEST_EXACT_INTEGER;
  g_autofree char *number = fw_value_format(watch, value_to_bits(watch, value));
  g_autofree char *label = g_strconcat(is_rounded ? "≈" : "", number, NULL);

  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, RULE_SHADE), painter->left, y,
              painter->n_columns, 1);
  fw_pen_text(pen, pen->faint_ink, label, 0, y, painter->left - LABEL_GAP, 1);
}

/* The index of the first value to show from @start on. In a continuous plot that is the value
 * before
 * @start, which the variable still held then. */
static guint
first_shown_value(guint start, gboolean is_continuous)
{
  return is_continuous && start > 0 ? start - 1 : start;
}

/* Each column has a bar from its least to its greatest value. If any hits were filtered or lost, or
 * the watch moved, the values between the others are not known, and the plot is drawn as separate
 * dots. */
static void
paint_values(const Painter *painter, const FwTrack *track, double y)
{
  FwPen *pen = painter->pen;
  const FwCounts *counts = &track->event->counts;
  gboolean is_continuous =
      counts->filtered == 0 && counts->lost == 0 && track->history->spans.n_places <= 1;
  g_autofree guint *starts = find_column_starts(painter, &track->history->valued);
  guint first = first_shown_value(starts[0], is_continuous);
  guint end = starts[painter->n_columns];
  double top = y + PLOT_TOP_MARGIN;
  double bottom = y + painter->layout->plot_height - PLOT_BOTTOM_MARGIN;
  double pixels_per_unit = 0;
  FwValueRange visible;

  if (first == end)
    return;
  visible = fw_history_value_range(track->history, first, end);
  paint_value_rule(painter, &track->event->watch, visible.least, bottom);
  if (visible.greatest > visible.least) {
    paint_value_rule(painter, &track->event->watch, visible.greatest, top);
    pixels_per_unit = (bottom - top) / (visible.greatest - visible.least);
  }

  fw_pen_colour(pen, fw_colour_hex(pen->is_dark ? DARK_VALUE_COLOUR : VALUE_COLOUR));
  for (int x = 0; x < painter->n_columns; x++) {
    guint from = first_shown_value(starts[x], is_continuous);
    FwValueRange range;
    double bar_top, bar_height;

    if (from == starts[x + 1])
      continue;
    range = fw_history_value_range(track->history, from, starts[x + 1]);
    bar_top = round(bottom - (range.greatest - visible.least) * pixels_per_unit);
    bar_height = round((range.greatest - range.least) * pixels_per_unit);
    if (is_continuous)
      cairo_rectangle(pen->cr, painter->left + x, bar_top - 1, 1, bar_height + 2);
    else
      cairo_rectangle(pen->cr, painter->left + x - 1, bar_top - 1, 3, bar_height + 3);
    cairo_fill(pen->cr);
  }
}

static char *
describe_watchpoint(const FwEvent *event)
{
  g_autofree char *range = fw_watch_describe(&event->watch);
  GString *text = g_string_new(range);

  if (event->counts.filtered > 0)
    g_string_append_printf(text, _(" · %llu filtered while recording"),
                           (unsigned long long)event->counts.filtered);
  if (event->counts.lost > 0)
    g_string_append_printf(text, _(" · %llu lost"), (unsigned long long)event->counts.lost);
  return g_string_free(text, FALSE);
}

/* Paints one entry that ends at @right. Returns where the next one ends. */
static double
paint_legend(const Painter *painter, guint32 colour, const char *text, double right, double middle)
{
  FwPen *pen = painter->pen;
  double width = fmin(fw_pen_measure(pen, text), right / 2 - LEGEND_GAP);
  double left = right - FW_LEGEND_INDENT - width;
  double text_x = fw_pen_swatch(pen, fw_colour_hex(colour), left, middle);

  fw_pen_whole_text(pen, pen->faint_ink, text, text_x, middle, width);
  return left - LEGEND_GAP;
}

static void
paint_heading(const Painter *painter, const FwTrack *track, double y)
{
  FwPen *pen = painter->pen;
  g_autofree char *details = describe_watchpoint(track->event);
  double width = painter->left + painter->n_columns;
  double middle = y + HEADING_HEIGHT / 2.0;
  double name_width = fw_pen_text(pen, pen->ink, track->event->name, 0, middle, width / 2, 0);
  double details_x = name_width + HEADING_GAP;
  double details_end = width;

  if (track->rare.length > 0)
    details_end = paint_legend(painter, RARE_COLOUR, _("From rare code"), details_end, middle);
  if (track->freed.length > 0)
    details_end = paint_legend(painter, FREED_COLOUR, _("After free"), details_end, middle);
  if (track->history->spans.gaps.length > 0)
    details_end = paint_legend(painter, FW_GAP_COLOUR, _("Not watched"), details_end, middle);
  fw_pen_text(pen, pen->faint_ink, details, details_x, middle, details_end - details_x, 0);
}

static char *
label_hits(const FwTrack *track)
{
  g_autofree char *count = fw_format_count(track->hits.length);

  if (fw_counts_seen(&track->event->counts) == 0)
    return g_strdup(_("No hits"));
  return g_strdup_printf(ngettext("%s hit", "%s hits", track->hits.length), count);
}

static char *
label_thread(const FwTask *task)
{
  if (!task)
    return g_strdup(_("Other threads"));
  return g_strdup_printf("  %s %" G_GINT64_FORMAT, task->comm ? task->comm : FW_UNKNOWN, task->tid);
}

static void
paint_spans(const Painter *painter, const FwTrack *track, double y)
{
  FwPen *pen = painter->pen;

  fw_pen_text(pen, pen->faint_ink, _("Watched"), 0, y + FW_SPAN_LANE_HEIGHT / 2.0,
              painter->left - LABEL_GAP, 0);
  fw_span_lane_paint(painter->layout->timeline->selection->profile, track, painter->scale, pen, y);
}

static void
paint_track(const Painter *painter, const FwTrack *track, double y)
{
  g_autofree char *label = label_hits(track);

  paint_heading(painter, track, y);
  y += HEADING_HEIGHT;

  paint_lane(painter, label, &track->hits, y, LANE_HEIGHT);
  mark_hits(painter, &track->rare, RARE_COLOUR, y);
  mark_hits(painter, &track->freed, FREED_COLOUR, y);
  y += LANE_HEIGHT;

  if (has_spans(track)) {
    paint_spans(painter, track, y);
    y += FW_SPAN_LANE_HEIGHT;
  }

  if (has_values(track)) {
    paint_values(painter, track, y);
    y += painter->layout->plot_height;
  }
  if (painter->layout->by_thread) {
    for (guint i = 0; i < track->threads->len; i++) {
      const FwThreadHits *thread = &g_array_index(track->threads, FwThreadHits, i);
      g_autofree char *name = label_thread(thread->task);

      paint_lane(painter, name, &thread->hits, y, THREAD_LANE_HEIGHT);
      y += THREAD_LANE_HEIGHT;
    }
  }
}

void
fw_timeline_paint(const FwTimelineLayout *layout, FwPen *pen, double width)
{
  const GArray *tracks = layout->timeline->tracks;
  FwTimeScale scale = fw_time_scale_new(layout->from_ns, layout->to_ns, width);
  Painter painter = {
      .layout = layout,
      .pen = pen,
      .scale = &scale,
      .left = scale.left,
      .n_columns = (int)scale.width,
  };
  double y = fw_timeline_track_top(layout, 0);

  if (layout->has_ticks)
    fw_time_scale_paint(&scale, pen, 2);
  for (guint i = 0; i < tracks->len; i++) {
    const FwTrack *track = &g_array_index(tracks, FwTrack, i);

    paint_track(&painter, track, y);
    y += track_height(layout, track);
  }
}

typedef struct {
  FwPicture base;
  FwTimeline *timeline;
  FwTimelineLayout layout;
} Picture;

static double
picture_height(FwPicture *base, double width)
{
  const Picture *picture = (Picture *)base;
  double height = fw_timeline_height(&picture->layout);

  return MIN(height, MAX_PICTURE_HEIGHT);
}

static void
paint_picture(FwPicture *base, FwPen *pen, double width, double height)
{
  const Picture *picture = (Picture *)base;

  fw_timeline_paint(&picture->layout, pen, width);
}

static char *
explain_picture(FwPicture *base, guint32 sample)
{
  const Picture *picture = (Picture *)base;

  return fw_hit_explain(picture->timeline->selection->profile, sample, TRUE);
}

static void
free_picture(FwPicture *base)
{
  Picture *picture = (Picture *)base;

  fw_timeline_free(picture->timeline);
  g_free(picture);
}

FwPicture *
fw_timeline_picture(FwSelection *selection)
{
  Picture *picture = g_new(Picture, 1);

  picture->base = (FwPicture){
      .height = picture_height,
      .paint = paint_picture,
      .explain = explain_picture,
      .free = free_picture,
  };
  picture->timeline = fw_timeline_new(selection);
  picture->layout = (FwTimelineLayout){
      .timeline = picture->timeline,
      .from_ns = 0,
      .to_ns = (double)picture->timeline->duration_ns,
      .by_thread = TRUE,
      .has_ticks = TRUE,
      .plot_height = PICTURE_PLOT_HEIGHT,
  };
  return &picture->base;
}
