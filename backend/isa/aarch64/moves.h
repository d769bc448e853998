/* How the instructions of 64-bit Arm move words. Private to this folder. Any thread. */
#pragma once

#include "isa/moves.h"

extern const struct FwMoveReader fw_arm_move_reader;
