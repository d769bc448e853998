/* The atomic and the ordered accesses that came after Armv8.0, which Capstone 4 does not know.
 * Private to this folder. Any thread. */
#pragma once

#include "isa/aarch64/effects.h"

/* FALSE if @word is none of them. */
gboolean fw_arm_describe_atomic(guint32 word, FwArmAccess *access);
