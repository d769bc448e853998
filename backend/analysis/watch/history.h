/* Every hit of a watchpoint in time order, with the values that it left. It does not depend on the
 * filter, so it is made once for a profile. It never changes, so any thread may read it. */
#pragma once

#include "model/profile.h"

/* Hits by time. Those of the same nanosecond are in the order of their sample numbers. */
typedef struct {
  guint64 *times; /* since the start of the recording */
  guint32 *samples;
  guint length;
} FwHitList;

/* An empty list that can take @capacity hits. */
FwHitList fw_hit_list_new(guint capacity);
void fw_hit_list_clear(FwHitList *list);

static inline void
fw_hit_list_append(FwHitList *list, guint64 time, guint32 sample)
{
  list->times[list->length] = time;
  list->samples[list->length] = sample;
  list->length++;
}

/* The index of the first hit at or after @time, or the list's length if there is none. */
guint fw_hit_list_find(const FwHitList *list, double time);

/* Since the start of the recording. */
static inline guint64
fw_hit_time(const FwProfile *profile, guint32 sample)
{
  guint64 time = fw_profile_value(profile, sample, FW_FIELD_TIME);

  return MAX(time, profile->start_ns) - profile->start_ns;
}

/* Compares two samples by the order of an FwHitList. */
int fw_hit_compare(const FwProfile *profile, guint32 a, guint32 b);

typedef struct {
  double least, greatest;
} FwValueRange;

typedef struct {
  FwHitList hits;
  FwHitList valued;     /* those that have a finite value; empty unless a scalar is watched */
  double *values;       /* for each of @valued */
  FwValueRange *blocks; /* for each block of @values */
} FwHistory;

/* A reference to an array with a history for each event. Those of other events than watchpoints are
 * empty. */
FwHistory *fw_histories_acquire(FwProfile *profile);
void fw_histories_release(FwHistory *histories);

/* The range of the values from index @first up to @end, which must be greater. */
FwValueRange fw_history_value_range(const FwHistory *history, guint first, guint end);
