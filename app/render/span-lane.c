/* There can be millions of spans, so the lane is painted by columns of pixels. A column shows the
 * span at its left edge. Most gaps are far narrower than a pixel, so a column in which one begins
 * gets a mark along the lane's top. */
#include "render/span-lane.h"

#include <math.h>

#define GAP_MARK_HEIGHT 4
#define STRIPE_WIDTH 3
#define TEXT_MARGIN 5
#define LEAST_TEXT_WIDTH 48
#define LEAST_NAME_WIDTH 200
/* A stretch this wide is set off from the one before it. */
#define LEAST_SEPARATED_WIDTH 4
#define BLOCK_SHADE 0.35
#define IDLE_SHADE 0.05
#define STRIPE_SHADE 0.5
/* Blocks are aligned to this, so the address's lower bits say nothing. */
#define BLOCK_ALIGNMENT 16

typedef struct {
  const FwProfile *profile;
  const FwTrack *track;
  const FwSpanLists *spans;
  const FwTimeScale *scale;
  FwPen *pen;
  double top, height;
} Painter;

static double
time_of_column(const Painter *painter, int x)
{
  const FwTimeScale *scale = painter->scale;

  return scale->from_ns + x * (scale->to_ns - scale->from_ns) / floor(scale->width);
}

/* Before its first span, a watch is where it was set. */
static FwWatchSpan
span_at(const Painter *painter, int index)
{
  if (index < 0)
    return (FwWatchSpan){.address = painter->track->event->watch.address};
  return painter->profile->watch_spans[painter->spans->all.samples[index]];
}

/* The address, and the name of what lies there if the span has a hit that tells it. */
static char *
name_block(const Painter *painter, int index, gboolean has_room)
{
  const FwHitList *all = &painter->spans->all, *hits = &painter->track->history->hits;
  guint hit = fw_hit_list_find(hits, index < 0 ? 0 : (double)all->times[index]);
  guint next = index + 1;
  guint64 address = span_at(painter, index).address;
  const FwData *data = NULL;

  if (hit < hits->length && (next == all->length || hits->times[hit] < all->times[next]))
    data = fw_profile_data(painter->profile, hits->samples[hit]);
  if (has_room && data && (data->kind == FW_DATA_BLOCK || data->kind == FW_DATA_VARIABLE))
    return g_strdup_printf("0x%" G_GINT64_MODIFIER "x  %s", address, data->object);
  return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address);
}

static void
paint_stripes(const Painter *painter, double left, double width)
{
  FwPen *pen = painter->pen;
  FwColour colour = fw_colour_mix(pen->paper, fw_colour_hex(FW_GAP_COLOUR), STRIPE_SHADE);

  for (int x = 0; x < width; x += 2 * STRIPE_WIDTH)
    fw_pen_fill(pen, colour, left + x, painter->top, fmin(STRIPE_WIDTH, width - x),
                painter->height);
}

static FwColour
colour_of_span(const FwPen *pen, FwWatchSpan span)
{
  guint64 block = span.address / BLOCK_ALIGNMENT;

  if (span.state != FW_SPAN_WATCHED)
    return fw_colour_mix(pen->paper, pen->ink, IDLE_SHADE);
  return fw_colour_mix(pen->paper, fw_colour_series(g_int64_hash(&block)), BLOCK_SHADE);
}

static void
paint_stretch(const Painter *painter, int index, int first_column, int end_column)
{
  FwPen *pen = painter->pen;
  FwWatchSpan span = span_at(painter, index);
  double left = painter->scale->left + first_column;
  double width = end_column - first_column;
  const char *state = fw_span_state_describe(span.state);
  g_autofree char *label = NULL;

  fw_pen_fill(pen, colour_of_span(pen, span), left, painter->top, width, painter->height);
  if (fw_span_is_gap(span.state))
    paint_stripes(painter, left, width);
  if (first_column > 0 && width >= LEAST_SEPARATED_WIDTH)
    fw_pen_fill(pen, pen->faint_ink, left, painter->top, 1, painter->height);
  if (width < LEAST_TEXT_WIDTH)
    return;
  label = state ? g_strdup(state) : name_block(painter, index, width >= LEAST_NAME_WIDTH);
  fw_pen_text(pen, state ? pen->faint_ink : pen->ink, label, left + TEXT_MARGIN,
              painter->top + painter->height / 2, width - 2 * TEXT_MARGIN, 0);
}

static void
paint_gap_marks(const Painter *painter)
{
  const FwHitList *gaps = &painter->spans->gaps;

  for (int x = 0; x < (int)painter->scale->width; x++)
    if (fw_hit_list_find(gaps, time_of_column(painter, x)) <
        fw_hit_list_find(gaps, time_of_column(painter, x + 1)))
      fw_pen_fill(painter->pen, fw_colour_hex(FW_GAP_COLOUR), painter->scale->left + x - 1,
                  painter->top, 2, GAP_MARK_HEIGHT);
}

void
fw_span_lane_paint(const FwProfile *profile, const FwTrack *track, const FwTimeScale *scale,
                   FwPen *pen, double y)
{
  Painter painter = {
      .profile = profile,
      .track = track,
      .spans = &track->history->spans,
      .scale = scale,
      .pen = pen,
      .top = y + 1,
      .height = FW_SPAN_LANE_HEIGHT - 2,
  };
  int n_columns = (int)scale->width;
  int index = fw_span_lists_find(painter.spans, scale->from_ns);
  int first_column = 0;

  for (int x = 1; x <= n_columns; x++) {
    int here = fw_span_lists_find(painter.spans, time_of_column(&painter, x));

    if (here == index && x < n_columns)
      continue;
    paint_stretch(&painter, index, first_column, x);
    index = here;
    first_column = x;
  }
  paint_gap_marks(&painter);
}
