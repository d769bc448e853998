/* Numbers each distinct stack, and each of its callers' stacks, from 1. Private to the writer.
 *
 * The frames that are new in a stack get consecutive numbers. So only the first of them is in the
 * hash table, and the rest of a known stack is read in a row. */
#pragma once

#include "base/int-map.h"

/* A zeroed struct is an empty set. */
typedef struct {
  FwIntMap forks;  /* a number and the frame that it calls, to the next number */
  guint32 *frames; /* by number, after @forgotten */
  guint32 used, capacity, forgotten;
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

/* Many at once, so that their waits for memory overlap. */
void fw_stack_set_intern(FwStackSet *set, FwStackQuery *queries, guint n_queries);
