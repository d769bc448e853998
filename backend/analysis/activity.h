/* When each thread was sampled: the data of the time strip. Any thread. */
#pragma once

#include "analysis/selection.h"

#define FW_ACTIVITY_BINS 1024

typedef struct {
  const FwTask *task; /* NULL for the lane that holds all other threads */
  guint n_threads;
  guint32 all[FW_ACTIVITY_BINS], selected[FW_ACTIVITY_BINS]; /* samples of the selection's event */
} FwLane;

typedef struct {
  FwSelection *selection;
  guint64 duration_ns;
  guint n_lanes;
  FwLane lanes[]; /* the busiest thread first */
} FwActivity;

/* It has no lanes if the samples have no time. */
FwActivity *fw_activity_new(FwSelection *selection, guint max_lanes);
void fw_activity_free(FwActivity *activity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwActivity, fw_activity_free)

/* A filter for a stretch of time since the start, with no more digits than its length calls for. */
char *fw_time_clause(guint64 from_ns, guint64 to_ns);
