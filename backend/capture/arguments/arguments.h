/* The probe that reports the arguments of each program that the target executes. Where they are to
 * be left out, it is not loaded. */
#pragma once

#include "capture/probe/probe.h"

extern const FwProbeOps fw_arguments_ops;
