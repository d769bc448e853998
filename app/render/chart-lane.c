/* A lane is painted from its bars, so the work depends on its size on the screen.
 *
 * In the band, each bar is divided by how its time was spent. A long wait fills its bars and so
 * becomes a box; many short ones become a stacked graph. Below the band, each bar has the stack of
 * one slice, and a function's box runs on for as long as the bars agree on it and on all its
 * callers. */
#include "render/chart-lane.h"

#include "render/flame-colours.h"

#include <math.h>

/* These are in pixels. */
#define MIN_PART_HEIGHT 2
#define MIN_WIDTH_FOR_GAP 6
#define MIN_WIDTH_FOR_TICK 8
#define TICK_HEIGHT 4
#define CUT_HEIGHT 3

/* A bar with more parts than this gives each at least one pixel, and not MIN_PART_HEIGHT. */
#define FEW_PARTS 2
/* A part of 1, but for rounding. */
#define WHOLE 0.999F

#define DARK_GREY 0x5e5c64
/* How much of the paper's colour is in a call that the filter leaves out. */
#define FADING 0.75

void
fw_chart_add_box(FwChartPainter *painter, const FwChartItem *item, int x, int y, int width,
                 int height)
{
  if (width < painter->least_box_width)
    return;
  fw_pen_box(painter->pen, x, y, width, height, painter->items->len);
  g_array_append_vals(painter->items, item, 1);
}

static const FwChartBar *
bar_at(const FwChartPainter *painter, guint index)
{
  return &g_array_index(painter->bars, FwChartBar, index);
}

/* Where @column begins, or the nearest edge of the lane. */
static int
x_of(const FwChartPainter *painter, guint64 column)
{
  const FwChartGrid *grid = &painter->grid;

  return painter->raster.area.x +
         (int)(CLAMP(column, grid->first, grid->first + grid->n_columns) - grid->first);
}

/* The band */

/* A bar that is being filled from the bottom up. */
typedef struct {
  const FwRaster *raster;
  int x, width, bottom;
  float filled; /* from 0 to 1 */
  int height;
} Filling;

/* Edges are rounded, and not heights, so that the parts fill the band exactly. */
static void
fill_part(Filling *filling, float part, guint32 colour, int least_height, int room_above)
{
  int end;

  filling->filled += part;
  end = (int)lrintf(filling->filled * FW_CHART_BAND_HEIGHT);
  end = MIN(MAX(end, filling->height + least_height), FW_CHART_BAND_HEIGHT - room_above);
  fw_raster_fill(filling->raster, colour, filling->x, filling->bottom - end, filling->width,
                 end - filling->height);
  filling->height = end;
}

/* Whatever was measured stays visible, however short it is. */
static void
paint_bar(const FwChartPainter *painter, const FwChartBar *bar, int left, int right, int y)
{
  Filling filling = {
      .raster = &painter->raster,
      .x = left,
      .width = right - left,
      .bottom = y + FW_CHART_BAND_HEIGHT,
  };
  int n_above = 0, least_height;

  for (guint state = 0; state < FW_N_STATES; state++)
    n_above += bar->measured[state] > 0;
  least_height = n_above <= FEW_PARTS ? MIN_PART_HEIGHT : 1;
  for (guint place = 0; place < FW_N_STATES; place++) {
    guint state = fw_state_at(place);

    if (bar->measured[state] > 0) {
      n_above--;
      fill_part(&filling, bar->measured[state], painter->measured_colours[state], least_height,
                n_above * least_height);
    }
    if (bar->estimated[state] > 0)
      fill_part(&filling, bar->estimated[state], painter->estimated_colours[state], 0,
                n_above * least_height);
  }
}

