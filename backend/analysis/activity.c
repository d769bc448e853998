#include "analysis/activity.h"

#include "model/int-map.h"

typedef struct {
  guint32 last_task;
  guint32 samples;
} Thread;

static int
busiest_first(gconstpointer a, gconstpointer b)
{
  return FW_COMPARE(((const Thread *)b)->samples, ((const Thread *)a)->samples);
}

static gboolean
is_timed(const FwSelection *selection, guint32 sample)
{
  return selection->profile->event[sample] == selection->event->index &&
         (selection->profile->present[sample] & FW_BIT(TIME));
}

static GArray *
list_threads(const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *samples = g_new0(guint32, profile->n_tasks);
  GArray *threads = g_array_new(FALSE, FALSE, sizeof(Thread));
  g_auto(FwIntMap) numbers = {0};

  for (guint32 i = 0; i < profile->n_samples; i++)
    samples[profile->task[i]] += is_timed(selection, i);
  for (guint32 id = 1; id < profile->n_tasks; id++) {
    guint32 number =
        samples[id] ? fw_int_map_intern(&numbers, profile->tasks[id].tid, threads->len + 1) : 0;

    if (number > threads->len)
      g_array_append_vals(threads, &(Thread){id}, 1);
    if (number) {
      g_array_index(threads, Thread, number - 1).last_task = id;
      g_array_index(threads, Thread, number - 1).samples += samples[id];
    }
  }
  g_array_sort(threads, busiest_first);
  return threads;
}

static void
fill(FwActivity *activity, const guint32 *lane_of_task)
{
  const FwSelection *selection = activity->selection;
  const FwProfile *profile = selection->profile;
  double bins_per_ns = FW_ACTIVITY_BINS / ((double)activity->duration_ns + 1);

  for (guint32 i = 0, next = 0; i < profile->n_samples; i++) {
    gboolean is_selected = next < selection->n_samples && selection->samples[next] == i;

    next += is_selected;
    if (is_timed(selection, i)) {
      FwLane *lane = &activity->lanes[lane_of_task[profile->task[i]]];
      guint64 time = MAX(profile->column[FW_FIELD_TIME][i], profile->start_ns) - profile->start_ns;
      guint bin = MIN((guint)((double)time * bins_per_ns), FW_ACTIVITY_BINS - 1);

      lane->all[bin]++;
      lane->selected[bin] += is_selected;
    }
  }
}

FwActivity *
fw_activity_new(FwSelection *selection, guint max_lanes)
{
  const FwProfile *profile = selection->profile;
  g_autoptr(GArray) threads = list_threads(selection);
  guint n_lanes = MIN(threads->len, max_lanes), n_own = n_lanes - (threads->len > max_lanes);
  FwActivity *activity = g_malloc0(sizeof *activity + n_lanes * sizeof(FwLane));
  g_autofree guint32 *lane_of_task = g_new0(guint32, profile->n_tasks);
  g_auto(FwIntMap) lanes = {0};

  *activity =
      (FwActivity){fw_selection_ref(selection), profile->end_ns - profile->start_ns, n_lanes};
  if (n_own < n_lanes)
    activity->lanes[n_own].n_threads = threads->len - n_own;

  for (guint i = 0; i < n_own; i++) {
    activity->lanes[i].task = &profile->tasks[g_array_index(threads, Thread, i).last_task];
    activity->lanes[i].n_threads = 1;
    fw_int_map_intern(&lanes, activity->lanes[i].task->tid, i + 1);
  }
  for (guint32 id = 1; id < profile->n_tasks; id++)
    lane_of_task[id] = (fw_int_map_get(&lanes, profile->tasks[id].tid) ?: n_own + 1) - 1;
  fill(activity, lane_of_task);
  return activity;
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
