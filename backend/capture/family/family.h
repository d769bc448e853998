/* The probe that knows which threads belong to the target. It is for waits, for arguments, and for
 * events that the kernel can open only for whole CPUs, whose samples the sampler then has to choose
 * among. */
#pragma once

#include "capture/probe/probe.h"

extern const FwProbeOps fw_family_ops;

/* The map of bpf/family/table.bpf.h. The family must be among @probes. */
int fw_family_table_fd(GPtrArray *probes);
