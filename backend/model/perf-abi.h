/* The kernel's perf_event interface. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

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
