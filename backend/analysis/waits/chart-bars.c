/* The time that a thread has spent in a state up to some moment only grows. So its time between two
 * moments is a difference of two such sums, however many slices lie between them.
 *
 * A cursor carries the sums along the edges of the bars. Over a few slices it steps. Over many,
 * it searches for its new place, takes the sums from the thread's index, and steps from the start
 * of that block. Either way a bar costs at most a search and a block of steps.
 *
 * A short wait that was kept stands for others that were not. Their time is known only as an
 * average, so it is spread evenly over the time without waits in a group of columns. */
#include "analysis/waits/chart-bars.h"

#include <math.h>

/* An estimate needs this much time to be more than noise, and is left out unless several such
 * stretches are in sight. Its columns are a multiple of those of a crowded bar. */
#define ESTIMATE_NS 20e6
#define LEAST_ESTIMATES 4
#define ESTIMATE_COLUMNS (4UL * FW_CROWDED_BAR_COLUMNS)

/* More slices than this make the columns of a bar crowded. */
#define CROWD 2

typedef struct {
  const FwChart *chart;
  const FwChartThread *thread;
  guint32 next;       /* the first slice that has not ended */
  FwStateTimes ended; /* of the slices before it */
} Cursor;

/* As fw_chart_slice_after(). The slice is usually near, and a search of the whole thread would miss
 * the cache at every step. So this doubles its reach until that is far enough. */
static guint32
find_ahead(const Cursor *cursor, guint64 ns)
{
  const FwSlice *ahead = &cursor->thread->slices[cursor->next];
  gsize n_left = cursor->thread->n_slices - cursor->next, reach = FW_CROWDED_BAR_COLUMNS;

  while (reach < n_left && ahead[reach].end_ns <= ns)
    reach *= 2;
  return cursor->next + fw_slices_count_ended(ahead, MIN(reach, n_left), ns);
}

/* A cursor only moves forwards. */
static void
move_to(Cursor *cursor, guint64 ns)
{
  const FwChartThread *thread = cursor->thread;
  gsize far = (gsize)cursor->next + FW_SLICES_IN_BLOCK;

  if (far < thread->n_slices && thread->slices[far].end_ns <= ns) {
    guint32 block = find_ahead(cursor, ns) / FW_SLICES_IN_BLOCK;

    cursor->next = block * FW_SLICES_IN_BLOCK;
    cursor->ended = thread->before_block[block];
  }
  while (cursor->next < thread->n_slices && thread->slices[cursor->next].end_ns <= ns)
    fw_state_times_add(&cursor->ended, cursor->chart, &thread->slices[cursor->next++]);
}

/* The cursor's next slice if that begins before @ns, or else NULL. */
static const FwSlice *
slice_begun_before(const Cursor *cursor, guint64 ns)
{
  const FwSlice *slice = &cursor->thread->slices[cursor->next];

  return cursor->next < cursor->thread->n_slices && slice->start_ns < ns ? slice : NULL;
}

static FwStateTimes
times_until(Cursor *cursor, guint64 ns)
{
  const FwSlice *unfinished;
  FwStateTimes times;

  move_to(cursor, ns);
  times = cursor->ended;
  unfinished = slice_begun_before(cursor, ns);
  if (unfinished)
    times.covered[unfinished->state] += ns - unfinished->start_ns;
  return times;
}

static guint64
life_between(const FwChartThread *thread, guint64 from_ns, guint64 to_ns)
{
  guint64 start = MAX(from_ns, thread->slices[0].start_ns);
  guint64 end = MIN(to_ns, thread->slices[thread->n_slices - 1].end_ns);

  return start < end ? end - start : 0;
}

static guint64
waiting_between(const FwStateTimes *before, const FwStateTimes *after)
{
  guint64 waiting = 0;

  for (guint state = 0; state < FW_N_STATES; state++)
    if (state != FW_STATE_RUNNING)
      waiting += after->covered[state] - before->covered[state];
  return waiting;
}

/* Of the slices from @first to the cursor's, the one at @middle_ns; or else @first. */
static const FwSlice *
choose_slice(const Cursor *cursor, const FwSlice *first, guint64 middle_ns)
{
  const FwChartThread *thread = cursor->thread;
  guint32 last = MIN(cursor->next, thread->n_slices - 1);
  guint32 n_slices = &thread->slices[last] - first + 1;
  guint32 found = fw_slices_count_ended(first, n_slices, middle_ns);

  return found < n_slices && first[found].start_ns <= middle_ns ? &first[found] : first;
}

