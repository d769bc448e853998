/* The probe that follows one process's allocator, with uprobes on its functions. It reports blocks
 * from when it is attached until it is freed. */
#pragma once

#include "capture/probe/probe.h"

extern const FwProbeOps fw_allocations_ops;
