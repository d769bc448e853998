/* A thread that left one CPU may have run on another whose records were lost. Its two remaining
 * records then look like one long wait. So no wait may reach into a loss, on whichever CPU. What
 * lies before the first loss is certain, and so is what lies after the last: had the thread run
 * then, there would be a record. Both parts are delivered, marked as cut. The second may be another
 * wait than the first, and so has neither its stack nor its reason.
 *
 * The kernel reports a loss only when it is over, and other CPUs end waits in the meantime.
 * Absences therefore pass through a queue, and are compared with the losses when they leave it. */
#include "records/switches/absences.h"

#include "model/values.h"

/* About 20 MB. */
#define MAX_HELD (256 * 1024U)

typedef struct {
  guint64 from, to;
} Loss;

struct FwAbsences {
  FwSink *sink;
  FwEvent *event;
  FwAbsence *held; /* a ring of MAX_HELD */
  guint64 n_added, n_released;
  GArray *losses; /* in time order, and apart from each other */
  FwAbsenceCounts counts;
};

FwAbsences *
fw_absences_new(FwSink *sink, FwEvent *event)
{
  FwAbsences *absences = g_new0(FwAbsences, 1);

  absences->sink = sink;
  absences->event = event;
  absences->losses = g_array_new(FALSE, FALSE, sizeof(Loss));
  return absences;
}

void
fw_absences_free(FwAbsences *absences)
{
  g_array_unref(absences->losses);
  g_free(absences->held);
  g_free(absences);
}

const FwAbsenceCounts *
fw_absences_counts(const FwAbsences *absences)
{
  return &absences->counts;
}

void
fw_absences_add_loss(FwAbsences *absences, guint64 from, guint64 to)
{
  GArray *losses = absences->losses;
  Loss loss = {.from = MIN(from, to), .to = to};

  while (losses->len > 0) {
    Loss last = g_array_index(losses, Loss, losses->len - 1);

    if (last.to < loss.from)
      break;
    loss = (Loss){.from = MIN(last.from, loss.from), .to = MAX(last.to, loss.to)};
    absences->counts.uncovered_ns -= last.to - last.from;
    g_array_set_size(losses, losses->len - 1);
  }
  absences->counts.uncovered_ns += loss.to - loss.from;
  g_array_append_val(losses, loss);
}

/* The index of the first loss that ends after @time. */
static guint
find_loss(const GArray *losses, guint64 time)
{
  guint low = 0, high = losses->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index(losses, Loss, middle).to > time)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

/* From the start of the first loss that touches @absence to the end of the last. */
static gboolean
find_doubt(const GArray *losses, const FwAbsence *absence, Loss *doubt)
{
  guint first = find_loss(losses, absence->start);
  guint last = find_loss(losses, absence->end);

  if (first == losses->len || g_array_index(losses, Loss, first).from >= absence->end)
    return FALSE;
  if (last == losses->len || g_array_index(losses, Loss, last).from >= absence->end)
    last--;
  doubt->from = g_array_index(losses, Loss, first).from;
  doubt->to = g_array_index(losses, Loss, last).to;
  return TRUE;
}

static void
set_if_known(FwValues *values, FwField field, gint64 number)
{
  if (number >= 0)
    fw_values_set(values, field, number);
}

static void
deliver_wait(FwAbsences *absences, const FwAbsence *wait, FwWaitReason reason)
{
  FwSample sample = {.event = absences->event, .task = wait->task};
  FwValues *values = &sample.values;

  set_if_known(values, FW_FIELD_PID, wait->task->pid);
  set_if_known(values, FW_FIELD_TID, wait->task->tid);
  set_if_known(values, FW_FIELD_UID, wait->task->uid);
  set_if_known(values, FW_FIELD_GID, wait->task->gid);
  fw_values_set(values, FW_FIELD_TIME, wait->start);
  fw_values_set(values, FW_FIELD_DURATION, wait->end - wait->start);
  fw_values_set(values, FW_FIELD_PERIOD, wait->end - wait->start);
  fw_values_set(values, FW_FIELD_WAIT_REASON, reason);
  if (wait->has_cpu)
    fw_values_set(values, FW_FIELD_CPU, wait->cpu);
  if (wait->cut)
    fw_values_set(values, FW_FIELD_WAIT_CUT, wait->cut);
  if (wait->stack) {
    sample.frames = wait->stack->frames;
    sample.n_frames = wait->stack->n_frames;
  }
  if (reason != FW_WAIT_CPU && wait->waker_tid) {
    fw_values_set(values, FW_FIELD_WAKER_TID, wait->waker_tid);
    sample.waker_frames = wait->waker_stack ? wait->waker_stack->frames : NULL;
    sample.n_waker_frames = wait->waker_stack ? wait->waker_stack->n_frames : 0;
  }
  absences->sink->add(absences->sink, &sample);
}

