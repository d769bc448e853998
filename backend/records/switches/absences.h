/* Turns a thread's times off the CPU into samples of waits, and leaves out of them whatever lost
 * records put in doubt. One thread at a time. */
#pragma once

#include "records/switches/wait-stacks.h"

#include <stdbool.h>

/* One time off the CPU, as far as the records have told it. */
typedef struct {
  FwTask *task;
  guint64 start, end;
  guint64 woken;                          /* 0 if no wakeup was seen */
  const FwWaitStack *stack, *waker_stack; /* or NULL */
  guint32 waker_tid;                      /* 0 if it is not known to be a thread */
  guint32 cpu;                            /* the one that it left */
  guint8 cut;                             /* FW_WAIT_BEGAN_BEFORE and FW_WAIT_UNFINISHED */
  bool has_cpu;
  bool is_runnable; /* from its start, as after a preemption */
  /* The record of one end is missing. That end then only says when the thread was seen to run. */
  bool lacks_start, lacks_end;
} FwAbsence;

/* What the waits so far have had and lacked. */
typedef struct {
  guint64 n_blocked; /* times that a thread was blocked; the next three are among them */
  guint64 n_with_stack, n_with_reason, n_with_wakeup;
  guint64 n_unpaired;   /* times off the CPU that lack one end, although no loss was reported */
  guint64 uncovered_ns; /* the time in which records were lost */
} FwAbsenceCounts;

typedef struct FwAbsences FwAbsences;

/* @sink gets samples of @event. */
FwAbsences *fw_absences_new(FwSink *sink, FwEvent *event);
void fw_absences_free(FwAbsences *absences);

/* It copies @absence, and holds it back for a while. */
void fw_absences_add(FwAbsences *absences, const FwAbsence *absence);

/* Says that any record between the two times may be missing. */
void fw_absences_add_loss(FwAbsences *absences, guint64 from, guint64 to);

/* Delivers those that ended by @time. The caller knows that no earlier loss is still to come. */
void fw_absences_release(FwAbsences *absences, guint64 time);

const FwAbsenceCounts *fw_absences_counts(const FwAbsences *absences);
