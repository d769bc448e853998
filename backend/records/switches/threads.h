/* Follows each thread on and off the CPU, and reports its absences. Feed it in time order. One
 * thread at a time. */
#pragma once

#include "records/switches/absences.h"

/* One switch can be reported up to three times, in this order. */
typedef enum { FW_BY_TRACEPOINT, FW_BY_COUNTER, FW_BY_RECORD } FwSwitchWitness;

/* A thread leaves its CPU. */
typedef struct {
  FwSwitchWitness witness;
  FwTask *task;
  const FwValues *values;   /* its time, and perhaps its CPU */
  const FwWaitStack *stack; /* or NULL */
  gboolean is_preempted;    /* a counter's sample does not say */
  gboolean is_last;         /* the thread is dead */
} FwDeparture;

typedef struct FwThreads FwThreads;

FwThreads *fw_threads_new(FwAbsences *absences);
void fw_threads_free(FwThreads *threads);

/* Threads that first appear by getting a CPU have been without one since @time. Until this is
 * called, they have no such absence. */
void fw_threads_set_start(FwThreads *threads, guint64 time);
/* Says that @task was blocked at @time, even if no record ever names it. */
void fw_threads_presume_blocked(FwThreads *threads, FwTask *task, guint64 time);

void fw_threads_leave(FwThreads *threads, const FwDeparture *departure);
void fw_threads_arrive(FwThreads *threads, FwTask *task, guint64 time);
/* @waker_tid is 0 and @waker_stack is NULL if they are not known. */
void fw_threads_wake(FwThreads *threads, guint32 tid, guint64 time, guint32 waker_tid,
                     const FwWaitStack *waker_stack);

void fw_threads_fork(FwThreads *threads, guint32 tid, guint64 time);
void fw_threads_exit(FwThreads *threads, guint32 tid);
/* The thread that executes a program takes the number @tid, whose owner may have exited. */
void fw_threads_exec(FwThreads *threads, guint32 tid);

/* Reports the absences that last until the end of the recording, at @time. */
void fw_threads_finish(FwThreads *threads, guint64 time);
