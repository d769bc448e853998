/* Where control goes from one instruction of 64-bit Arm. Private to this folder. Any thread. */
#pragma once

#include "isa/flow.h"

FwControl fw_arm_read_control(const guint8 *code, gsize length);
