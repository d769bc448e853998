/* Numbers each distinct stack, and each of its callers' stacks, from 1. stack-set.c explains how.
 * Private to the writer, and for one thread. */
#pragma once

#include "base/int-map.h"

/* A zeroed struct is an empty set. */
typedef struct {
  FwIntMap forks;  /* a node and a frame that it calls, to the first node of that run */
  guint32 *frames; /* the frame of each node */
  guint32 used, capacity;
  guint32 forgotten; /* how many numbers were given out before the set last started afresh */
} FwStackSet;

void fw_stack_set_clear(FwStackSet *set);

/* One sample's stack. */
typedef struct {
  const guint32 *frames; /* ids, the outermost first */
  guint n_frames;

  /* The results, which start as 0. The frames from @n_known on are new, and @parent calls them. */
  guint n_known;
  guint32 id, parent;
} FwStackQuery;

/* Takes many stacks at once, so that their waits for memory overlap. */
void fw_stack_set_intern(FwStackSet *set, FwStackQuery *queries, guint n_queries);
