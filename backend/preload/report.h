/* Tells the recorder about blocks, and keeps the set of followed addresses in step with that. Any
 * thread, and signal handlers. */
#pragma once

#include "preload/shared.h"
#include "preload/unwind.h"

/* After the allocator has given out a block. @says is FW_SAYS_BLOCK, _SAMPLE or _MAPPING. */
void fw_report_block(FwSays says, FwWord address, uint64_t bytes, const FwCallSite *site);

/* Before the allocator or the kernel gets the memory back. */
void fw_report_release(FwWord address, const FwCallSite *site);
void fw_report_unmapping(FwWord address, uint64_t bytes);

/* Around a call that releases the block at @address only if it succeeds. From the moment that it
 * does, another thread may get the address, so the recorder is warned before the call.
 * @mapped_bytes is 0 unless the block is a mapping. Call the second function only if the first
 * returned true. */
bool fw_report_resizing(FwWord address, uint64_t mapped_bytes, const FwCallSite *site);
void fw_report_resized(FwWord address, bool was_released);

/* After a library was unloaded. */
void fw_report_forget_stacks(void);
