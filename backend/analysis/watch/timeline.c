#include "analysis/watch/timeline.h"

#include "analysis/tables/activity.h"
#include "analysis/tables/task-groups.h"
#include "analysis/watch/blame.h"
#include "analysis/watch/hit-text.h"
#include "analysis/watch/watchpoints.h"
#include "base/bulk.h"

/* The last of a track's lanes holds all the threads that are left. */
#define MAX_LANES 24

/* Says for each stack whether the code that it blames is rare, and counts the hits of such code. */
static guint8 *
find_rare_stacks(const FwSelection *selection, guint *n_rare_hits)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh(selection, profile->stack, profile->n_stacks);
  g_autofree guint64 *frame_costs = g_new0(guint64, profile->n_frames);
  guint8 *is_rare = g_new0(guint8, profile->n_stacks);

  for (guint32 stack = 1; stack < profile->n_stacks; stack++)
    if (weights[stack].samples > 0)
      frame_costs[fw_blamed_frame(profile, stack)->id] += weights[stack].cost;

  *n_rare_hits = 0;
  for (guint32 stack = 1; stack < profile->n_stacks; stack++) {
    if (weights[stack].samples == 0)
      continue;
    if (frame_costs[fw_blamed_frame(profile, stack)->id] <= selection->cost / FW_RARITY) {
      is_rare[stack] = TRUE;
      *n_rare_hits += weights[stack].samples;
    }
  }
  return is_rare;
}

static guint
lane_of_thread(guint32 thread)
{
  return MIN(thread, MAX_LANES - 1);
}

/* An FwThreadHits for each lane, with no hits yet but with room for all of them. */
static GArray *
new_lanes(const FwTaskGroups *threads)
{
  GArray *lanes = g_array_new(FALSE, FALSE, sizeof(FwThreadHits));
  guint n_hits[MAX_LANES] = {0};

  for (guint32 i = 0; i < threads->n_groups; i++)
    n_hits[lane_of_thread(i)] += threads->groups[i].weight.samples;
  for (guint i = 0; i < MIN(threads->n_groups, MAX_LANES); i++) {
    FwThreadHits lane = {
        .task = i < MAX_LANES - 1 ? threads->groups[i].task : NULL,
        .hits = fw_hit_list_new(n_hits[i]),
    };

    g_array_append_val(lanes, lane);
  }
  return lanes;
}

/* The history is sorted already, so picking the selected hits from it keeps every list sorted. */
static FwTrack
make_track(const FwSelection *selection, const FwHistory *history)
{
  const FwProfile *profile = selection->profile;
  g_autofree FwWeight *weights = fw_selection_weigh_tasks(selection);
  g_auto(FwTaskGroups) threads = fw_task_groups_find(profile, FW_GROUP_BY_THREAD, weights);
  guint n_rare_hits;
  g_autofree guint8 *is_rare = find_rare_stacks(selection, &n_rare_hits);
  g_autofree guint8 *is_selected = fw_bulk_new(guint8, profile->n_samples);
  FwTrack track = {
      .event = selection->event,
      .history = history,
      .hits = fw_hit_list_new(selection->n_samples),
      .rare = fw_hit_list_new(n_rare_hits),
      .freed = fw_hit_list_new(profile->heap ? selection->n_samples : 0),
      .threads = new_lanes(&threads),
  };

  for (guint32 i = 0; i < selection->n_samples; i++)
    is_selected[selection->samples[i]] = TRUE;
  for (guint i = 0; i < history->hits.length; i++) {
    guint32 sample = history->hits.samples[i];
    guint64 time = history->hits.times[i];
    guint lane;

    if (!is_selected[sample])
      continue;
    lane = lane_of_thread(threads.of_task[fw_profile_task_id(profile, sample)]);
    fw_hit_list_append(&track.hits, time, sample);
    fw_hit_list_append(&g_array_index(track.threads, FwThreadHits, lane).hits, time, sample);
    if (is_rare[profile->stack[sample]])
      fw_hit_list_append(&track.rare, time, sample);
    if (profile->heap && fw_hit_is_after_free(profile, sample))
      fw_hit_list_append(&track.freed, time, sample);
  }
  return track;
}

