/* Writes sessions without recording anything, so that a test knows every number in them. */
#pragma once

#include "base/base.h"
#include "model/heap.h"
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

/* Blocks of one size from one stack. Times are in milliseconds from the recording's start. */
typedef struct {
  const char *stack; /* "thread|root|…|leaf" */
  guint pid;         /* 0 for 100; any other process has one thread, with the same number */
  guint64 size;
  guint count;        /* 0 for one */
  double start, step; /* when the first is allocated, and how far apart they are */
  /* Each is freed after @lifetime, or else all at @freed, or else never. */
  double lifetime, freed;
} ScriptBlocks;

typedef struct {
  const ScriptBlocks *blocks; /* ends with a NULL stack */
  guint64 mean_bytes;         /* 0 or 1 for every block; otherwise they are drawn, from @seed */
  guint32 seed;
  double length;    /* of the recording */
  guint ending_pid; /* a process that ends before that, or 0 */
  double ending_at;
} ScriptHeap;

/* A session of the events cpu-clock and heap, which starts at 0 on the perf clock. Blocks are in
 * time order, at addresses of their own, and named like "heap: leaf < caller < main". The clock has
 * one sample at the start of each ScriptBlocks. Every SCRIPT_RESIDENT_MS, each process has a
 * resident size of SCRIPT_RESIDENT_BASE and the bytes that it really holds. */
#define SCRIPT_RESIDENT_MS 50
#define SCRIPT_RESIDENT_BASE (2 * 1024 * 1024ULL)
void script_heap_session(const char *path, const ScriptHeap *heap);

/* The bytes that process @pid really holds at @time_ns, or all processes for 0. A block is held
 * from its allocation up to, but not at, its free or the end of its process. */
guint64 script_held_bytes(const ScriptHeap *heap, guint pid, guint64 time_ns);

/* Synthetic hardware samples of two events, two processes and many objects, some without an
 * address, a level or a latency. The same @count gives the same samples. */
void script_memory_session(const char *path, guint count);
