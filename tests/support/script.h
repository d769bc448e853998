/* Writes sessions without recording anything, so that a test knows every number in them. */
#pragma once

#include "base/base.h"
#include "model/wait.h"

/* @lines ends with NULL. Each line is "COUNT thread|root|…|leaf", and adds COUNT samples with that
 * stack. Samples are a millisecond apart, and each costs a millisecond of cpu-clock. Threads are
 * numbered from 100, in the order in which their names first appear. */
void script_session(const char *path, const char *const *lines);

/* A stretch of one thread's life. Times are in milliseconds from the recording's start. */
typedef struct {
  const char *stack; /* "thread|root|…|leaf" */
  double start, length;
  FwWaitReason reason; /* without one, it runs, and has a sample of cpu-clock each millisecond */
  double period;       /* of a wait that was drawn by chance; 0 for its length */
  const char *lock;    /* the name of a variable, or NULL */
  const char *waker;   /* like @stack, or only the thread's name, or NULL */
  guint cut;           /* FW_WAIT_BEGAN_BEFORE, FW_WAIT_UNFINISHED */
} ScriptSpan;

/* A session of the events cpu-clock and waits, which starts at 0 on the perf clock. @spans ends
 * with a NULL stack, and is written in its own order. Threads are numbered from 100, in the order
 * in which they first appear as @stack or @waker. Locks are 64 bytes apart, from SCRIPT_FIRST_LOCK.
 */
#define SCRIPT_FIRST_LOCK 0x404000
void script_waits_session(const char *path, const ScriptSpan *spans);

/* Synthetic hardware samples of two events, two processes and many objects, some without an
 * address, a level or a latency. The same @count gives the same samples. */
void script_memory_session(const char *path, guint count);
