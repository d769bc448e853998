/* The hits of every watchpoint in time order, laid out so that drawing any stretch costs by the
 * pixel and not by the hit. It never changes, so any thread may read it. */
#pragma once

#include "analysis/select/selection.h"

typedef struct {
  guint64 *times; /* since the start; sorted */
  guint32 *samples;
  guint length;
} FwHitList;

typedef struct {
  const FwTask *task; /* NULL for all other threads together */
  FwHitList hits;
} FwThreadHits;

/* Every hit of a watchpoint, selected or not. */
typedef struct {
  FwHitList hits;
  FwHitList valued; /* those that have a value; empty unless it is a scalar */
  double *values;
  struct FwValueBlock *blocks; /* the least and the greatest of each run of values */
} FwHistory;

typedef struct {
  const FwEvent *event;
  const FwHistory *history;
  FwHitList hits;  /* those that are selected */
  FwHitList rare;  /* of those, the ones from code that makes hardly any */
  GArray *threads; /* FwThreadHits, the first to hit first */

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
