#include "analysis/tables/activity.h"

#include "base/bulk.h"
#include "base/int-map.h"

/* For a sample of another event, or without a time. */
#define NOWHERE (FW_MAX_LANES * FW_ACTIVITY_BINS)
G_STATIC_ASSERT(NOWHERE <= G_MAXUINT16);

/* What no filter changes. */
typedef struct {
  guint16 *places; /* for each sample, its lane and its bin */
  guint n_lanes;
  FwLane lanes[FW_MAX_LANES];
} Lanes;

typedef struct {
  guint32 number, last_task, samples, n_threads;
} Group;

static int
busiest_first(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const Group *)b)->samples, ((const Group *)a)->samples);
}

/* Gives each task that has @samples the number of its group, from 1. */
static GArray *
group_tasks(const FwProfile *profile, const guint32 *samples, gboolean by_name, guint32 *numbers)
{
  GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));
  g_auto(FwIntMap) keys = {0}, threads = {0};

  for (guint32 id = 1; id < profile->n_tasks; id++) {
    const FwTask *task = &profile->tasks[id];
    Group *group;

    if (!samples[id])
      continue;
    numbers[id] = fw_int_map_intern(
        &keys, by_name ? GPOINTER_TO_SIZE(task->comm) : (guint64)task->tid, groups->len + 1);
    if (numbers[id] > groups->len)
      g_array_append_vals(groups, &(Group){numbers[id]}, 1);
    group = &g_array_index(groups, Group, numbers[id] - 1);
    group->last_task = id;
    group->samples += samples[id];
    group->n_threads += fw_int_map_intern(&threads, fw_pair(numbers[id], task->tid), id) == id;
  }
  g_array_sort(groups, busiest_first);
  return groups;
}

/* Returns each task's lane. */
static guint32 *
choose_lanes(Lanes *lanes, const FwProfile *profile, const guint32 *samples)
{
  guint32 *numbers = g_new0(guint32, profile->n_tasks);
  g_autoptr(GArray) threads = group_tasks(profile, samples, FALSE, numbers);
  g_autoptr(GArray) groups = threads->len > FW_MAX_LANES
                                 ? group_tasks(profile, samples, TRUE, numbers)
                                 : g_array_ref(threads);
  g_autofree guint32 *lane_of_group = g_new0(guint32, groups->len + 1);

  lanes->n_lanes = MIN(groups->len, FW_MAX_LANES);
  for (guint i = 0; i < groups->len; i++) {
    const Group *group = &g_array_index(groups, Group, i);
    FwLane *lane = &lanes->lanes[lane_of_group[group->number] = MIN(i, FW_MAX_LANES - 1)];

    lane->task = i < FW_MAX_LANES ? &profile->tasks[group->last_task] : NULL;
    lane->n_threads += group->n_threads;
  }
  for (guint32 id = 1; id < profile->n_tasks; id++)
    numbers[id] = lane_of_group[numbers[id]];
  return numbers;
}

static gboolean
is_timed(const FwProfile *profile, const FwEvent *event, guint32 sample)
{
  return profile->event[sample] == event->index && fw_profile_has(profile, sample, FW_FIELD_TIME);
}

static gpointer
make_lanes(const FwProfile *profile, gconstpointer event)
{
  Lanes *lanes = g_atomic_rc_box_new0(Lanes);
  g_autofree guint32 *samples = g_new0(guint32, profile->n_tasks);
  g_autofree guint32 *lane_of_task = NULL;
  double bins_per_ns = FW_ACTIVITY_BINS / ((double)(profile->end_ns - profile->start_ns) + 1);

  for (guint32 i = 0; i < profile->n_samples; i++)
    samples[profile->task[i]] += is_timed(profile, event, i);
  lane_of_task = choose_lanes(lanes, profile, samples);
  lanes->places = fw_bulk_new(guint16, profile->n_samples);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint64 time = is_timed(profile, event, i)
                       ? MAX(fw_profile_value(profile, i, FW_FIELD_TIME), profile->start_ns) -
                             profile->start_ns
                       : 0;
    guint lane = lane_of_task[profile->task[i]],
          bin = MIN((guint)((double)time * bins_per_ns), FW_ACTIVITY_BINS - 1);

    lanes->places[i] = is_timed(profile, event, i) ? lane * FW_ACTIVITY_BINS + bin : NOWHERE;
    lanes->lanes[lane].all[bin] += lanes->places[i] != NOWHERE;
  }
  return lanes;
}

static void
clear_lanes(gpointer lanes)
{
  g_free(((Lanes *)lanes)->places);
}

FwActivity *
fw_activity_new(FwSelection *selection)
{
  FwProfile *profile = selection->profile;
  Lanes *lanes = fw_profile_memo(profile, FW_MEMO_LANES, selection->event->index, make_lanes,
                                 clear_lanes, selection->event);
  FwActivity *activity = g_malloc(sizeof *activity + lanes->n_lanes * sizeof(FwLane));
  g_autofree guint32 *counts = g_new0(guint32, NOWHERE + 1);

  *activity = (FwActivity){fw_selection_ref(selection), profile->end_ns - profile->start_ns,
                           lanes->n_lanes};
  for (guint32 i = 0; i < selection->n_samples; i++)
    counts[lanes->places[selection->samples[i]]]++;
  for (gsize i = 0; i < lanes->n_lanes; i++) {
    activity->lanes[i] = lanes->lanes[i];
    memcpy(activity->lanes[i].selected, counts + i * FW_ACTIVITY_BINS,
           sizeof activity->lanes[i].selected);
  }
  g_atomic_rc_box_release_full(lanes, clear_lanes);
  return activity;
}

char *
fw_lane_title(const FwLane *lane)
{
  const char *name = lane->task && lane->task->comm ? lane->task->comm : FW_UNKNOWN;

  if (!lane->task)
    return g_strdup_printf(ngettext("%u other thread", "%u other threads", lane->n_threads),
                           lane->n_threads);
  return lane->n_threads > 1 ? g_strdup_printf("%s × %u", name, lane->n_threads)
                             : g_strdup_printf("%s %" G_GINT64_FORMAT, name, lane->task->tid);
}

char *
fw_lane_clause(const FwLane *lane)
{
  if (lane->task && lane->n_threads > 1)
    return lane->task->comm ? fw_filter_clause("comm", FW_OP_EQ, lane->task->comm) : NULL;
  return lane->task && lane->task->tid >= 0
             ? g_strdup_printf("tid == %" G_GINT64_FORMAT, lane->task->tid)
             : NULL;
}

void
fw_activity_free(FwActivity *activity)
{
  fw_selection_unref(activity->selection);
  g_free(activity);
}

char *
fw_time_clause(guint64 from_ns, guint64 to_ns)
{
  guint64 step = 1, per_second = 1000000000;
  int digits = 9;

  for (; digits > 1 && step * 1000 <= to_ns - from_ns; digits--) {
    step *= 10;
    per_second /= 10;
  }
  from_ns /= step;
  to_ns = (to_ns + step - 1) / step;
  return g_strdup_printf("time in %" G_GUINT64_FORMAT ".%0*" G_GUINT64_FORMAT
                         "s..%" G_GUINT64_FORMAT ".%0*" G_GUINT64_FORMAT "s",
                         from_ns / per_second, digits, from_ns % per_second, to_ns / per_second,
                         digits, to_ns % per_second);
}
