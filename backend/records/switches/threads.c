/* A thread alternates between leaving a CPU and arriving on one, and each such pair is an absence.
 * Two of the same kind in a row mean that a record is missing. That absence is passed on with only
 * one end, since a part of it may still be certain.
 *
 * Before its first switch, a thread is only presumed to be off the CPU. An arrival confirms that,
 * and a departure refutes it. */
#include "records/switches/threads.h"

/* An absence with this start is never reported. */
#define UNKNOWN_START G_MAXUINT64

typedef enum { PRESUMED_OFF, OFF_CPU, ON_CPU } State;

typedef struct {
  State state;
  FwAbsence absence;       /* on the CPU, only its `start` counts: when the thread arrived */
  FwSwitchWitness witness; /* the latest of its departure */
  gboolean has_exited;
} Thread;

struct FwThreads {
  FwAbsences *absences;
  GHashTable *all; /* Thread, by tid */
  guint64 start;
};

FwThreads *
fw_threads_new(FwAbsences *absences)
{
  FwThreads *threads = g_new0(FwThreads, 1);

  threads->absences = absences;
  threads->start = UNKNOWN_START;
  threads->all = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  return threads;
}

void
fw_threads_free(FwThreads *threads)
{
  g_hash_table_unref(threads->all);
  g_free(threads);
}

void
fw_threads_set_start(FwThreads *threads, guint64 time)
{
  threads->start = time;
}

static Thread *
find_thread(const FwThreads *threads, guint32 tid)
{
  return g_hash_table_lookup(threads->all, GUINT_TO_POINTER(tid));
}

static Thread *
ensure_thread(FwThreads *threads, guint32 tid)
{
  Thread *thread = find_thread(threads, tid);

  if (!thread) {
    thread = g_new(Thread, 1);
    *thread = (Thread){
        .state = PRESUMED_OFF,
        .absence = {.start = threads->start, .cut = FW_WAIT_BEGAN_BEFORE},
    };
    g_hash_table_insert(threads->all, GUINT_TO_POINTER(tid), thread);
  }
  return thread;
}

void
fw_threads_presume_blocked(FwThreads *threads, FwTask *task, guint64 time)
{
  Thread *thread = ensure_thread(threads, task->tid);

  thread->absence.task = task;
  thread->absence.start = time;
}

/* A later witness of the same switch adds what the earlier ones did not know. */
static void
add_testimony(Thread *thread, const FwDeparture *departure)
{
  if (!thread->absence.stack)
    thread->absence.stack = departure->stack;
  if (departure->is_preempted)
    thread->absence.is_runnable = true;
  thread->witness = departure->witness;
}

void
fw_threads_leave(FwThreads *threads, const FwDeparture *departure)
{
  Thread *thread = ensure_thread(threads, departure->task->tid);
  const FwValues *values = departure->values;

  if (thread->state == OFF_CPU && departure->witness > thread->witness) {
    add_testimony(thread, departure);
    return;
  }
  if (thread->state == OFF_CPU) {
    thread->absence.end = values->slot[FW_FIELD_TIME];
    thread->absence.lacks_end = true;
    fw_absences_add(threads->absences, &thread->absence);
  }
  thread->state = OFF_CPU;
  thread->absence = (FwAbsence){
      .task = departure->task,
      .start = values->slot[FW_FIELD_TIME],
      .cpu = values->slot[FW_FIELD_CPU],
      .has_cpu = FW_HAS(values->present, FW_FIELD_CPU),
  };
  add_testimony(thread, departure);
  if (departure->is_last)
    g_hash_table_remove(threads->all, GUINT_TO_POINTER(departure->task->tid));
}

void
fw_threads_arrive(FwThreads *threads, FwTask *task, guint64 time)
{
  Thread *thread = ensure_thread(threads, task->tid);
  FwAbsence *absence = &thread->absence;

  if (!absence->task)
    absence->task = task;
  absence->end = time;
  absence->lacks_start = thread->state == ON_CPU;
  if (absence->end > absence->start)
    fw_absences_add(threads->absences, absence);
  thread->state = ON_CPU;
  *absence = (FwAbsence){.start = time};
}

void
fw_threads_wake(FwThreads *threads, guint32 tid, guint64 time, guint32 waker_tid,
                const FwWaitStack *waker_stack)
{
  Thread *thread = ensure_thread(threads, tid);

  /* Two tracepoints may report one wakeup. The first is the one that runs in the waker. */
  if (thread->state == ON_CPU || thread->absence.woken)
    return;
  thread->absence.woken = time;
  thread->absence.waker_tid = waker_tid;
  thread->absence.waker_stack = waker_stack;
}

void
fw_threads_fork(FwThreads *threads, guint32 tid, guint64 time)
{
  *ensure_thread(threads, tid) = (Thread){
      .state = PRESUMED_OFF,
      .absence = {.start = time, .is_runnable = true},
  };
}

void
fw_threads_exit(FwThreads *threads, guint32 tid)
{
  ensure_thread(threads, tid)->has_exited = TRUE;
}

void
fw_threads_exec(FwThreads *threads, guint32 tid)
{
  Thread *thread = find_thread(threads, tid);

  /* Whatever the old owner was doing, the new one is running. */
  if (thread && thread->has_exited)
    *thread = (Thread){.state = ON_CPU, .absence.start = UNKNOWN_START};
}

static int
compare_tids(gconstpointer a, gconstpointer b)
{
  return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) - (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

void
fw_threads_finish(FwThreads *threads, guint64 time)
{
  g_autoptr(GList) tids = g_list_sort(g_hash_table_get_keys(threads->all), compare_tids);

  for (GList *link = tids; link; link = link->next) {
    Thread *thread = g_hash_table_lookup(threads->all, link->data);

    /* An absence has a task only if a record, or the caller, has said that it began. */
    if (!thread->absence.task || thread->has_exited)
      continue;
    thread->absence.end = time;
    thread->absence.cut |= FW_WAIT_UNFINISHED;
    fw_absences_add(threads->absences, &thread->absence);
  }
  g_hash_table_remove_all(threads->all);
}
