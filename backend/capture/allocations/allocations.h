/* The probe that follows one process's allocator, with uprobes on its functions. It reports blocks
 * from the start of the recording until its stop. */
#pragma once

#include "capture/probe/probe.h"

extern const FwProbeOps fw_allocations_ops;
