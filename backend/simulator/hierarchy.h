/* The simulated memory system of one process. Each thread has a core of its own, with an L1, an L2,
 * a TLB and a prefetcher, and all share one L3. */
#pragma once

#include "simulator/cache.h"
#include "simulator/prefetcher.h"

typedef struct {
  FwCache l1, l2, tlb;
  FwPrefetcher prefetcher;
} FwCore;

typedef struct {
  FwServedBy served_by;
  UInt flags; /* FW_ACCESS_IS_PREFETCHED, FW_ACCESS_MISSED_TLB and FW_ACCESS_WAS_MODIFIED */
} FwOutcome;

/* These two are read-only outside hierarchy.c. */
extern FwCore *fw_running_core;
extern Bool fw_cores_may_share; /* from the process's second thread on */

void fw_hierarchy_init(FwGeometry l1, FwGeometry l2, FwGeometry l3);

/* A thread's first turn gives it a core with empty caches. */
void fw_hierarchy_switch_to(ThreadId thread);
void fw_hierarchy_end_thread(ThreadId thread);

/* The two parts of fw_hierarchy_access() that are not worth inlining. */
FwOutcome fw_hierarchy_miss_l1(UWord line, UWord evicted, Bool is_store, Addr ip);
FwOutcome fw_hierarchy_store_to_l1(UWord line);

/* Passes an access by the running thread's instruction at @ip through the caches. */
static inline FwOutcome
fw_hierarchy_access(UWord line, Bool is_store, Addr ip)
{
  UWord evicted;

  if (!fw_cache_use(&fw_running_core->l1, line, &evicted))
    return fw_hierarchy_miss_l1(line, evicted, is_store, ip);
  if (is_store && fw_cores_may_share)
    return fw_hierarchy_store_to_l1(line);
  return (FwOutcome){.served_by = FW_SERVED_BY_L1};
}
