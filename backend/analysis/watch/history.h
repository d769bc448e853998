/* Every hit of a watchpoint in time order, with the values that it left. It does not depend on the
 * filter, so it is made once for a profile. It never changes, so any thread may read it. */
#pragma once

#include "analysis/watch/spans.h"

typedef struct {
  double least, greatest;
} FwValueRange;

typedef struct {
  FwHitList hits;
  FwHitList valued;     /* those that have a finite value; empty unless a scalar is watched */
  double *values;       /* for each of @valued */
  FwValueRange *blocks; /* for each block of @values */
  FwSpanLists spans;
} FwHistory;

/* A reference to an array with a history for each event. Those of other events than watchpoints are
 * empty. */
FwHistory *fw_histories_acquire(FwProfile *profile);
void fw_histories_release(FwHistory *histories);

/* The range of the values from index @first up to @end, which must be greater. */
FwValueRange fw_history_value_range(const FwHistory *history, guint first, guint end);
