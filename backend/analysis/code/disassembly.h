/* Makes a listing's instructions, frames and lines, still without costs. Private to the listing. */
#pragma once

#include "analysis/code/instructions.h"

/* The last frame of @stack. */
static inline const FwFrame *
fw_stack_frame(const FwProfile *profile, guint32 stack)
{
  return &profile->frames[profile->stacks[stack].frame];
}

/* @stacks has an id for each distinct frame of the listed function: that of a stack which ends in
 * it. Afterwards, fw_listing_find() finds the address of each of those frames. */
void fw_disassembly_fill(FwListing *listing, const GArray *stacks);
