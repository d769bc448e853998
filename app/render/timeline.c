#include "render/timeline.h"

#include "analysis/watch/hits.h"
#include "base/text.h"

#include <math.h>

#define AXIS 24
#define HEADING 24
#define LANE 26
#define THREAD_LANE 18
#define GAP 10
#define RARE_COLOUR 0xe66100
#define HIT_COLOUR 0x3584e4

typedef struct {
  const FwTimelineSight *sight;
  FwPen *pen;
  double left;
  int columns;
} Painter;

double
fw_timeline_left(double width)
{
  return round(CLAMP(width * 0.16, 90, 170));
}

static double
track_height(const FwTimelineSight *sight, const FwTrack *track)
{
  return HEADING + LANE + (sight->by_thread ? track->threads->len * THREAD_LANE : 0) +
         (track->history->valued.length ? sight->plot_height : 0) + GAP;
}

double
fw_timeline_height(const FwTimelineSight *sight)
{
  double height = AXIS;

  for (guint i = 0; i < sight->timeline->tracks->len; i++)
    height += track_height(sight, &g_array_index(sight->timeline->tracks, FwTrack, i));
  return height;
}

/* For each column and for the end, the index of its first hit. */
static guint *
find_columns(const Painter *painter, const FwHitList *list)
{
  double per_column = (painter->sight->to_ns - painter->sight->from_ns) / painter->columns;
  guint *firsts = g_new0(guint, painter->columns + 1);

  for (int x = 0; x <= painter->columns; x++)
    firsts[x] = fw_hit_list_find(list, painter->sight->from_ns + x * per_column);
  return firsts;
}

static void
add_box(const Painter *painter, const FwHitList *list, const guint *firsts, int x, double y,
        double height)
{
  gboolean is_alone = (x < 2 || firsts[x] == firsts[x - 2]) &&
                      firsts[MIN(x + 3, painter->columns)] == firsts[x + 1];

  fw_pen_box(painter->pen, painter->left + x - (is_alone ? 3 : 0), y, is_alone ? 8 : 1, height,
             list->samples[firsts[x]]);
}

/* A column is darker the more hits it has, but one hit alone is never faint. */
static void
paint_lane(const Painter *painter, const char *name, const FwHitList *list, double y, double height)
{
  FwPen *pen = painter->pen;
  g_autofree guint *firsts = find_columns(painter, list);
  guint most = 1;

  fw_pen_text(pen, pen->faint_ink, name, 0, y + height / 2, painter->left - 8, 0);
  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, 0.05), painter->left, y + 1,
              painter->columns, height - 2);
  for (int x = 0; x < painter->columns; x++)
    most = MAX(most, firsts[x + 1] - firsts[x]);
  for (int x = 0; x < painter->columns; x++) {
    guint count = firsts[x + 1] - firsts[x];
    gboolean has_room = x + 1 < painter->columns && firsts[x + 2] == firsts[x + 1];

    if (count == 0)
      continue;
    fw_pen_fill(pen,
                fw_colour_mix(pen->paper, fw_colour_hex(HIT_COLOUR),
                              has_room ? 1 : 0.45 + 0.55 * count / most),
                painter->left + x, y + 1, has_room ? 2 : 1, height - 2);
    add_box(painter, list, firsts, x, y, height);
  }
}

static void
paint_rare(const Painter *painter, const FwHitList *list, double y)
{
  g_autofree guint *firsts = find_columns(painter, list);
  cairo_t *cr = painter->pen->cr;

  for (int x = 0; x < painter->columns && list->length; x++) {
    double at = painter->left + x;

    if (firsts[x] == firsts[x + 1])
      continue;
    fw_pen_fill(painter->pen, painter->pen->paper, at - 1, y + 1, 4, LANE - 2);
    fw_pen_fill(painter->pen, fw_colour_hex(RARE_COLOUR), at, y + 1, 2, LANE - 2);
    cairo_move_to(cr, at - 4, y - 2);
    cairo_line_to(cr, at + 6, y - 2);
    cairo_line_to(cr, at + 1, y + 6);
    cairo_fill(cr);
    add_box(painter, list, firsts, x, y, LANE);
  }
}

static void
label_value(const Painter *painter, const FwWatch *watch, double value, double y)
{
  guint64 bits = watch->type == FW_VALUE_REAL ? fw_value_from_real(value)
                 : value < 0                  ? (guint64)(gint64)value
                 : value < 0x1p64             ? (guint64)value
                                              : G_MAXUINT64;
  g_autofree char *text = fw_value_format(watch, bits);
  /* The plot has only a double's digits. */
  g_autofree char *label =
      g_strconcat(watch->type != FW_VALUE_REAL && fabs(value) > 0x1p53 ? "≈" : "", text, NULL);

  fw_pen_text(painter->pen, painter->pen->faint_ink, label, 0, y, painter->left - 8, 1);
}

