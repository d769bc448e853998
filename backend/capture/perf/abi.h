/* The kernel's perf interface, as a capture uses it. All its events start from fw_attr_base(), so
 * the first fields of their records are in fixed places. */
#pragma once

#include "model/perf-abi.h"

/* Arguments of fw_perf_open(). */
#define FW_THIS_THREAD 0
#define FW_EVERY_THREAD (-1)
#define FW_ANY_CPU (-1)
#define FW_NO_GROUP (-1)

/* The start of a PERF_RECORD_SAMPLE. */
typedef struct {
  struct perf_event_header header;
  guint64 id;
  guint64 ip;
  guint32 pid, tid;
  guint64 time;
  guint64 rest[]; /* the address if the event has one, then the CPU */
} FwSampleStart;

/* The end of every record that is not a sample. */
typedef struct {
  guint32 pid, tid;
  guint64 time;
  guint64 cpu;
  guint64 id;
} FwRecordTrailer;

/* The start of a PERF_RECORD_LOST. */
typedef struct {
  struct perf_event_header header;
  guint64 id;
  guint64 count;
} FwLostStart;

/* The start of a PERF_RECORD_EXIT. */
typedef struct {
  struct perf_event_header header;
  guint32 pid, parent_pid;
  guint32 tid, parent_tid;
} FwExitStart;
