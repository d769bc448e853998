/* Who ended a wait of a chart, and what that thread had waited for itself. Any thread. */
#pragma once

#include "analysis/waits/chart.h"

typedef struct {
  const FwSlice *wait; /* the blocked time that ended; NULL if no waker is known */
  guint64 ns;
  gint64 tid;
  int thread;    /* the waker's index in the chart, or -1 if it has no samples */
  guint32 stack; /* the waker's, or 0 */
} FwWakeup;

/* The time for which a thread waits for a CPU after it was blocked has the same wakeup. */
FwWakeup fw_chart_find_wakeup(const FwChart *chart, const FwSlice *slice);

/* What the user has selected: a slice, or the thread that ended it. */
typedef struct {
  const FwSlice *slice; /* NULL if nothing is selected */
  gboolean at_waker;
  FwWakeup wakeup; /* of @slice */

  /* Only at the waker: the last kept wait in which that was blocked before, or NULL. */
  const FwSlice *earlier;
  FwWakeup earlier_wakeup;
} FwChartMark;

/* @sample may be any number. @at_waker counts only if the waker is known. */
FwChartMark fw_chart_mark(const FwChart *chart, guint32 sample, gboolean at_waker);

/* The wakeup that leads on from @mark: one step further along the chain of wakers. */
static inline const FwWakeup *
fw_chart_mark_next(const FwChartMark *mark)
{
  return mark->at_waker ? &mark->earlier_wakeup : &mark->wakeup;
}

/* The index of the thread that @mark is about, and the time that shows it. It must have a slice. */
guint fw_chart_mark_thread(const FwChart *chart, const FwChartMark *mark);
void fw_chart_mark_time(const FwChartMark *mark, guint64 *from_ns, guint64 *to_ns);

/* The part of @stack that ends with the call that the program's own code made to wait or to wake.
 * What lies within that call is the C library's and the kernel's. */
guint32 fw_chart_own_stack(const FwChart *chart, guint32 stack);

/* The next wait of the same thread that matches the filter, or the previous one if @direction is
 * -1. In a chart without waits it is a sample. NULL if there is none. */
const FwSlice *fw_chart_step(const FwChart *chart, const FwSlice *slice, int direction);
