/* Follows a command's allocations through the library that its client has preloaded into it. It
 * has the interface of a probe, but no BPF program, and needs no privileges. */
#pragma once

#include "capture/probe/probe.h"

extern const FwProbeOps fw_preload_ops;
