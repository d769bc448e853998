/* The strip is a grid with a row for each lane and a column for each bin of time. The lanes, and
 * the cell in which each sample lies, depend only on the event. So they are worked out once and
 * cached in the profile. A new filter then costs one pass that adds each selected sample to its
 * cell, and the lanes keep their places while the user narrows the selection. */
#include "analysis/tables/activity.h"

#include "analysis/tables/task-groups.h"
#include "base/bulk.h"

#define N_CELLS (FW_MAX_LANES * FW_ACTIVITY_BINS)
/* The samples of other events, and those without a time, go to a cell that is never shown. */
#define HIDDEN_CELL N_CELLS
G_STATIC_ASSERT(HIDDEN_CELL <= G_MAXUINT16);

#define NS_PER_SECOND 1000000000
#define NS_DIGITS 9
/* A time clause has enough decimals to divide its length into at least this many steps. */
#define MIN_STEPS_IN_CLAUSE 100

/* The part of the activity that no filter changes. */
typedef struct {
  guint16 *cell_of_sample;
  guint n_lanes;
  FwLane lanes[FW_MAX_LANES];
} Grid;

static gboolean
is_shown(const FwProfile *profile, const FwEvent *event, guint32 sample)
{
  return profile->event[sample] == event->index && fw_profile_has(profile, sample, FW_FIELD_TIME);
}

/* A sample whose period is 0 counts as 1, so that it still leaves a mark. */
static inline guint64
cost_of(const FwProfile *profile, guint32 sample)
{
  guint64 cost = fw_profile_cost(profile, sample);

  return MAX(cost, 1);
}

static FwTaskGroups
group_tasks(const FwProfile *profile, const FwEvent *event)
{
  g_autofree FwWeight *weights = g_new0(FwWeight, profile->n_tasks);
  FwTaskGroups threads;

  for (guint32 i = 0; i < profile->n_samples; i++)
    if (is_shown(profile, event, i))
      fw_weight_add(&weights[profile->task[i]],
                    (FwWeight){.samples = 1, .cost = cost_of(profile, i)});

  threads = fw_task_groups_find(profile, FW_GROUP_BY_THREAD, weights);
  if (threads.n_groups <= FW_MAX_LANES)
    return threads;
  fw_task_groups_clear(&threads);
  return fw_task_groups_find(profile, FW_GROUP_BY_NAME, weights);
}

static int
costliest_first(gconstpointer left, gconstpointer right, gpointer data)
{
  const FwTaskGroup *groups = data;
  const FwTaskGroup *a = &groups[*(const guint32 *)left];
  const FwTaskGroup *b = &groups[*(const guint32 *)right];

  return FW_COMPARE(b->weight.cost, a->weight.cost);
}

/* Names the lanes of @grid, and returns the lane of each task. */
static guint32 *
choose_lanes(Grid *grid, const FwProfile *profile, const FwEvent *event)
{
  g_auto(FwTaskGroups) groups = group_tasks(profile, event);
  g_autofree guint32 *ranking = g_new(guint32, groups.n_groups + 1);
  g_autofree guint32 *lane_of_group = g_new0(guint32, groups.n_groups + 1);
  guint32 *lane_of_task = g_new0(guint32, profile->n_tasks);

  for (guint32 i = 0; i < groups.n_groups; i++)
    ranking[i] = i;
  g_qsort_with_data(ranking, (int)groups.n_groups, sizeof *ranking, costliest_first, groups.groups);

  grid->n_lanes = MIN(groups.n_groups, FW_MAX_LANES);
  for (guint32 rank = 0; rank < groups.n_groups; rank++) {
    const FwTaskGroup *group = &groups.groups[ranking[rank]];
    guint32 lane = MIN(rank, FW_MAX_LANES - 1);

    lane_of_group[ranking[rank]] = lane;
    grid->lanes[lane].task = &profile->tasks[group->last_task];
    grid->lanes[lane].n_threads += group->n_threads;
  }
  if (groups.n_groups > FW_MAX_LANES)
    grid->lanes[FW_MAX_LANES - 1].task = NULL;

  for (guint32 id = 1; id < profile->n_tasks; id++)
    lane_of_task[id] = lane_of_group[groups.of_task[id]];
  return lane_of_task;
}

