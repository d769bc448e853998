#include "analysis/watch/timeline.h"

#include "analysis/tables/samples.h"
#include "analysis/watch/hits.h"
#include "base/bulk.h"
#include "base/int-map.h"

#include <math.h>

#define BLOCK 128
#define MAX_THREADS 24
/* Code is rare if it makes at most one hit in so many. */
#define RARITY 200

typedef struct FwValueBlock {
  double least, greatest;
} Block;

static inline guint64
time_of(const FwProfile *profile, guint32 sample)
{
  return MAX(fw_profile_value(profile, sample, FW_FIELD_TIME), profile->start_ns) -
         profile->start_ns;
}

guint64
fw_timeline_time_of(const FwTimeline *timeline, guint32 sample)
{
  return time_of(timeline->selection->profile, sample);
}

static FwHitList
new_list(guint room)
{
  return (FwHitList){fw_bulk_new(guint64, room), fw_bulk_new(guint32, room)};
}

static void
clear_list(FwHitList *list)
{
  g_free(list->times);
  g_free(list->samples);
}

static inline void
append(FwHitList *list, guint64 time, guint32 sample)
{
  list->times[list->length] = time;
  list->samples[list->length++] = sample;
}

static int
compare_times(gconstpointer left, gconstpointer right, gpointer profile)
{
  guint32 a = *(const guint32 *)left, b = *(const guint32 *)right;
  guint64 first = time_of(profile, a), second = time_of(profile, b);

  return first != second ? FW_COMPARE(first, second) : FW_COMPARE(a, b);
}

static void
add_value(const FwProfile *profile, FwHistory *history, const FwEvent *event, guint32 sample)
{
  FwCell cell = fw_sample_cell(profile, sample, FW_FIELD_VALUE);
  double value = fw_value_to_real(event->watch.type, cell.number);
  guint index = history->valued.length;
  Block *block = &history->blocks[index / BLOCK];

  if (!cell.is_set || !isfinite(value))
    return;
  *block = index % BLOCK ? (Block){MIN(block->least, value), MAX(block->greatest, value)}
                         : (Block){value, value};
  history->values[index] = value;
  append(&history->valued, time_of(profile, sample), sample);
}

static FwHistory
read_history(const FwProfile *profile, const FwEvent *event)
{
  guint n_hits = event->counts.kept, n_values = fw_watch_is_scalar(&event->watch) ? n_hits : 0;
  FwHistory history = {new_list(n_hits), new_list(n_values), fw_bulk_new(double, n_values),
                       g_new0(Block, n_values / BLOCK + 1)};
  guint32 *samples = history.hits.samples;

  for (guint32 i = 0, n = 0; i < profile->n_samples; i++)
    if (profile->event[i] == event->index)
      samples[n++] = i;
  g_qsort_with_data(samples, (int)n_hits, sizeof *samples, compare_times, (gpointer)profile);
  for (guint i = 0; i < n_hits; i++) {
    append(&history.hits, time_of(profile, samples[i]), samples[i]);
    if (n_values)
      add_value(profile, &history, event, samples[i]);
  }
  return history;
}

/* An array with one for each event. */
static gpointer
read_histories(const FwProfile *profile, gconstpointer unused)
{
  FwHistory *histories = g_atomic_rc_box_alloc0(profile->events->len * sizeof *histories);

  for (guint i = 0; i < profile->events->len; i++)
    if (((FwEvent *)profile->events->pdata[i])->watch.access)
      histories[i] = read_history(profile, profile->events->pdata[i]);
  return histories;
}

static void
clear_histories(gpointer histories)
{
  for (FwHistory *history = histories;
       history < (FwHistory *)histories + g_atomic_rc_box_get_size(histories) / sizeof *history;
       history++) {
    clear_list(&history->hits);
    clear_list(&history->valued);
    g_free(history->values);
    g_free(history->blocks);
  }
}

/* For each stack, whether its code is; and how many hits are. */
static guint8 *
find_rare(const FwSelection *selection, guint *n_rare)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->stack, profile->n_stacks);
  g_autofree guint64 *by_frame = g_new0(guint64, profile->n_frames);
  guint8 *is_rare = g_new0(guint8, profile->n_stacks);

  for (guint32 id = 1; id < profile->n_stacks; id++)
    if (weights[id].samples)
      by_frame[fw_blamed_frame(profile, id)->id] += weights[id].samples;
  for (guint32 id = 1; id < profile->n_stacks; id++) {
    is_rare[id] = weights[id].samples &&
                  by_frame[fw_blamed_frame(profile, id)->id] * RARITY <= selection->n_samples;
    *n_rare += is_rare[id] ? weights[id].samples : 0;
  }
  return is_rare;
}

