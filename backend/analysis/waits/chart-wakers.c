#include "analysis/waits/chart-wakers.h"

#include "analysis/waits/awaited.h"

static gboolean
is_blocked(const FwChart *chart, const FwSlice *slice)
{
  /* The slice's own state does not say, if the filter leaves it out. */
  return slice->is_wait &&
         fw_profile_wait_reason(chart->selection->profile, slice->sample) != FW_WAIT_CPU;
}

/* Thread ids are used again. Of the threads with @tid, this is the last that began by @ns, or else
 * any; -1 if there is none. */
static int
find_thread(const FwChart *chart, gint64 tid, guint64 ns)
{
  guint64 latest_start = 0;
  int found = -1;

  for (guint i = 0; i < chart->n_threads; i++) {
    const FwChartThread *thread = &chart->threads[i];
    guint64 start = thread->slices[0].start_ns;

    if (thread->task->tid != tid)
      continue;
    if (start <= ns && start >= latest_start) {
      latest_start = start;
      found = (int)i;
    } else if (found < 0) {
      found = (int)i;
    }
  }
  return found;
}

FwWakeup
fw_chart_find_wakeup(const FwChart *chart, const FwSlice *slice)
{
  const FwProfile *profile = chart->selection->profile;
  const FwChartThread *thread = &chart->threads[fw_chart_thread_of(chart, slice)];
  FwWakeup wakeup = {.thread = -1};

  if (!slice->is_wait)
    return wakeup;
  if (!is_blocked(chart, slice) && slice > thread->slices && is_blocked(chart, slice - 1) &&
      slice[-1].end_ns == slice->start_ns)
    slice--;
  wakeup.tid = (gint64)fw_profile_value(profile, slice->sample, FW_FIELD_WAKER_TID);
  if (wakeup.tid == 0)
    return wakeup;
  wakeup.wait = slice;
  wakeup.ns = is_blocked(chart, slice) ? slice->end_ns : slice->start_ns;
  wakeup.thread = find_thread(chart, wakeup.tid, wakeup.ns);
  wakeup.stack = fw_profile_waker_stack(profile, slice->sample);
  return wakeup;
}

static const FwSlice *
find_earlier_wait(const FwChart *chart, const FwWakeup *wakeup)
{
  const FwChartThread *waker;

  if (wakeup->thread < 0)
    return NULL;
  waker = &chart->threads[wakeup->thread];
  for (guint32 i = fw_chart_slice_after(waker, wakeup->ns); i > 0; i--) {
    const FwSlice *slice = &waker->slices[i - 1];

    if (slice != wakeup->wait && is_blocked(chart, slice))
      return slice;
  }
  return NULL;
}

FwChartMark
fw_chart_mark(const FwChart *chart, guint32 sample, gboolean at_waker)
{
  FwChartMark mark = {
      .slice = fw_chart_find_sample(chart, sample),
      .wakeup.thread = -1,
      .earlier_wakeup.thread = -1,
  };

  if (mark.slice)
    mark.wakeup = fw_chart_find_wakeup(chart, mark.slice);
  mark.at_waker = at_waker && mark.wakeup.wait;
  if (mark.at_waker)
    mark.earlier = find_earlier_wait(chart, &mark.wakeup);
  if (mark.earlier)
    mark.earlier_wakeup = fw_chart_find_wakeup(chart, mark.earlier);
  return mark;
}

guint
fw_chart_mark_thread(const FwChart *chart, const FwChartMark *mark)
{
  if (mark->at_waker && mark->wakeup.thread >= 0)
    return mark->wakeup.thread;
  return fw_chart_thread_of(chart, mark->slice);
}

void
fw_chart_mark_time(const FwChartMark *mark, guint64 *from_ns, guint64 *to_ns)
{
  const guint64 most_lengths_back = 3;
  guint64 length = mark->slice->end_ns - mark->slice->start_ns;

  *from_ns = mark->slice->start_ns;
  *to_ns = mark->slice->end_ns;
  /* The chain leads on from the end of the waker's own wait. If that was long ago, showing it would
   * hide what the waker did while the other thread waited. */
  if (mark->earlier && mark->earlier->end_ns + most_lengths_back * length >= *from_ns)
    *from_ns = MIN(*from_ns, mark->earlier->end_ns);
}

guint32
fw_chart_own_stack(const FwChart *chart, guint32 stack)
{
  const FwProfile *profile = chart->selection->profile;
  const FwFrame *own = fw_waiting_frame(profile, stack);
  guint32 callee = stack;

  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent) {
    if (&profile->frames[profile->stacks[at].frame] == own)
      break;
    callee = at;
  }
  return callee;
}

const FwSlice *
fw_chart_step(const FwChart *chart, const FwSlice *slice, int direction)
{
  const FwChartThread *thread = &chart->threads[fw_chart_thread_of(chart, slice)];

  for (gint64 i = slice - thread->slices + direction; i >= 0 && i < thread->n_slices;
       i += direction) {
    const FwSlice *other = &thread->slices[i];

    if (other->is_selected && (other->is_wait || !chart->waits))
      return other;
  }
  return NULL;
}
