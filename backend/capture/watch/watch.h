/* The probe for watchpoints on data. Its BPF code runs inside the sampler's program, so the sampler
 * must be loaded first. It reports what that code saw at each hit, and gives each watchpoint's
 * source an FwWatchFeedback. */
#pragma once

#include "capture/probe/probe.h"

extern const FwProbeOps fw_watch_ops;
