#include "analysis/timeline.h"

#include "analysis/hits.h"
#include "analysis/samples.h"
#include "model/int-map.h"

#include <math.h>

#define BLOCK 128
#define MAX_THREADS 24
/* Code is rare if it makes at most one hit in so many. */
#define RARITY 200

typedef struct {
  double least, greatest;
} Block;

guint64
fw_timeline_time_of(const FwTimeline *timeline, guint32 sample)
{
  const FwProfile *profile = timeline->selection->profile;

  return MAX(fw_sample_cell(profile, sample, FW_FIELD_TIME).number, profile->start_ns) -
         profile->start_ns;
}

static FwHitList
new_list(void)
{
  return (FwHitList){g_array_new(FALSE, FALSE, sizeof(guint64)),
                     g_array_new(FALSE, FALSE, sizeof(guint32))};
}

static void
clear_list(FwHitList *list)
{
  g_array_unref(list->times);
  g_array_unref(list->samples);
}

static void
append(const FwTimeline *timeline, FwHitList *list, guint32 sample)
{
  guint64 time = fw_timeline_time_of(timeline, sample);

  g_array_append_val(list->times, time);
  g_array_append_val(list->samples, sample);
}

static int
compare_times(gconstpointer left, gconstpointer right, gpointer timeline)
{
  guint32 a = *(const guint32 *)left, b = *(const guint32 *)right;
  guint64 first = fw_timeline_time_of(timeline, a), second = fw_timeline_time_of(timeline, b);

  return first != second ? FW_COMPARE(first, second) : FW_COMPARE(a, b);
}

static guint32 *
in_time_order(const FwTimeline *timeline, const FwSelection *selection)
{
  guint32 *samples = g_memdup2(selection->samples, (selection->n_samples + 1) * sizeof *samples);

  g_qsort_with_data(samples, (int)selection->n_samples, sizeof *samples, compare_times,
                    (gpointer)timeline);
  return samples;
}

static void
add_hits(const FwTimeline *timeline, FwTrack *track, const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autofree guint32 *samples = in_time_order(timeline, selection);
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->stack, profile->n_stacks);
  g_autofree guint64 *by_frame = g_new0(guint64, profile->n_frames);
  g_autofree guint32 *blamed = g_new0(guint32, profile->n_stacks);
  g_auto(FwIntMap) threads = {0};

  for (guint32 id = 1; id < profile->n_stacks; id++) {
    blamed[id] = weights[id].samples ? fw_blamed_frame(profile, id)->id : 0;
    by_frame[blamed[id]] += weights[id].samples;
  }
  for (guint32 i = 0; i < selection->n_samples; i++) {
    const FwTask *task = &profile->tasks[profile->task[samples[i]]];
    guint32 number =
        fw_int_map_intern(&threads, task->tid, MIN(track->threads->len + 1, MAX_THREADS));
    FwThreadHits *thread;

    if (number > track->threads->len)
      g_array_append_vals(track->threads, &(FwThreadHits){NULL, new_list()}, 1);
    thread = &g_array_index(track->threads, FwThreadHits, number - 1);
    thread->task = number < MAX_THREADS ? task : NULL;
    append(timeline, &thread->hits, samples[i]);
    append(timeline, &track->hits, samples[i]);
    if (profile->stack[samples[i]] &&
        by_frame[blamed[profile->stack[samples[i]]]] * RARITY <= selection->n_samples)
      append(timeline, &track->rare, samples[i]);
  }
}

static void
add_values(const FwTimeline *timeline, FwTrack *track)
{
  FwProfile *profile = timeline->selection->profile;
  g_autoptr(FwSelection) all = fw_selection_new(profile, NULL, track->event);
  g_autofree guint32 *samples = in_time_order(timeline, all);

  for (guint32 i = 0; i < all->n_samples; i++) {
    FwCell cell = fw_sample_cell(profile, samples[i], FW_FIELD_VALUE);
    double value = fw_value_to_real(track->event->watch.type, cell.number);
    Block *block;

    if (!cell.is_set || !isfinite(value))
      continue;
    if (track->values->len % BLOCK == 0)
      g_array_append_vals(track->blocks, &(Block){value, value}, 1);
    block = &g_array_index(track->blocks, Block, track->blocks->len - 1);
    *block = (Block){MIN(block->least, value), MAX(block->greatest, value)};
    g_array_append_val(track->values, value);
    append(timeline, &track->valued, samples[i]);
  }
}

