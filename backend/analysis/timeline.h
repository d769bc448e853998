/* The hits of every watchpoint in time order, laid out so that drawing any stretch costs by the
 * pixel and not by the hit. It never changes, so any thread may read it. */
#pragma once

#include "analysis/selection.h"

typedef struct {
  GArray *times;   /* guint64, since the start; sorted */
  GArray *samples; /* guint32 */
} FwHitList;

typedef struct {
  const FwTask *task; /* NULL for all other threads together */
  FwHitList hits;
} FwThreadHits;

typedef struct {
  const FwEvent *event;
  FwHitList hits;  /* those that are selected */
  FwHitList rare;  /* of those, the ones from code that makes hardly any */
  GArray *threads; /* FwThreadHits, the first to hit first */

  /* Every hit that has a value, selected or not; empty unless the watchpoint is a scalar. */
  FwHitList valued;
  GArray *values; /* double */
  GArray *blocks; /* the least and the greatest of each run of values */
} FwTrack;

typedef struct {
  FwSelection *selection;
  guint64 duration_ns;
  GArray *tracks; /* FwTrack */
} FwTimeline;

FwTimeline *fw_timeline_new(FwSelection *selection);
void fw_timeline_free(FwTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwTimeline, fw_timeline_free)

/* The index of the first hit at or after @time. */
guint fw_hit_list_find(const FwHitList *list, double time);

/* Of the values from @first up to @end; there must be one. */
void fw_track_value_range(const FwTrack *track, guint first, guint end, double *least,
                          double *greatest);

#define FW_NO_SAMPLE G_MAXUINT32

/* The selected hit before (-1) or after (1) @sample on any track; for FW_NO_SAMPLE, the last or the
 * first. FW_NO_SAMPLE if there is none. */
guint32 fw_timeline_step(const FwTimeline *timeline, guint32 sample, int direction);

guint64 fw_timeline_time_of(const FwTimeline *timeline, guint32 sample);
