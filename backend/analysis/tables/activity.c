/* The strip is a grid with a row for each lane and a column for each bin of time. The lanes, and
 * the cell in which each sample lies, depend only on the event. So they are worked out once and
 * cached in the profile. A new filter then costs one pass that adds each selected sample to its
 * cell, and the lanes keep their places while the user narrows the selection.
 *
 * A strip that is zoomed in has bins of its own. It takes two more passes, which find each sample's
 * bin from its time: one over all samples, and one over the selected ones.
 *
 * Waits share only the lanes with this. lane-waits.c fills their bins. */
#include "analysis/tables/activity.h"

#include "base/bulk.h"
#include "base/int-map.h"
#include "filter/pick.h"

/* The samples of other events, and those without a time, are in a cell that is never shown. */
#define HIDDEN_CELL (FW_MAX_LANES * FW_ACTIVITY_BINS)
G_STATIC_ASSERT(HIDDEN_CELL <= G_MAXUINT16);

#define NS_PER_SECOND 1000000000
#define NS_DIGITS 9
/* A time clause has enough decimals to divide its length into at least this many steps. */
#define MIN_STEPS_IN_CLAUSE 100

/* The part of the activity that no filter changes. */
typedef struct {
  FwLanes lanes; /* with the cost of all samples in the whole recording */
  guint16 *cell_of_sample;
  guint64 n_samples;
} Grid;

static gboolean
is_shown(const FwProfile *profile, const FwEvent *event, guint32 sample)
{
  return fw_event_includes(event, fw_profile_event_index(profile, sample)) &&
         fw_profile_has(profile, sample, FW_FIELD_TIME);
}

/* A sample whose period is 0 counts as 1, so that it still leaves a mark. */
static inline guint64
cost_of(const FwProfile *profile, guint32 sample)
{
  guint64 cost = fw_profile_cost(profile, sample);

  return MAX(cost, 1);
}

static inline double
time_of(const FwProfile *profile, guint32 sample)
{
  guint64 time = fw_profile_value(profile, sample, FW_FIELD_TIME);

  return (double)(MAX(time, profile->start_ns) - profile->start_ns);
}

static guint
count_lanes_with_sums(const FwLanes *lanes)
{
  return lanes->n_lanes + 1 + lanes->n_processes;
}

/* Each part of the samples is added up into cells of its own. */
typedef struct {
  const FwProfile *profile;
  const Grid *grid;
  const guint32 *samples; /* NULL for all of the profile's */
  guint32 n_samples;
  double from_ns, bins_per_ns; /* the second is 0 for the grid's own bins */

  guint64 *costs[FW_MAX_PARTS];
  guint64 n_added[FW_MAX_PARTS];
} CellPass;

static void
add_up_part(gpointer data, guint part, gsize from, gsize to)
{
  CellPass *pass = data;
  const FwProfile *profile = pass->profile;
  const FwLanes *lanes = &pass->grid->lanes;
  const guint16 *cell_of_sample = pass->grid->cell_of_sample;
  guint64 *restrict costs = g_new0(guint64, (gsize)count_lanes_with_sums(lanes) * FW_ACTIVITY_BINS);
  guint64 n_added = 0;

  for (gsize i = from; fw_goes_on(i, to); i++) {
    guint32 sample = pass->samples ? pass->samples[i] : (guint32)i;
    guint cell = cell_of_sample[sample];
    guint bin = cell % FW_ACTIVITY_BINS;
    guint process;

    if (cell == HIDDEN_CELL)
      continue;
    if (pass->bins_per_ns > 0) {
      double place = (time_of(profile, sample) - pass->from_ns) * pass->bins_per_ns;

      if (place < 0 || place >= FW_ACTIVITY_BINS)
        continue;
      bin = (guint)place;
    }
    costs[cell / FW_ACTIVITY_BINS * FW_ACTIVITY_BINS + bin] += cost_of(profile, sample);
    n_added++;
    /* A process is more than the sum of its lanes if some of its threads are among the others. */
    process =
        lanes->n_processes > 0 ? lanes->process_of_task[fw_profile_task_id(profile, sample)] : 0;
    if (process != 0)
      costs[process * FW_ACTIVITY_BINS + bin] += cost_of(profile, sample);
  }
  pass->costs[part] = costs;
  pass->n_added[part] = n_added;
}

