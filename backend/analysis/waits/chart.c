/* The samples are dealt to their threads in two passes, of which the first counts them. Each
 * thread's slices are then arranged (chart-slices.c) and indexed (chart-bars.c says what for). */
#include "analysis/waits/chart.h"

#include "base/bulk.h"
#include "filter/pick.h"

/* The rare deep stacks of a thread would leave most of its lane empty. */
#define USUAL_DEPTH_PERCENTILE 99
#define SPARE_DEPTH 2
#define MAX_DEPTH 200

static const FwProfile *
profile_of(const FwChart *chart)
{
  return chart->selection->profile;
}

guint64
fw_chart_time_of(const FwChart *chart, guint32 sample)
{
  const FwProfile *profile = profile_of(chart);
  guint64 time = fw_profile_value(profile, sample, FW_FIELD_TIME);

  return CLAMP(time, profile->start_ns, profile->end_ns) - profile->start_ns;
}

/* Dealing the samples to their threads */

static gboolean
is_of_event(const FwProfile *profile, guint32 sample, const FwEvent *event)
{
  return event && fw_profile_event_index(profile, sample) == event->index;
}

static gboolean
is_charted(const FwChart *chart, guint32 sample)
{
  const FwProfile *profile = profile_of(chart);

  return (is_of_event(profile, sample, chart->sampled) ||
          is_of_event(profile, sample, chart->waits)) &&
         fw_profile_has(profile, sample, FW_FIELD_TIME);
}

static int
compare_numbers(gint64 a, gint64 b)
{
  return (a > b) - (a < b);
}

static int
compare_tasks(gconstpointer first, gconstpointer second)
{
  const FwTask *a = *(const FwTask *const *)first, *b = *(const FwTask *const *)second;

  if (a->pid != b->pid)
    return compare_numbers(a->pid, b->pid);
  return compare_numbers(a->tid, b->tid);
}

/* Makes the threads, each with room for its slices. */
static void
list_threads(FwChart *chart)
{
  const FwProfile *profile = profile_of(chart);
  g_autofree guint32 *counts = g_new0(guint32, profile->n_tasks);
  g_autoptr(GPtrArray) tasks = g_ptr_array_new();

  for (guint32 sample = 0; sample < profile->n_samples; sample++)
    if (is_charted(chart, sample))
      counts[fw_profile_task_id(profile, sample)]++;
  for (guint32 task = 0; task < profile->n_tasks; task++)
    if (counts[task] > 0)
      g_ptr_array_add(tasks, &profile->tasks[task]);
  g_ptr_array_sort(tasks, compare_tasks);

  chart->threads = g_new0(FwChartThread, tasks->len);
  chart->thread_of_task = g_new0(guint32, profile->n_tasks);
  for (guint i = 0; i < tasks->len; i++) {
    gsize task = (const FwTask *)tasks->pdata[i] - profile->tasks;

    if (i == 0 || compare_tasks(&tasks->pdata[i - 1], &tasks->pdata[i]) != 0)
      chart->n_threads++;
    chart->thread_of_task[task] = chart->n_threads;
    chart->threads[chart->n_threads - 1].n_slices += counts[task];
  }
  for (guint i = 0; i < chart->n_threads; i++) {
    chart->threads[i].slices = fw_bulk_new(FwSlice, chart->threads[i].n_slices);
    chart->threads[i].n_slices = 0;
  }
}

/* A sample's slice is still an instant. */
static FwSlice
new_slice(const FwChart *chart, guint32 sample, gboolean is_selected)
{
  const FwProfile *profile = profile_of(chart);
  FwSlice slice = {
      .start_ns = fw_chart_time_of(chart, sample),
      .sample = sample,
      .state = FW_STATE_RUNNING,
      .is_wait = is_of_event(profile, sample, chart->waits),
      .is_selected = is_selected,
  };
  guint64 length = 1;

  if (slice.is_wait) {
    guint64 time_left = profile->end_ns - profile->start_ns - slice.start_ns;

    length = MIN(fw_profile_value(profile, sample, FW_FIELD_DURATION), time_left);
    slice.state = fw_profile_wait_reason(profile, sample);
    slice.is_drawn = fw_profile_wait_is_drawn(profile, sample);
  }
  slice.end_ns = slice.start_ns + MAX(length, 1);
  /* Beside waits, a thread runs whether or not it has samples. */
  if (!is_selected && (slice.is_wait || !chart->waits))
    slice.state = FW_STATE_FILTERED_OUT;
  return slice;
}

static void
deal_samples(FwChart *chart)
{
  const FwProfile *profile = profile_of(chart);
  const FwSelection *selection = chart->selection;
  guint32 next_selected = 0;

  for (guint32 sample = 0; sample < profile->n_samples; sample++) {
    gboolean is_selected =
        next_selected < selection->n_samples && selection->samples[next_selected] == sample;
    FwChartThread *thread;

    next_selected += is_selected;
    if (!is_charted(chart, sample))
      continue;
    thread = &chart->threads[chart->thread_of_task[fw_profile_task_id(profile, sample)] - 1];
    thread->slices[thread->n_slices++] = new_slice(chart, sample, is_selected);
  }
}

/* What is known of each thread */

void
fw_state_times_add(FwStateTimes *times, const FwChart *chart, const FwSlice *slice)
{
  times->covered[slice->state] += slice->end_ns - slice->start_ns;
  if (slice->is_drawn) {
    guint64 period = fw_profile_cost(profile_of(chart), slice->sample);
    guint64 duration = fw_profile_value(profile_of(chart), slice->sample, FW_FIELD_DURATION);

    times->unseen[slice->state] += period - duration;
  }
}

