/* Sets the debug registers of steered watchpoints as their client asks (model/aim.h), and passes
 * each aim and each write to a watched pointer on as a typed record. */
#pragma once

#include "capture/probe/probe.h"

extern const FwProbeOps fw_steered_ops;
