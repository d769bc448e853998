/* Applies perf's tracking records, which describe threads and their mappings, to the recorded
 * machine. The records are untrusted. One thread at a time. */
#pragma once

#include "records/layout.h"
#include "records/machine.h"
#include "symbols/kernel.h"

typedef struct {
  FwMachine *machine;
  FwKernel *kernel;
  gboolean has_relocated_kernel;
} FwTracking;

/* What a PERF_RECORD_FORK or a PERF_RECORD_EXIT says. */
typedef struct {
  guint32 pid, parent_pid;
  guint32 tid, parent_tid;
  guint64 time;
  gboolean is_made_up; /* by perf, for a thread that ran before it started */
} FwTaskChange;

FwTaskChange fw_tracking_read_task(FwRecord record);

/* PERF_RECORD_MMAP and PERF_RECORD_MMAP2. @time is the record's, or 0. */
void fw_tracking_map(FwTracking *tracking, FwRecord record, guint64 time);
/* PERF_RECORD_COMM, likewise. */
void fw_tracking_comm(FwTracking *tracking, FwRecord record, guint64 time);
/* PERF_RECORD_FORK and PERF_RECORD_EXIT. */
void fw_tracking_task(FwTracking *tracking, FwRecord record);
/* PERF_RECORD_CGROUP. */
void fw_tracking_cgroup(FwTracking *tracking, FwRecord record);