/* Whether the bar at @index is a single column in which one long state gives way to another. */
static gboolean
is_border(const FwChartPainter *painter, guint index)
{
  const FwChartBar *bar = bar_at(painter, index);

  if (index == 0 || index + 1 == painter->bars->len || bar->to - bar->from > 1)
    return FALSE;
  for (guint state = 0; state < FW_N_STATES; state++)
    if (bar->measured[state] > 0 && bar[-1].measured[state] < WHOLE &&
        bar[1].measured[state] < WHOLE)
      return FALSE;
  return TRUE;
}

/* A divided border would look like a step, so it is painted like one of its sides. */
static void
paint_bars(const FwChartPainter *painter, int y)
{
  for (guint i = 0; i < painter->bars->len; i++) {
    const FwChartBar *bar = bar_at(painter, i), *look = bar;

    if (is_border(painter, i))
      look = bar->slice == bar[-1].slice ? bar - 1 : bar + 1;
    paint_bar(painter, look, x_of(painter, bar->from), x_of(painter, bar->to), y);
  }
}

/* A tick shows the instant that was measured. */
static void
paint_tick(const FwChartPainter *painter, const FwSlice *sample, int y)
{
  double ns = (double)fw_chart_time_of(painter->layout->chart, sample->sample);
  double column = floor(ns / painter->grid.ns_per_column) - (double)painter->grid.first;

  if (column >= 0 && column < painter->grid.n_columns)
    fw_raster_fill(&painter->raster, DARK_GREY, painter->raster.area.x + (int)column,
                   y + FW_CHART_BAND_HEIGHT - TICK_HEIGHT, 1, TICK_HEIGHT);
}

static void
add_slices(FwChartPainter *painter, guint thread, int y)
{
  int left = painter->raster.area.x;

  for (guint i = 0; i < painter->bars->len; i++) {
    const FwSlice *slice = bar_at(painter, i)->slice;
    FwChartItem item = {.kind = FW_CHART_SLICE, .thread = thread, .first = slice, .last = slice};
    int right = x_of(painter, bar_at(painter, i)->to);

    if (i + 1 < painter->bars->len && bar_at(painter, i + 1)->slice == slice)
      continue;
    if (!slice)
      item.kind = FW_CHART_GAP;
    else if (!slice->is_wait && right - left >= MIN_WIDTH_FOR_TICK)
      paint_tick(painter, slice, y);
    fw_chart_add_box(painter, &item, left, y, right - left, FW_CHART_BAND_HEIGHT + 1);
    left = right;
  }
}

/* The calls */

/* A box that has not yet ended. */
typedef struct {
  guint32 stack;
  int left;
  const FwSlice *first;
} Call;

typedef struct {
  FwChartPainter *painter;
  guint thread;
  int top;
  guint n_rows;
  Call *calls; /* one for each row */
  guint n_calls;
  const FwSlice *last;  /* of the previous bar */
  gboolean hides_calls; /* some bar of the lowest box has a deeper stack */
} Calls;

static guint32
call_colour(FwChartPainter *painter, const FwSymbol *symbol, gboolean is_selected)
{
  const guint32 is_known = 1 << 24; /* the map cannot hold black */
  guint64 key = fw_pair(is_selected, symbol->id);
  guint32 known = fw_int_map_get(&painter->call_colours, key);

  if (!known) {
    FwColour colour = fw_flame_symbol_colour(painter->pen, symbol);

    if (!is_selected)
      colour = fw_colour_mix(colour, painter->pen->paper, FADING);
    known = fw_int_map_intern(&painter->call_colours, key, fw_colour_to_hex(colour) | is_known);
  }
  return known & ~is_known;
}

