/* Probes on one process's allocator. Private to this folder. */
#pragma once

#include "capture/perf/rings.h"
#include "model/allocator.h"

typedef struct FwAllocations FwAllocations;

/* They write to @rings, which are those of @cpus, from now until they are freed. */
FwAllocations *fw_allocations_new(const FwAllocator *allocator, int pid, int task_fd,
                                  const FwRings *rings, const GArray *cpus, GError **error);
void fw_allocations_free(FwAllocations *allocations);

guint64 fw_allocations_lost(const FwAllocations *allocations);
