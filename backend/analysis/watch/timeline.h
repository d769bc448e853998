/* The selected hits of every watchpoint, in lists that are sorted by time. A painter finds each
 * pixel's hits by a binary search, so its work follows the pixels and not the hits. A timeline
 * never changes, so any thread may read it. */
#pragma once

#include "analysis/select/selection.h"
#include "analysis/watch/history.h"

typedef struct {
  const FwTask *task; /* NULL for all other threads together */
  FwHitList hits;
} FwThreadHits;

/* One watchpoint. */
typedef struct {
  const FwEvent *event;
  const FwHistory *history; /* all its hits, selected or not */
  FwHitList hits;           /* those that are selected */
  FwHitList rare;           /* the selected hits of code that makes hardly any */
  FwHitList freed;          /* the selected hits in blocks that had been freed */
  GArray *threads;          /* FwThreadHits, in the order in which the threads were first sampled */
} FwTrack;

typedef struct {
  FwSelection *selection;
  guint64 duration_ns;
  GArray *tracks;       /* FwTrack */
  FwHistory *histories; /* by event */
} FwTimeline;

FwTimeline *fw_timeline_new(FwSelection *selection);
void fw_timeline_free(FwTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwTimeline, fw_timeline_free)

#define FW_NO_SAMPLE G_MAXUINT32

/* The selected hit, on any track, that comes after @sample for a @direction of 1, or before it for
 * -1. From FW_NO_SAMPLE, that is the first or the last hit. Returns FW_NO_SAMPLE if there is none.
 */
guint32 fw_timeline_step(const FwTimeline *timeline, guint32 sample, int direction);

/* The index of the track that has the selected hit @sample, or -1 if it is not a selected hit. */
int fw_timeline_find_track(const FwTimeline *timeline, guint32 sample);

/* The hit to show first. A stray write is the likeliest thing that the user is looking for, so that
 * is a hit of @event in a freed block, or else a rare one, if there is one. Returns FW_NO_SAMPLE if
 * @event has no hits. */
guint32 fw_timeline_first_hit(const FwTimeline *timeline, const FwEvent *event);

/* Since the start of the recording. */
guint64 fw_timeline_time_of(const FwTimeline *timeline, guint32 sample);