static void
index_slices(const FwChart *chart, FwChartThread *thread)
{
  thread->before_block = g_new(FwStateTimes, thread->n_slices / FW_SLICES_IN_BLOCK + 1);
  for (guint32 i = 0; i <= thread->n_slices; i++) {
    if (i % FW_SLICES_IN_BLOCK == 0)
      thread->before_block[i / FW_SLICES_IN_BLOCK] = thread->total;
    if (i < thread->n_slices) {
      fw_state_times_add(&thread->total, chart, &thread->slices[i]);
      thread->n_selected += thread->slices[i].is_selected;
    }
  }
}

/* For each stack, how many of its calls are shown, up to MAX_DEPTH. */
static guint8 *
measure_depths(const FwChart *chart)
{
  const FwProfile *profile = profile_of(chart);
  guint8 *depths = g_new0(guint8, profile->n_stacks);

  for (guint32 stack = 1; stack < profile->n_stacks; stack++) {
    guint depth = depths[profile->stacks[stack].parent];

    if (fw_chart_shown_stack(chart, stack) == stack)
      depth++;
    depths[stack] = MIN(depth, MAX_DEPTH);
  }
  return depths;
}

static guint
find_usual_depth(const FwChart *chart, const FwChartThread *thread, const guint8 *depths)
{
  guint64 counts[MAX_DEPTH + 1] = {0};
  guint64 n_fitting = 0;
  guint usual = 0, deepest = 0;

  for (guint32 i = 0; i < thread->n_slices; i++)
    counts[depths[profile_of(chart)->stack[thread->slices[i].sample]]]++;
  for (guint depth = 0; depth <= MAX_DEPTH; depth++) {
    if (counts[depth] == 0)
      continue;
    if (n_fitting * 100 < (guint64)thread->n_slices * USUAL_DEPTH_PERCENTILE)
      usual = depth;
    n_fitting += counts[depth];
    deepest = depth;
  }
  return MIN(usual + SPARE_DEPTH, deepest);
}

static gboolean
is_any_event(const FwEvent *event)
{
  return TRUE;
}

FwChart *
fw_chart_new(FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  FwChart *chart = g_new0(FwChart, 1);
  g_autofree guint8 *depths = NULL;

  chart->selection = fw_selection_of_events(selection, selection->event, is_any_event);
  chart->shown_stacks = fw_transforms_map_stacks(selection->transforms, profile);
  chart->has_chosen_threads = (fw_filter_fields(selection->filter_tree) & FW_THREAD_FIELDS) != 0;
  chart->waits = profile->waits;
  if (fw_event_has_waits(selection->event))
    chart->sampled = profile->clock;
  else
    chart->sampled = profile->events->pdata[selection->event->index];
  list_threads(chart);
  deal_samples(chart);
  depths = measure_depths(chart);
  for (guint i = 0; i < chart->n_threads; i++) {
    FwChartThread *thread = &chart->threads[i];

    thread->n_slices = fw_slices_arrange(thread->slices, thread->n_slices, profile, chart->sampled);
    index_slices(chart, thread);
    thread->usual_depth = find_usual_depth(chart, thread, depths);
    thread->task = fw_profile_task(profile, thread->slices[thread->n_slices - 1].sample);
  }
  return chart;
}

void
fw_chart_free(FwChart *chart)
{
  for (guint i = 0; i < chart->n_threads; i++) {
    g_free(chart->threads[i].slices);
    g_free(chart->threads[i].before_block);
  }
  g_free(chart->threads);
  g_free(chart->thread_of_task);
  g_free(chart->shown_stacks);
  fw_selection_unref(chart->selection);
  g_free(chart);
}

/* Looking things up */

const FwSlice *
fw_chart_find_sample(const FwChart *chart, guint32 sample)
{
  const FwProfile *profile = profile_of(chart);
  const FwChartThread *thread;
  guint32 first;

  if (sample >= profile->n_samples || !is_charted(chart, sample))
    return NULL;
  thread = &chart->threads[chart->thread_of_task[fw_profile_task_id(profile, sample)] - 1];
  first = fw_chart_slice_after(thread, fw_chart_time_of(chart, sample));
  /* It is the second if it has lost its start to the first. */
  for (guint32 i = first; i < thread->n_slices && i <= first + 1; i++)
    if (thread->slices[i].sample == sample)
      return &thread->slices[i];
  return NULL;
}

const FwEvent *
fw_chart_event_of(const FwChart *chart, const FwSlice *slice)
{
  const FwEvent *event = slice->is_wait ? chart->waits : chart->sampled;

  return fw_event_includes(chart->selection->event, event->index) ? NULL : event;
}

guint
fw_chart_thread_of(const FwChart *chart, const FwSlice *slice)
{
  return chart->thread_of_task[fw_profile_task_id(profile_of(chart), slice->sample)] - 1;
}

gboolean
fw_chart_has_unseen_waits(const FwChartThread *thread)
{
  for (guint state = 0; state < FW_N_STATES; state++)
    if (thread->total.unseen[state] > 0)
      return TRUE;
  return FALSE;
}

guint64
fw_chart_divide_life(const FwChart *chart, const FwChartThread *thread, guint64 times[FW_N_STATES])
{
  guint64 life = thread->slices[thread->n_slices - 1].end_ns - thread->slices[0].start_ns;
  guint64 waiting = 0;

  for (guint state = 0; state < FW_N_STATES; state++) {
    times[state] = thread->total.covered[state] + thread->total.unseen[state];
    if (state != FW_STATE_RUNNING)
      waiting += times[state];
  }
  /* By chance, the short waits can stand for more time than there was. */
  life = MAX(life, waiting);
  if (chart->waits)
    times[FW_STATE_RUNNING] = life - waiting;
  return life;
}
