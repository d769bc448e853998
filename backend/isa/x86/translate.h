/* Translates the x86-64 instructions around an interrupt into a recipe. Private to this folder. Any
 * thread. */
#pragma once

#include "isa/address-equations.h"
#include "isa/x86/flow.h"

/* For an interrupt just before the instruction at @offset. Its accesses may be empty. */
FwEquations *fw_translate(const FwFlow *flow, guint32 offset);