static gpointer
make_grid(const FwProfile *profile, gconstpointer data)
{
  const FwEvent *event = data;
  Grid *grid = g_atomic_rc_box_new0(Grid);
  g_autofree guint32 *lane_of_task = choose_lanes(grid, profile, event);
  double bins_per_ns = FW_ACTIVITY_BINS / ((double)(profile->end_ns - profile->start_ns) + 1);

  grid->cell_of_sample = fw_bulk_new(guint16, profile->n_samples);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint64 time, since_start;
    guint lane, bin;

    if (!is_shown(profile, event, i)) {
      grid->cell_of_sample[i] = HIDDEN_CELL;
      continue;
    }
    time = fw_profile_value(profile, i, FW_FIELD_TIME);
    since_start = MAX(time, profile->start_ns) - profile->start_ns;
    bin = MIN((guint)((double)since_start * bins_per_ns), FW_ACTIVITY_BINS - 1);
    lane = lane_of_task[profile->task[i]];
    grid->cell_of_sample[i] = lane * FW_ACTIVITY_BINS + bin;
    grid->lanes[lane].all[bin] += cost_of(profile, i);
  }
  return grid;
}

static void
clear_grid(gpointer data)
{
  Grid *grid = data;

  g_free(grid->cell_of_sample);
}

/* Each part of the selection is added up into cells of its own. */
typedef struct {
  const FwSelection *selection;
  const Grid *grid;
  guint64 *costs[FW_MAX_PARTS];
} CellPass;

static void
add_up_part(gpointer data, guint part, gsize from, gsize to)
{
  CellPass *pass = data;
  const FwProfile *profile = pass->selection->profile;
  const guint32 *samples = pass->selection->samples;
  const guint16 *cell_of_sample = pass->grid->cell_of_sample;
  guint64 *restrict costs = g_new0(guint64, HIDDEN_CELL + 1);

  for (gsize i = from; i < to; i++)
    costs[cell_of_sample[samples[i]]] += cost_of(profile, samples[i]);
  pass->costs[part] = costs;
}

static void
add_selected(FwActivity *activity, const Grid *grid)
{
  CellPass pass = {.selection = activity->selection, .grid = grid};

  fw_bulk_pass(activity->selection->n_samples, add_up_part, &pass);
  for (guint part = 0; part < FW_MAX_PARTS && pass.costs[part]; part++) {
    g_autofree guint64 *costs = pass.costs[part];

    for (guint lane = 0; lane < activity->n_lanes; lane++)
      for (guint bin = 0; bin < FW_ACTIVITY_BINS; bin++)
        activity->lanes[lane].selected[bin] += costs[lane * FW_ACTIVITY_BINS + bin];
  }
}

FwActivity *
fw_activity_new(FwSelection *selection)
{
  FwProfile *profile = selection->profile;
  const FwEvent *event = selection->event;
  Grid *grid = fw_profile_memo(profile, FW_MEMO_LANES, event->index, make_grid, clear_grid, event);
  gsize lane_bytes = grid->n_lanes * sizeof(FwLane);
  FwActivity *activity = g_malloc(sizeof *activity + lane_bytes);

  *activity = (FwActivity){
      .selection = fw_selection_ref(selection),
      .duration_ns = profile->end_ns - profile->start_ns,
      .n_lanes = grid->n_lanes,
  };
  memcpy(activity->lanes, grid->lanes, lane_bytes);
  add_selected(activity, grid);
  g_atomic_rc_box_release_full(grid, clear_grid);
  return activity;
}

void
fw_activity_free(FwActivity *activity)
{
  fw_selection_unref(activity->selection);
  g_free(activity);
}

char *
fw_lane_title(const FwLane *lane)
{
  const char *name;

  if (!lane->task)
    return g_strdup_printf(ngettext("%u other thread", "%u other threads", lane->n_threads),
                           lane->n_threads);
  name = lane->task->comm ? lane->task->comm : FW_UNKNOWN;
  if (lane->n_threads > 1)
    return g_strdup_printf("%s × %u", name, lane->n_threads);
  return g_strdup_printf("%s %" G_GINT64_FORMAT, name, lane->task->tid);
}

char *
fw_lane_clause(const FwLane *lane)
{
  const FwTask *task = lane->task;

  if (!task)
    return NULL;
  if (lane->n_threads > 1)
    return task->comm ? fw_filter_clause("comm", FW_OP_EQ, task->comm) : NULL;
  if (task->tid < 0)
    return NULL;
  return g_strdup_printf("tid == %" G_GINT64_FORMAT, task->tid);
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