/* Ends the innermost box at @right. */
static void
end_call(Calls *calls, int right)
{
  FwChartPainter *painter = calls->painter;
  const cairo_rectangle_int_t *area = &painter->raster.area;
  guint row = --calls->n_calls;
  const Call *call = &calls->calls[row];
  const FwSymbol *symbol = fw_profile_leaf(painter->layout->chart->selection->profile, call->stack);
  int x = call->left, y = calls->top + (int)row * FW_CHART_CALL_ROW;
  int width = right - call->left;
  int fill_width = width >= MIN_WIDTH_FOR_GAP ? width - 1 : width;
  FwChartItem item = {
      .kind = FW_CHART_CALL,
      .thread = calls->thread,
      .first = call->first,
      .last = calls->last,
      .stack = call->stack,
      .hides_calls = calls->hides_calls,
  };

  calls->hides_calls = FALSE;
  if (y + FW_CHART_CALL_ROW <= area->y || y >= area->y + area->height)
    return;
  fw_raster_fill(&painter->raster, call_colour(painter, symbol, call->first->is_selected), x, y,
                 fill_width, FW_CHART_CALL_ROW - 1);
  if (item.hides_calls)
    fw_raster_fill(&painter->raster, DARK_GREY, x, y + FW_CHART_CALL_ROW, fill_width, CUT_HEIGHT);
  fw_chart_add_box(painter, &item, x, y, width, FW_CHART_CALL_ROW);
}

/* Lists the stacks of the calls in @slice, from the innermost one. @slice may be NULL. */
static void
list_calls(const FwChart *chart, const FwSlice *slice, GArray *stacks)
{
  const FwProfile *profile = chart->selection->profile;
  guint32 stack = slice ? fw_chart_shown_stack(chart, profile->stack[slice->sample]) : 0;

  g_array_set_size(stacks, 0);
  while (stack != 0) {
    g_array_append_val(stacks, stack);
    stack = fw_chart_shown_stack(chart, profile->stacks[stack].parent);
  }
}

static void
turn_to(Calls *calls, int x, const FwSlice *slice, const GArray *stacks)
{
  const FwProfile *profile = calls->painter->layout->chart->selection->profile;
  guint depth = MIN(stacks->len, calls->n_rows), n_same = 0;

  while (n_same < MIN(depth, calls->n_calls) && slice->is_selected == calls->last->is_selected &&
         fw_profile_leaf(profile, calls->calls[n_same].stack) ==
             fw_profile_leaf(profile, g_array_index(stacks, guint32, stacks->len - 1 - n_same)))
    n_same++;
  while (calls->n_calls > n_same)
    end_call(calls, x);
  for (; calls->n_calls < depth; calls->n_calls++)
    calls->calls[calls->n_calls] = (Call){
        .stack = g_array_index(stacks, guint32, stacks->len - 1 - calls->n_calls),
        .left = x,
        .first = slice,
    };
  if (stacks->len > calls->n_rows)
    calls->hides_calls = TRUE;
  calls->last = slice;
}

static void
paint_calls(FwChartPainter *painter, guint thread, int top)
{
  const FwChart *chart = painter->layout->chart;
  guint n_rows = chart->threads[thread].usual_depth;
  g_autofree Call *rows = g_new0(Call, n_rows);
  g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(guint32));
  Calls calls = {.painter = painter, .thread = thread, .top = top, .n_rows = n_rows, .calls = rows};

  for (guint i = 0; i < painter->bars->len; i++) {
    const FwSlice *slice = bar_at(painter, i)->slice;

    if (slice != calls.last) {
      list_calls(chart, slice, stacks);
      turn_to(&calls, x_of(painter, bar_at(painter, i)->from), slice, stacks);
    }
  }
  while (calls.n_calls > 0)
    end_call(&calls, x_of(painter, G_MAXUINT64));
}

void
fw_chart_paint_lane(FwChartPainter *painter, guint thread, int top)
{
  const FwChart *chart = painter->layout->chart;

  fw_chart_bars(chart, &chart->threads[thread], &painter->grid, painter->bars);
  paint_bars(painter, top + FW_CHART_BAND_TOP);
  add_slices(painter, thread, top + FW_CHART_BAND_TOP);
  if (painter->layout->lanes[thread] == FW_LANE_OPEN)
    paint_calls(painter, thread, top + FW_CHART_BAND_ROW);
}
