/* Turns the typed records of allocators into samples of the heap, and into the live blocks that
 * name data addresses. The records are untrusted. One thread at a time. */
#pragma once

#include "records/origins.h"
#include "records/stacks.h"

typedef struct FwAllocations FwAllocations;

/* It borrows all four. */
FwAllocations *fw_allocations_new(FwMachine *machine, FwStacks *stacks, FwOrigins *origins,
                                  FwSink *sink);
void fw_allocations_free(FwAllocations *allocations);

/* Without an @event, no block becomes a sample. @with_ids is as for fw_machine_task(). */
void fw_allocations_set_event(FwAllocations *allocations, FwEvent *event, gboolean with_ids);

/* Has freed blocks remembered until their bytes are given out again. That is true only if every
 * block is reported. */
void fw_allocations_keep_freed(FwAllocations *allocations);

void fw_allocations_add_unwound(FwAllocations *allocations, const FwTypedAllocation *record);
void fw_allocations_add_callers(FwAllocations *allocations, const FwTypedCallers *record);
void fw_allocations_add_block(FwAllocations *allocations, const FwTypedBlock *record);
void fw_allocations_release(FwAllocations *allocations, const FwTypedRelease *record);
