/* Translates the instructions of 64-bit Arm around an interrupt into address equations. Private to
 * this folder. Any thread. */
#pragma once

#include "isa/flow.h"

/* For an interrupt just before the instruction at @offset. The accesses may be empty. */
FwEquations *fw_arm_translate(const FwFlow *flow, guint32 offset);
