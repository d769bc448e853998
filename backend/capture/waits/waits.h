/* The probe that follows the target's threads through the scheduler. It makes the samples of the
 * one source that `is_probed`, which has no counters. */
#pragma once

#include "capture/probe/probe.h"

extern const FwProbeOps fw_waits_ops;
