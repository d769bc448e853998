/* The probe that filters samples in the kernel, and copies their stacks. It loads one program for
 * each source that has BPF. */
#pragma once

#include "capture/probe/probe.h"

extern const FwProbeOps fw_sampler_ops;

/* The memory that @source's program shares with the watch probe. @probes must have the sampler. */
struct fw_watch_state *fw_sampler_watch_state(GPtrArray *probes, const FwSource *source);