typedef enum { ALL_SAMPLES, SELECTED_SAMPLES } Series;

static guint64 *
bins_of(FwLane *lane, Series series)
{
  return series == ALL_SAMPLES ? lane->all : lane->selected;
}

/* Replaces one series of bins in each of @lanes. Returns how many samples are in them. */
static guint64
fill_bins(CellPass pass, FwLane *lanes, Series series)
{
  guint n_lanes = pass.grid->lanes.n_lanes;
  guint n_with_sums = count_lanes_with_sums(&pass.grid->lanes);
  guint64 *total = bins_of(&lanes[n_lanes], series);
  guint64 n_added = 0;

  for (guint lane = 0; lane < n_with_sums; lane++)
    memset(bins_of(&lanes[lane], series), 0, sizeof lanes->all);
  fw_bulk_pass(pass.n_samples, add_up_part, &pass);
  for (guint part = 0; part < FW_MAX_PARTS && pass.costs[part]; part++) {
    g_autofree guint64 *costs = pass.costs[part];

    for (guint lane = 0; lane < n_with_sums; lane++)
      for (guint bin = 0; bin < FW_ACTIVITY_BINS; bin++)
        bins_of(&lanes[lane], series)[bin] += costs[lane * FW_ACTIVITY_BINS + bin];
    n_added += pass.n_added[part];
  }
  for (guint lane = 0; lane < n_lanes; lane++)
    for (guint bin = 0; bin < FW_ACTIVITY_BINS; bin++)
      total[bin] += bins_of(&lanes[lane], series)[bin];
  return n_added;
}

static FwLanes
choose_lanes(const FwProfile *profile, const FwEvent *event)
{
  g_autofree FwWeight *weights = g_new0(FwWeight, profile->n_tasks);
  /* Ranked by their waits, idle threads would come first. So the time on the CPU decides. */
  const FwEvent *ranking = fw_event_has_waits(event) && profile->clock ? profile->clock : event;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (is_shown(profile, event, i))
      weights[fw_profile_task_id(profile, i)].samples++;
    if (is_shown(profile, ranking, i))
      weights[fw_profile_task_id(profile, i)].cost += cost_of(profile, i);
  }
  return fw_lanes_choose(profile, weights);
}

static gpointer
make_grid(const FwProfile *profile, gconstpointer data)
{
  const FwEvent *event = data;
  Grid *grid = g_atomic_rc_box_new0(Grid);
  double bins_per_ns = FW_ACTIVITY_BINS / (double)fw_profile_duration(profile);
  CellPass pass = {.profile = profile, .grid = grid, .n_samples = profile->n_samples};

  grid->lanes = choose_lanes(profile, event);
  if (fw_event_has_waits(event))
    return grid;
  grid->cell_of_sample = fw_bulk_new(guint16, profile->n_samples);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    double bin;

    if (!is_shown(profile, event, i)) {
      grid->cell_of_sample[i] = HIDDEN_CELL;
      continue;
    }
    bin = time_of(profile, i) * bins_per_ns;
    grid->cell_of_sample[i] =
        grid->lanes.lane_of_task[fw_profile_task_id(profile, i)] * FW_ACTIVITY_BINS +
        (guint)MIN(bin, FW_ACTIVITY_BINS - 1);
  }
  grid->n_samples = fill_bins(pass, grid->lanes.lanes, ALL_SAMPLES);
  return grid;
}

static void
clear_grid(gpointer data)
{
  Grid *grid = data;

  fw_lanes_clear(&grid->lanes);
  g_free(grid->cell_of_sample);
}

static void
add_selected(FwActivity *activity, const Grid *grid)
{
  const FwSelection *selection = activity->selection;
  CellPass pass = {
      .profile = selection->profile,
      .grid = grid,
      .samples = selection->samples,
      .n_samples = selection->n_samples,
  };

  fill_bins(pass, activity->lanes, SELECTED_SAMPLES);
  for (guint i = 0; i < count_lanes_with_sums(&grid->lanes); i++)
    for (guint bin = 0; bin < FW_ACTIVITY_BINS; bin++)
      activity->lanes[i].selected_cost += activity->lanes[i].selected[bin];
}

