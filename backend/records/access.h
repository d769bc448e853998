/* Gives a timer's sample the memory access that its thread was making. One thread at a time. */
#pragma once

#include "records/stacks.h"

/* @raw stays as it is if no address is certain. Its stack has @red_zone more bytes before it. */
void fw_access_decode(FwStacks *stacks, const struct perf_event_attr *attr, FwRawSample *raw,
                      gsize red_zone);
