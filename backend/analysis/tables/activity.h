/* How much each thread cost over time: the data of the time strip. Any thread. */
#pragma once

#include "analysis/select/selection.h"

#define FW_ACTIVITY_BINS 1024
#define FW_MAX_LANES 48

/* Each thread has a lane. If that makes too many, the threads of one name share a lane. If there
 * are still too many, the last lane holds all that are left. */
typedef struct {
  const FwTask *task; /* one of its threads; NULL for the lane that holds all others */
  guint n_threads;
  /* The cost of the selection's event in each of the equal parts of the recording's time. */
  guint64 all[FW_ACTIVITY_BINS], selected[FW_ACTIVITY_BINS];
} FwLane;

typedef struct {
  FwSelection *selection;
  guint64 duration_ns;
  guint n_lanes;
  FwLane lanes[]; /* the costliest first */
} FwActivity;

/* It has no lanes if the samples have no time. */
FwActivity *fw_activity_new(FwSelection *selection);
void fw_activity_free(FwActivity *activity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwActivity, fw_activity_free)

/* The result is untrusted text. */
char *fw_lane_title(const FwLane *lane);

/* A filter for the lane's threads, or NULL. */
char *fw_lane_clause(const FwLane *lane);

/* A filter for a stretch of time since the start, with no more digits than its length calls for. */
char *fw_time_clause(guint64 from_ns, guint64 to_ns);
