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

/* Since the start of the recording. */
guint64 fw_timeline_time_of(const FwTimeline *timeline, guint32 sample);