static void
zoom_in(FwActivity *activity, const Grid *grid)
{
  const FwSelection *selection = activity->selection;
  CellPass pass = {
      .profile = selection->profile,
      .grid = grid,
      .n_samples = selection->profile->n_samples,
      .from_ns = activity->from_ns,
      .bins_per_ns = FW_ACTIVITY_BINS / (activity->to_ns - activity->from_ns),
  };

  activity->n_samples = fill_bins(pass, activity->lanes, ALL_SAMPLES);
  pass.samples = selection->samples;
  pass.n_samples = selection->n_samples;
  fill_bins(pass, activity->lanes, SELECTED_SAMPLES);
}

FwActivity *
fw_activity_new_between(FwSelection *selection, double from_ns, double to_ns)
{
  FwProfile *profile = selection->profile;
  const FwEvent *event = selection->event;
  Grid *grid = fw_profile_memo(profile, FW_MEMO_LANES, fw_pair(event->is_wall_clock, event->index),
                               make_grid, clear_grid, event);
  gsize lane_bytes = count_lanes_with_sums(&grid->lanes) * sizeof(FwLane);
  FwActivity *activity = g_malloc(sizeof *activity + lane_bytes);

  *activity = (FwActivity){
      .selection = fw_selection_ref(selection),
      .from_ns = from_ns,
      .to_ns = to_ns,
      .n_samples = grid->n_samples,
      .n_lanes = grid->lanes.n_lanes,
      .n_processes = grid->lanes.n_processes,
  };
  memcpy(activity->lanes, grid->lanes.lanes, lane_bytes);
  if (fw_event_has_waits(event)) {
    activity->uses = fw_lanes_add_waits(&grid->lanes, activity->lanes, selection, from_ns, to_ns);
  } else {
    add_selected(activity, grid);
    if (to_ns - from_ns < (double)fw_profile_duration(profile))
      zoom_in(activity, grid);
  }
  g_atomic_rc_box_release_full(grid, clear_grid);
  return activity;
}

FwActivity *
fw_activity_new(FwSelection *selection)
{
  return fw_activity_new_between(selection, 0, (double)fw_profile_duration(selection->profile));
}

void
fw_activity_free(FwActivity *activity)
{
  fw_selection_unref(activity->selection);
  g_free(activity->uses);
  g_free(activity);
}

gboolean
fw_activity_is_chosen(const FwActivity *activity, guint index)
{
  const FwLane *lane = &activity->lanes[index];

  return lane->kind != FW_LANE_ALL && lane->selected_cost > 0 &&
         (fw_filter_fields(activity->selection->filter_tree) & FW_THREAD_FIELDS) != 0;
}

/* The filter language never follows the locale, so this avoids printing a real. */
static char *
format_seconds(guint64 steps, guint64 step_ns, int n_decimals)
{
  guint64 steps_per_second = NS_PER_SECOND / step_ns;

  return g_strdup_printf("%" G_GUINT64_FORMAT ".%0*" G_GUINT64_FORMAT "s", steps / steps_per_second,
                         n_decimals, steps % steps_per_second);
}

char *
fw_time_clause(guint64 from_ns, guint64 to_ns)
{
  guint64 step_ns = 1; /* what the last decimal is worth */
  int n_decimals = NS_DIGITS;
  g_autofree char *from = NULL;
  g_autofree char *to = NULL;

  while (n_decimals > 1 && step_ns * 10 * MIN_STEPS_IN_CLAUSE <= to_ns - from_ns) {
    step_ns *= 10;
    n_decimals--;
  }
  /* Both ends are rounded outwards. */
  from = format_seconds(from_ns / step_ns, step_ns, n_decimals);
  to = format_seconds((to_ns + step_ns - 1) / step_ns, step_ns, n_decimals);
  return g_strdup_printf("time in %s..%s", from, to);
}
