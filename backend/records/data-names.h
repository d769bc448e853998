/* Names the data at a sample's address, as it was at the sample's time. One thread at a time. */
#pragma once

#include "bpf/allocator.h"
#include "records/stacks.h"

typedef struct FwAtlas FwAtlas;

/* It borrows both. The rest is about the process that @stacks has entered. */
FwAtlas *fw_atlas_new(FwMachine *machine, FwStacks *stacks);
void fw_atlas_free(FwAtlas *atlas);

/* Learns from a sample where its thread's stack is. */
void fw_atlas_observe(FwAtlas *atlas, const struct perf_event_attr *attr, const FwRawSample *raw);

/* @registers says which the record has. */
void fw_atlas_allocate(FwAtlas *atlas, const struct fw_allocation *allocation, guint64 registers);

/* It lives as long as @atlas. NULL if nothing is known to be there. */
FwData *fw_atlas_find(FwAtlas *atlas, guint64 address);
