/* When each thread was sampled: the data of the time strip. Any thread. */
#pragma once

#include "analysis/select/selection.h"

#define FW_ACTIVITY_BINS 1024
#define FW_MAX_LANES 48

typedef struct {
  const FwTask *task; /* one of its threads; NULL for the lane that holds all others */
  guint n_threads;    /* where there are too many for a lane each, those of one name share one */
  guint32 all[FW_ACTIVITY_BINS], selected[FW_ACTIVITY_BINS]; /* samples of the selection's event */
} FwLane;

typedef struct {
  FwSelection *selection;
  guint64 duration_ns;
  guint n_lanes;
  FwLane lanes[]; /* the busiest thread first */
} FwActivity;

/* It has no lanes if the samples have no time. */
FwActivity *fw_activity_new(FwSelection *selection);
void fw_activity_free(FwActivity *activity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwActivity, fw_activity_free)

/* Untrusted text; and a filter for its threads, or NULL. */
char *fw_lane_title(const FwLane *lane);
char *fw_lane_clause(const FwLane *lane);

/* A filter for a stretch of time since the start, with no more digits than its length calls for. */
char *fw_time_clause(guint64 from_ns, guint64 to_ns);
