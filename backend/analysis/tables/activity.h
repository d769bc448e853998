/* How much each thread cost over time: the data of the time strip. Any thread. */
#pragma once

#include "analysis/tables/lane-waits.h"

typedef struct {
  FwSelection *selection;
  FwLaneUses *uses;      /* for each lane; NULL unless the selection has waits */
  double from_ns, to_ns; /* what the lanes' bins cover, since the start of the recording */
  guint64 n_samples;     /* of the event in that time, selected or not; 0 with waits */
  guint n_lanes, n_processes;
  FwLane lanes[]; /* as in FwLanes */
} FwActivity;

/* The length of the time axis that all views share. It includes the last sample's nanosecond. */
static inline guint64
fw_profile_duration(const FwProfile *profile)
{
  return profile->end_ns - profile->start_ns + 1;
}

/* The first covers the whole recording. Neither has lanes of threads if the samples have no time.
 * The lanes depend only on the selection's event. */
FwActivity *fw_activity_new(FwSelection *selection);
FwActivity *fw_activity_new_between(FwSelection *selection, double from_ns, double to_ns);
void fw_activity_free(FwActivity *activity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwActivity, fw_activity_free)

/* The index of the lane that adds up all threads. */
static inline guint
fw_activity_total(const FwActivity *activity)
{
  return activity->n_lanes;
}

/* Whether the filter is about threads, and picks some of those in the lane at @index. */
gboolean fw_activity_is_chosen(const FwActivity *activity, guint index);

/* A filter for a stretch of time since the start, with no more digits than its length calls for. */
char *fw_time_clause(guint64 from_ns, guint64 to_ns);