static void
clear_track(gpointer data)
{
  FwTrack *track = data;

  for (guint i = 0; i < track->threads->len; i++)
    clear_list(&g_array_index(track->threads, FwThreadHits, i).hits);
  clear_list(&track->hits);
  clear_list(&track->rare);
  clear_list(&track->valued);
  g_array_unref(track->threads);
  g_array_unref(track->values);
  g_array_unref(track->blocks);
}

FwTimeline *
fw_timeline_new(FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  FwTimeline timeline = {fw_selection_ref(selection), profile->end_ns - profile->start_ns + 1,
                         g_array_new(FALSE, FALSE, sizeof(FwTrack))};

  g_array_set_clear_func(timeline.tracks, clear_track);
  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];
    g_autoptr(FwSelection) hits =
        event->watch.access ? fw_selection_for_event(selection, event) : NULL;
    FwTrack track;

    if (!hits)
      continue;
    track = (FwTrack){event,
                      new_list(),
                      new_list(),
                      g_array_new(FALSE, FALSE, sizeof(FwThreadHits)),
                      new_list(),
                      g_array_new(FALSE, FALSE, sizeof(double)),
                      g_array_new(FALSE, FALSE, sizeof(Block))};
    add_hits(&timeline, &track, hits);
    if (fw_watch_is_scalar(&event->watch))
      add_values(&timeline, &track);
    g_array_append_val(timeline.tracks, track);
  }
  return g_memdup2(&timeline, sizeof timeline);
}

void
fw_timeline_free(FwTimeline *timeline)
{
  g_array_unref(timeline->tracks);
  fw_selection_unref(timeline->selection);
  g_free(timeline);
}

guint
fw_hit_list_find(const FwHitList *list, double time)
{
  guint64 wanted = time > 0 ? (guint64)ceil(time) : 0;
  guint low = 0, high = list->times->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index(list->times, guint64, middle) < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
fw_track_value_range(const FwTrack *track, guint first, guint end, double *least, double *greatest)
{
  *least = *greatest = g_array_index(track->values, double, first);
  while (first < end) {
    gboolean is_whole = first % BLOCK == 0 && end - first >= BLOCK;
    double value = g_array_index(track->values, double, first);
    Block block =
        is_whole ? g_array_index(track->blocks, Block, first / BLOCK) : (Block){value, value};

    *least = MIN(*least, block.least);
    *greatest = MAX(*greatest, block.greatest);
    first += is_whole ? BLOCK : 1;
  }
}

guint32
fw_timeline_step(const FwTimeline *timeline, guint32 sample, int direction)
{
  guint32 best = FW_NO_SAMPLE;

  for (guint t = 0; t < timeline->tracks->len; t++) {
    const FwHitList *hits = &g_array_index(timeline->tracks, FwTrack, t).hits;
    const guint32 *samples = (const guint32 *)hits->samples->data;
    guint at = sample == FW_NO_SAMPLE
                   ? (direction > 0 ? 0 : hits->samples->len)
                   : fw_hit_list_find(hits, (double)fw_timeline_time_of(timeline, sample));

    /* Among the hits of the same nanosecond, to the first that comes after it, or is it. */
    while (sample != FW_NO_SAMPLE && at < hits->samples->len &&
           compare_times(&samples[at], &sample, (gpointer)timeline) < (direction > 0))
      at++;
    at -= direction < 0;
    if (at < hits->samples->len &&
        (best == FW_NO_SAMPLE ||
         direction * compare_times(&samples[at], &best, (gpointer)timeline) < 0))
      best = samples[at];
  }
  return best;
}