/* Returns each task's index among them. Tasks are numbered by their first sample. */
static guint8 *
add_threads(FwTrack *track, const FwSelection *selection)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->task, profile->n_tasks);
  guint8 *indexes = g_new0(guint8, profile->n_tasks);
  guint room[MAX_THREADS] = {0};
  g_auto(FwIntMap) numbers = {0};

  for (guint32 id = 1; id < profile->n_tasks; id++) {
    if (!weights[id].samples)
      continue;
    indexes[id] = fw_int_map_intern(&numbers, profile->tasks[id].tid,
                                    MIN(track->threads->len + 1, MAX_THREADS)) -
                  1;
    g_array_set_size(track->threads, MAX(track->threads->len, indexes[id] + 1U));
    g_array_index(track->threads, FwThreadHits, indexes[id]).task =
        indexes[id] + 1 < MAX_THREADS ? &profile->tasks[id] : NULL;
    room[indexes[id]] += weights[id].samples;
  }
  for (guint i = 0; i < track->threads->len; i++)
    g_array_index(track->threads, FwThreadHits, i).hits = new_list(room[i]);
  return indexes;
}

static FwTrack
lay_track(const FwSelection *selection, const FwHistory *history)
{
  const FwProfile *profile = selection->profile;
  guint n_rare = 0;
  g_autofree guint8 *is_rare = find_rare(selection, &n_rare);
  FwTrack track = {selection->event, history, new_list(selection->n_samples), new_list(n_rare),
                   g_array_new(FALSE, TRUE, sizeof(FwThreadHits))};
  g_autofree guint8 *threads = add_threads(&track, selection);
  g_autofree guint8 *is_selected = fw_bulk_new(guint8, profile->n_samples);

  for (guint32 i = 0; i < selection->n_samples; i++)
    is_selected[selection->samples[i]] = TRUE;
  for (guint i = 0; i < history->hits.length; i++) {
    guint32 sample = history->hits.samples[i];
    guint64 time = history->hits.times[i];

    if (!is_selected[sample])
      continue;
    append(&track.hits, time, sample);
    append(&g_array_index(track.threads, FwThreadHits, threads[profile->task[sample]]).hits, time,
           sample);
    if (is_rare[profile->stack[sample]])
      append(&track.rare, time, sample);
  }
  return track;
}

static void
clear_track(gpointer data)
{
  FwTrack *track = data;

  for (guint i = 0; i < track->threads->len; i++)
    clear_list(&g_array_index(track->threads, FwThreadHits, i).hits);
  clear_list(&track->hits);
  clear_list(&track->rare);
  g_array_unref(track->threads);
}

FwTimeline *
fw_timeline_new(FwSelection *selection)
{
  FwProfile *profile = selection->profile;
  FwTimeline timeline = {
      fw_selection_ref(selection), profile->end_ns - profile->start_ns + 1,
      g_array_new(FALSE, FALSE, sizeof(FwTrack)),
      fw_profile_memo(profile, FW_MEMO_HITS, 0, read_histories, clear_histories, NULL)};

  g_array_set_clear_func(timeline.tracks, clear_track);
  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];
    g_autoptr(FwSelection) hits =
        event->watch.access ? fw_selection_for_event(selection, event) : NULL;

    if (hits)
      g_array_append_vals(timeline.tracks, (FwTrack[]){lay_track(hits, &timeline.histories[i])}, 1);
  }
  return g_memdup2(&timeline, sizeof timeline);
}

void
fw_timeline_free(FwTimeline *timeline)
{
  g_array_unref(timeline->tracks);
  g_atomic_rc_box_release_full(timeline->histories, clear_histories);
  fw_selection_unref(timeline->selection);
  g_free(timeline);
}

guint
fw_hit_list_find(const FwHitList *list, double time)
{
  guint64 wanted = time > 0 ? (guint64)ceil(time) : 0;
  guint low = 0, high = list->length;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (list->times[middle] < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
fw_track_value_range(const FwTrack *track, guint first, guint end, double *least, double *greatest)
{
  *least = *greatest = track->history->values[first];
  while (first < end) {
    gboolean is_whole = first % BLOCK == 0 && end - first >= BLOCK;
    double value = track->history->values[first];
    Block block = is_whole ? track->history->blocks[first / BLOCK] : (Block){value, value};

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
    const guint32 *samples = hits->samples;
    guint at = sample == FW_NO_SAMPLE
                   ? (direction > 0 ? 0 : hits->length)
                   : fw_hit_list_find(hits, (double)fw_timeline_time_of(timeline, sample));

    /* Among the hits of the same nanosecond, to the first that comes after it, or is it. */
    while (sample != FW_NO_SAMPLE && at < hits->length &&
           compare_times(&samples[at], &sample, timeline->selection->profile) < (direction > 0))
      at++;
    at -= direction < 0;
    if (at < hits->length &&
        (best == FW_NO_SAMPLE ||
         direction * compare_times(&samples[at], &best, timeline->selection->profile) < 0))
      best = samples[at];
  }
  return best;
}
