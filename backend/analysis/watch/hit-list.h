/* Lists that are sorted by time, so that a painter can search them. */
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