static void
clear_track(gpointer data)
{
  FwTrack *track = data;

  for (guint i = 0; i < track->threads->len; i++)
    fw_hit_list_clear(&g_array_index(track->threads, FwThreadHits, i).hits);
  g_array_unref(track->threads);
  fw_hit_list_clear(&track->hits);
  fw_hit_list_clear(&track->rare);
  fw_hit_list_clear(&track->freed);
}

FwTimeline *
fw_timeline_new(FwSelection *selection)
{
  FwProfile *profile = selection->profile;
  FwTimeline *timeline = g_new(FwTimeline, 1);

  *timeline = (FwTimeline){
      .selection = fw_selection_ref(selection),
      .duration_ns = fw_profile_duration(profile),
      .tracks = g_array_new(FALSE, FALSE, sizeof(FwTrack)),
      .histories = fw_histories_acquire(profile),
  };
  g_array_set_clear_func(timeline->tracks, clear_track);
  for (guint i = 0; i < profile->events->len; i++) {
    const FwEvent *event = profile->events->pdata[i];

    if (event->watch.access) {
      g_autoptr(FwSelection) hits = fw_selection_for_event(selection, event);
      FwTrack track = make_track(hits, &timeline->histories[i]);

      g_array_append_val(timeline->tracks, track);
    }
  }
  return timeline;
}

void
fw_timeline_free(FwTimeline *timeline)
{
  g_array_unref(timeline->tracks);
  fw_histories_release(timeline->histories);
  fw_selection_unref(timeline->selection);
  g_free(timeline);
}

guint64
fw_timeline_time_of(const FwTimeline *timeline, guint32 sample)
{
  return fw_hit_time(timeline->selection->profile, sample);
}

/* How many of @hits come before @sample, which need not be one of them. */
static guint
count_hits_before(const FwProfile *profile, const FwHitList *hits, guint32 sample)
{
  guint at = fw_hit_list_find(hits, (double)fw_hit_time(profile, sample));

  /* Several hits can have the same nanosecond. */
  while (at < hits->length && fw_hit_compare(profile, hits->samples[at], sample) < 0)
    at++;
  return at;
}

int
fw_timeline_find_track(const FwTimeline *timeline, guint32 sample)
{
  for (guint i = 0; i < timeline->tracks->len && sample != FW_NO_SAMPLE; i++) {
    const FwHitList *hits = &g_array_index(timeline->tracks, FwTrack, i).hits;
    guint at = count_hits_before(timeline->selection->profile, hits, sample);

    if (at < hits->length && hits->samples[at] == sample)
      return (int)i;
  }
  return -1;
}

guint32
fw_timeline_first_hit(const FwTimeline *timeline, const FwEvent *event)
{
  for (guint i = 0; i < timeline->tracks->len; i++) {
    const FwTrack *track = &g_array_index(timeline->tracks, FwTrack, i);

    if (track->event != event || track->hits.length == 0)
      continue;
    if (track->freed.length > 0)
      return track->freed.samples[0];
    return track->rare.length > 0 ? track->rare.samples[0] : track->hits.samples[0];
  }
  return FW_NO_SAMPLE;
}

static guint32
next_hit(const FwProfile *profile, const FwHitList *hits, guint32 sample)
{
  guint at = sample == FW_NO_SAMPLE ? 0 : count_hits_before(profile, hits, sample);

  if (at < hits->length && hits->samples[at] == sample)
    at++;
  return at < hits->length ? hits->samples[at] : FW_NO_SAMPLE;
}

static guint32
previous_hit(const FwProfile *profile, const FwHitList *hits, guint32 sample)
{
  guint before = sample == FW_NO_SAMPLE ? hits->length : count_hits_before(profile, hits, sample);

  return before > 0 ? hits->samples[before - 1] : FW_NO_SAMPLE;
}

guint32
fw_timeline_step(const FwTimeline *timeline, guint32 sample, int direction)
{
  const FwProfile *profile = timeline->selection->profile;
  guint32 nearest = FW_NO_SAMPLE;

  for (guint i = 0; i < timeline->tracks->len; i++) {
    const FwHitList *hits = &g_array_index(timeline->tracks, FwTrack, i).hits;
    guint32 found =
        direction > 0 ? next_hit(profile, hits, sample) : previous_hit(profile, hits, sample);

    if (found == FW_NO_SAMPLE)
      continue;
    if (nearest == FW_NO_SAMPLE || direction * fw_hit_compare(profile, found, nearest) < 0)
      nearest = found;
  }
  return nearest;
}
