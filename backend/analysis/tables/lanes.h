/* Divides the threads of a recording among the lanes of the time strip. Any thread.
 *
 * Each thread has a lane. If that makes too many, the threads of one name in a process share a
 * lane, and so do the processes of one name that have one thread each. If there are still too many,
 * the last lane holds all that are left. */
#pragma once

#include "analysis/select/selection.h"

#define FW_ACTIVITY_BINS 1024
#define FW_MAX_LANES 48

/* Beside those, there is a lane for all threads, and one for each process that has several. */
#define FW_MAX_LANES_WITH_SUMS (FW_MAX_LANES + FW_MAX_LANES / 2 + 1)

typedef enum { FW_LANE_THREADS, FW_LANE_OTHERS, FW_LANE_PROCESS, FW_LANE_ALL } FwLaneKind;

typedef struct {
  FwLaneKind kind;
  const FwTask *task; /* what it is named after; NULL for FW_LANE_OTHERS and FW_LANE_ALL */
  guint n_threads;
  gboolean has_namesakes; /* other lanes have threads of the same name */
  gboolean spans_processes;
  guint sum; /* the index of the lane that adds it up: its process, or else that of all threads */

  /* The rest is filled in by fw_activity_new(). */
  guint64 selected_cost; /* in the whole recording */
  /* The cost of the selection's event in each of the equal parts of the activity's time. */
  guint64 all[FW_ACTIVITY_BINS], selected[FW_ACTIVITY_BINS];
} FwLane;

typedef struct {
  /* First come @n_lanes lanes of threads. Those of a process are together, and the costliest
   * process and its costliest lane are first. Then comes the lane of all threads, and last
   * @n_processes lanes of processes. A recording of one process has none of those. */
  FwLane *lanes;
  guint n_lanes, n_processes;
  /* By a task's id. The second has 0 for a task whose process has no lane. */
  guint8 *lane_of_task, *process_of_task;
} FwLanes;

/* @weights has a weight for each task's id. Tasks without samples get no lane. */
FwLanes fw_lanes_choose(const FwProfile *profile, const FwWeight *weights);
void fw_lanes_clear(FwLanes *lanes);

/* The result is untrusted text. */
char *fw_lane_title(const FwLane *lane);

/* A filter for the lane's threads, or NULL if there is none. The lane of all needs none. */
char *fw_lane_clause(const FwLane *lane);
