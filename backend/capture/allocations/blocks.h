/* Turns the records of the allocator's probes into typed allocations and releases. No two blocks
 * that are live in its output have the same address, unless a record was lost. One thread. */
#pragma once

#include "capture/probe/probe.h"

typedef struct FwProbedBlocks FwProbedBlocks;

/* @mean_bytes is the period of the heap's event, or 0. */
FwProbedBlocks *fw_probed_blocks_new(guint64 mean_bytes);
void fw_probed_blocks_free(FwProbedBlocks *blocks);

/* Records must come in time order. */
void fw_probed_blocks_translate(FwProbedBlocks *blocks, const struct fw_ring_header *record,
                                const FwRecordOutput *output);
