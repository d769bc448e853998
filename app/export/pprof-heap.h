/* The heap in pprof's convention, which Go and tcmalloc share. A sample has four values, and stands
 * for the blocks of one size from one stack. Any thread. */
#pragma once

#include "analysis/select/selection.h"

enum { FW_ALLOC_OBJECTS, FW_ALLOC_SPACE, FW_INUSE_OBJECTS, FW_INUSE_SPACE, FW_N_HEAP_VALUES };

typedef struct {
  const char *name, *unit;
} FwHeapValue;

extern const FwHeapValue fw_pprof_heap_values[FW_N_HEAP_VALUES];

/* The one that pprof is to show first. */
const FwHeapValue *fw_pprof_heap_default(const FwSelection *selection);

typedef struct {
  guint32 group;
  guint64 size;
  guint64 values[FW_N_HEAP_VALUES];
} FwHeapBucket;

/* An FwHeapBucket for each pair of a size and one of @groups, which has a number for each sample.
 *
 * In use is what was still live at the end. But if the filter picks the blocks that were held at a
 * moment, such as the peak, then all of those are. */
GArray *fw_pprof_heap_buckets(const FwSelection *selection, const guint32 *groups);
