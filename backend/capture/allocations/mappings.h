/* The anonymous mappings that count as blocks of the heap. Unlike a block of an allocator, one can
 * be freed in parts, or together with its neighbours. It writes the typed records that follow from
 * that, as model/heap.h describes them. One thread. */
#pragma once

#include "capture/probe/probe.h"

typedef struct FwProbedMappings FwProbedMappings;

FwProbedMappings *fw_probed_mappings_new(void);
void fw_probed_mappings_free(FwProbedMappings *mappings);

/* mmap() has returned. */
void fw_probed_mappings_add(FwProbedMappings *mappings, const FwTypedAllocation *mapping,
                            const FwRecordOutput *output);
/* munmap() was called for @size bytes from @start, which also has the thread and the time. */
void fw_probed_mappings_remove(FwProbedMappings *mappings, const FwTypedRelease *start,
                               guint64 size, const FwRecordOutput *output);

/* mremap() was called, and will unmap that range if it succeeds. Only then does the second follow.
 * Its @mapping counts if the old range did. */
void fw_probed_mappings_begin_move(FwProbedMappings *mappings, const FwTypedRelease *start,
                                   guint64 size);
void fw_probed_mappings_end_move(FwProbedMappings *mappings, const FwTypedAllocation *mapping,
                                 const FwRecordOutput *output);
