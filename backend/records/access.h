/* Gives a timer's sample the memory access that its thread was making. One thread at a time. */
#pragma once

#include "records/stacks.h"

/* @raw stays as it is if no address is certain. The @red_zone bytes before its stack are from below
 * the stack pointer, and may be read too. */
void fw_access_decode(FwStacks *stacks, const struct perf_event_attr *attr, FwRawSample *raw,
                      gsize red_zone);

/* The site of a sample's instruction pointer, with its `code`. NULL unless the sample is from
 * 64-bit user code in a binary that was read. */
const FwSite *fw_access_site(FwStacks *stacks, const FwRawSample *raw);