static void
paint_values(const Painter *painter, const FwTrack *track, double y)
{
  FwPen *pen = painter->pen;
  g_autofree guint *firsts = find_columns(painter, &track->history->valued);
  /* Where hits are missing, what the variable held between the others is not known. */
  guint joins = track->event->counts.filtered + track->event->counts.lost == 0;
  guint first = firsts[0] - (firsts[0] ? joins : 0), end = firsts[painter->columns];
  double top = y + 10, height = painter->sight->plot_height - 18, least, greatest, scale;

  if (first == end)
    return;
  fw_track_value_range(track, first, end, &least, &greatest);
  scale = greatest > least ? height / (greatest - least) : 0;
  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, 0.12), painter->left, top + height,
              painter->columns, 1);
  label_value(painter, &track->event->watch, least, top + height);
  if (greatest > least) {
    fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, 0.12), painter->left, top,
                painter->columns, 1);
    label_value(painter, &track->event->watch, greatest, top);
  }
  fw_pen_colour(pen, fw_colour_hex(pen->is_dark ? 0x57e389 : 0x1b8553));
  for (int x = 0; x < painter->columns; x++) {
    guint from = firsts[x] - (firsts[x] ? joins : 0);
    double low, high;

    if (from == firsts[x + 1])
      continue;
    fw_track_value_range(track, from, firsts[x + 1], &low, &high);
    cairo_rectangle(pen->cr, painter->left + x - !joins,
                    round(top + height - (high - least) * scale) - 1, joins ? 1 : 3,
                    round((high - low) * scale) + 2 + !joins);
    cairo_fill(pen->cr);
  }
}

static void
paint_track(const Painter *painter, const FwTrack *track, double y)
{
  FwPen *pen = painter->pen;
  const FwCounts *counts = &track->event->counts;
  double width = painter->left + painter->columns,
         taken =
             fw_pen_text(pen, pen->ink, track->event->name, 0, y + HEADING / 2.0, width / 2, 0) +
             12;
  g_autofree char *range = fw_watch_describe(&track->event->watch);
  g_autofree char *hits = fw_format_count(track->hits.length);
  g_autofree char *label =
      fw_counts_seen(counts)
          ? g_strdup_printf(ngettext("%s hit", "%s hits", track->hits.length), hits)
          : g_strdup(_("No hits"));
  g_autoptr(GString) details = g_string_new(range);

  if (counts->filtered)
    g_string_append_printf(details, _(" · %llu filtered while recording"),
                           (unsigned long long)counts->filtered);
  if (counts->lost)
    g_string_append_printf(details, _(" · %llu lost"), (unsigned long long)counts->lost);
  fw_pen_text(pen, pen->faint_ink, details->str, taken, y + HEADING / 2.0, width - taken - 130, 0);
  if (track->rare.length)
    fw_pen_legend(pen, fw_colour_hex(RARE_COLOUR), _("From rare code"), width - 110,
                  y + HEADING / 2.0 - 2);
  paint_lane(painter, label, &track->hits, y += HEADING, LANE);
  paint_rare(painter, &track->rare, y);
  y += LANE;
  for (guint i = 0; painter->sight->by_thread && i < track->threads->len; i++) {
    const FwThreadHits *thread = &g_array_index(track->threads, FwThreadHits, i);
    g_autofree char *name =
        thread->task ? g_strdup_printf("  %s %" G_GINT64_FORMAT,
                                       thread->task->comm ? thread->task->comm : FW_UNKNOWN,
                                       thread->task->tid)
                     : g_strdup(_("Other threads"));

    paint_lane(painter, name, &thread->hits, y, THREAD_LANE);
    y += THREAD_LANE;
  }
  if (track->history->valued.length)
    paint_values(painter, track, y);
}

void
fw_timeline_paint(const FwTimelineSight *sight, FwPen *pen, double width)
{
  Painter painter = {sight, pen, fw_timeline_left(width),
                     (int)MAX(width - fw_timeline_left(width), 1)};
  double y = AXIS;

  fw_pen_time_axis(pen, sight->from_ns, sight->to_ns, painter.left, 2, painter.columns);
  for (guint i = 0; i < sight->timeline->tracks->len; i++) {
    const FwTrack *track = &g_array_index(sight->timeline->tracks, FwTrack, i);

    paint_track(&painter, track, y);
    y += track_height(sight, track);
  }
}

typedef struct {
  FwPicture picture;
  FwTimeline *timeline;
} Picture;

static FwTimelineSight
sight_of(FwPicture *picture)
{
  const FwTimeline *timeline = ((Picture *)picture)->timeline;

  return (FwTimelineSight){timeline, 0, (double)timeline->duration_ns, TRUE, 150};
}

static double
picture_height(FwPicture *picture, double width)
{
  FwTimelineSight sight = sight_of(picture);

  return MIN(fw_timeline_height(&sight), 30000);
}

static void
paint_picture(FwPicture *picture, FwPen *pen, double width, double height)
{
  FwTimelineSight sight = sight_of(picture);

  fw_timeline_paint(&sight, pen, width);
}

static char *
explain_picture(FwPicture *picture, guint32 sample)
{
  return fw_hit_explain(((Picture *)picture)->timeline->selection->profile, sample, FALSE);
}

static void
free_picture(FwPicture *picture)
{
  fw_timeline_free(((Picture *)picture)->timeline);
  g_free(picture);
}

FwPicture *
fw_timeline_picture(FwSelection *selection)
{
  return g_memdup2(&(Picture){{picture_height, paint_picture, explain_picture, free_picture},
                              fw_timeline_new(selection)},
                   sizeof(Picture));
}