/* Where the bar ends that begins at @column, which is where the cursor is. */
static guint64
find_bar_end(const Cursor *cursor, const FwChartGrid *grid, guint64 column)
{
  const FwSlice *next = &cursor->thread->slices[cursor->next];
  guint32 n_left = cursor->thread->n_slices - cursor->next;
  guint64 from_ns = fw_chart_grid_edge(grid, column);
  guint64 crowded_ns = fw_chart_grid_edge(grid, column + FW_CROWDED_BAR_COLUMNS);
  guint64 change_ns;

  if (n_left == 0)
    return G_MAXUINT64;
  if (column % FW_CROWDED_BAR_COLUMNS == 0 && n_left > CROWD && next[CROWD].start_ns < crowded_ns) {
    guint32 index = MIN(find_ahead(cursor, crowded_ns), cursor->thread->n_slices - 1);
    const FwSlice *last = &cursor->thread->slices[index];

    /* The ends of a slice that is wider than such a bar stay exact. */
    if (MAX(next->end_ns - next->start_ns, last->end_ns - last->start_ns) <= crowded_ns - from_ns)
      return column + FW_CROWDED_BAR_COLUMNS;
  }
  change_ns = next->start_ns > from_ns ? next->start_ns : next->end_ns;
  return MAX((guint64)((double)change_ns / grid->ns_per_column), column + 1);
}

/* Fills in @bar, and moves the cursor and its @times from the bar's start to its end. */
static void
measure_bar(Cursor *cursor, FwStateTimes *times, const FwChartGrid *grid, FwChartBar *bar)
{
  guint64 from_ns = fw_chart_grid_edge(grid, bar->from), to_ns = fw_chart_grid_edge(grid, bar->to);
  const FwSlice *first = slice_begun_before(cursor, to_ns);
  FwStateTimes after = times_until(cursor, to_ns);
  float part_per_ns = 1 / (float)MAX(to_ns - from_ns, 1);

  for (guint state = 0; state < FW_N_STATES; state++)
    bar->measured[state] = (float)(after.covered[state] - times->covered[state]) * part_per_ns;
  if (cursor->chart->waits) {
    guint64 life = life_between(cursor->thread, from_ns, to_ns);

    bar->measured[FW_STATE_RUNNING] = (float)(life - waiting_between(times, &after)) * part_per_ns;
  }
  if (first)
    bar->slice = choose_slice(cursor, first, from_ns + (to_ns - from_ns) / 2);
  *times = after;
}

/* How the unseen waits divide the time without waits, in one group of columns. */
typedef struct {
  Cursor cursor;
  guint64 n_columns;
  guint64 end; /* the column after the group */
  float parts[FW_N_STATES];
  float rest;
} Estimate;

static void
estimate_around(Estimate *estimate, const FwChartGrid *grid, guint64 column)
{
  guint64 start = column - column % estimate->n_columns;
  guint64 from_ns = fw_chart_grid_edge(grid, start);
  guint64 to_ns = fw_chart_grid_edge(grid, start + estimate->n_columns);
  FwStateTimes before = times_until(&estimate->cursor, from_ns);
  FwStateTimes after = times_until(&estimate->cursor, to_ns);
  guint64 life = life_between(estimate->cursor.thread, from_ns, to_ns);
  guint64 room = life - waiting_between(&before, &after), unseen = 0;

  for (guint state = 0; state < FW_N_STATES; state++)
    unseen += after.unseen[state] - before.unseen[state];
  /* By chance, the kept waits can stand for more time than there was. */
  room = MAX(room, MAX(unseen, 1));
  for (guint state = 0; state < FW_N_STATES; state++)
    estimate->parts[state] = (float)(after.unseen[state] - before.unseen[state]) / (float)room;
  estimate->rest = (float)(room - unseen) / (float)room;
  estimate->end = start + estimate->n_columns;
}

static void
add_estimate(FwChartBar *bar, const Estimate *estimate)
{
  for (guint state = 0; state < FW_N_STATES; state++)
    bar->estimated[state] = bar->measured[FW_STATE_RUNNING] * estimate->parts[state];
  bar->measured[FW_STATE_RUNNING] *= estimate->rest;
}

void
fw_chart_bars(const FwChart *chart, const FwChartThread *thread, const FwChartGrid *grid,
              GArray *bars)
{
  guint64 column = grid->first - grid->first % FW_CROWDED_BAR_COLUMNS;
  guint64 end = grid->first + grid->n_columns;
  Cursor cursor = {.chart = chart, .thread = thread};
  FwStateTimes times = times_until(&cursor, fw_chart_grid_edge(grid, column));
  Estimate estimate = {
      .cursor = {.chart = chart, .thread = thread},
      .n_columns =
          (guint64)ceil(ESTIMATE_NS / grid->ns_per_column / ESTIMATE_COLUMNS) * ESTIMATE_COLUMNS,
  };
  gboolean has_estimates =
      fw_chart_has_unseen_waits(thread) && estimate.n_columns * LEAST_ESTIMATES <= grid->n_columns;

  g_array_set_size(bars, 0);
  while (column < end) {
    FwChartBar bar = {.from = column, .to = find_bar_end(&cursor, grid, column)};

    if (bar.to > column + FW_CROWDED_BAR_COLUMNS)
      bar.to = MIN(bar.to, end);
    if (has_estimates) {
      if (column >= estimate.end)
        estimate_around(&estimate, grid, column);
      bar.to = MIN(bar.to, estimate.end);
    }
    measure_bar(&cursor, &times, grid, &bar);
    if (has_estimates)
      add_estimate(&bar, &estimate);
    g_array_append_val(bars, bar);
    column = bar.to;
  }
}
