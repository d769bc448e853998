/* The kernel's perf_event interface, and the records that we add to its stream. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

/* Our own record: from here on, this thread has these ids. */
#define FW_RECORD_IDENTITY 0x4657

typedef struct {
  struct perf_event_header header;

  guint32 pid, tid, uid, gid;
  guint64 heap_start; /* of its process */
} FwIdentityRecord;

/* Our own record: a counter's id, and the struct fw_hit for its next sample. */
#define FW_RECORD_HIT 0x4658

/* Our own record: a struct fw_allocation. */
#define FW_RECORD_ALLOCATION 0x4659

/* Whether the event is a page fault, whose address is real even when it is 0. */
static inline gboolean
fw_perf_is_fault(guint32 type, guint64 config)
{
  return type == PERF_TYPE_SOFTWARE &&
         (config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
          config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

/* Whether the event counts nanoseconds. */
static inline gboolean
fw_perf_is_clock(guint32 type, guint64 config)
{
  return type == PERF_TYPE_SOFTWARE &&
         (config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK);
}