static void
deliver_blocked(FwAbsences *absences, const FwAbsence *wait)
{
  FwWaitReason reason = wait->stack ? wait->stack->reason : FW_WAIT_OTHER;

  absences->counts.n_blocked++;
  if (wait->stack)
    absences->counts.n_with_stack++;
  if (reason != FW_WAIT_OTHER)
    absences->counts.n_with_reason++;
  if (wait->woken)
    absences->counts.n_with_wakeup++;
  deliver_wait(absences, wait, reason);
}

/* A wakeup divides an absence into the time blocked and the time waiting for a CPU. */
static void
deliver_certain(FwAbsences *absences, FwAbsence absence)
{
  FwAbsence blocked = absence, runnable = absence;

  if (absence.is_runnable) {
    deliver_wait(absences, &absence, FW_WAIT_CPU);
    return;
  }
  if (absence.woken < absence.start || absence.woken > absence.end || absence.woken == 0) {
    blocked.woken = 0;
    blocked.waker_tid = 0;
    deliver_blocked(absences, &blocked);
    return;
  }
  blocked.end = absence.woken;
  blocked.cut &= ~FW_WAIT_UNFINISHED;
  runnable.start = absence.woken;
  runnable.cut &= ~FW_WAIT_BEGAN_BEFORE;
  if (blocked.end > blocked.start)
    deliver_blocked(absences, &blocked);
  if (runnable.end > runnable.start)
    deliver_wait(absences, &runnable, FW_WAIT_CPU);
}

static void
deliver_around(FwAbsences *absences, const FwAbsence *absence, Loss doubt)
{
  if (!absence->lacks_start && absence->start < doubt.from) {
    FwAbsence before = *absence;

    before.end = doubt.from;
    before.cut |= FW_WAIT_UNFINISHED;
    deliver_certain(absences, before);
  }
  /* Without a record at its end, the thread may have been running ever since the loss. */
  if (!absence->lacks_end && !(absence->cut & FW_WAIT_UNFINISHED) && doubt.to < absence->end) {
    FwAbsence after = *absence;

    after.start = doubt.to;
    after.cut |= FW_WAIT_BEGAN_BEFORE;
    after.stack = NULL;
    after.has_cpu = false;
    after.is_runnable = false;
    deliver_certain(absences, after);
  }
}

static const FwAbsence *
oldest(const FwAbsences *absences)
{
  return &absences->held[absences->n_released % MAX_HELD];
}

static void
release_oldest(FwAbsences *absences)
{
  const FwAbsence *absence = oldest(absences);
  Loss doubt;

  if (find_doubt(absences->losses, absence, &doubt))
    deliver_around(absences, absence, doubt);
  else if (absence->lacks_start || absence->lacks_end)
    absences->counts.n_unpaired++;
  else
    deliver_certain(absences, *absence);
  absences->n_released++;
}

void
fw_absences_add(FwAbsences *absences, const FwAbsence *absence)
{
  if (absence->end < absence->start)
    return;
  if (!absences->held)
    absences->held = g_new0(FwAbsence, MAX_HELD);
  if (absences->n_added - absences->n_released == MAX_HELD)
    release_oldest(absences);
  absences->held[absences->n_added++ % MAX_HELD] = *absence;
}

void
fw_absences_release(FwAbsences *absences, guint64 time)
{
  while (absences->n_released < absences->n_added && oldest(absences)->end <= time)
    release_oldest(absences);
}
