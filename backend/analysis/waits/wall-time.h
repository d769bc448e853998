/* How the threads' wall time divides between running and each reason to wait. Any thread. */
#pragma once

#include "analysis/tables/table.h"
#include "base/int-map.h"

/* In nanoseconds. */
typedef struct {
  guint64 running;   /* by the samples of the CPU's clock */
  guint64 unsampled; /* of a thread's life, what is neither that nor a wait */
  guint64 waiting[FW_N_WAIT_REASONS];
} FwTimeSplit;

guint64 fw_time_split_total(const FwTimeSplit *split);
void fw_time_split_add(FwTimeSplit *sum, const FwTimeSplit *more);

typedef struct {
  FwTimeSplit all;
  GArray *threads;  /* FwTimeSplit */
  FwIntMap numbers; /* from a thread's id to 1 + its index */
  /* FALSE if the time on the CPU is unknown: there is no clock, and a filter hides the lives. */
  gboolean is_whole;
} FwWallTime;

/* Of the samples that match the filter of @selection, whose profile must have waits. */
FwWallTime fw_wall_time_measure(FwSelection *selection);
void fw_wall_time_clear(FwWallTime *wall);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwWallTime, fw_wall_time_clear)

/* NULL if the thread has no such samples. */
const FwTimeSplit *fw_wall_time_of_thread(const FwWallTime *wall, gint64 tid);

/* A row for each part that took any time, the largest first. A wait's row has a clause. */
FwTable *fw_wall_time_table(FwSelection *selection);
