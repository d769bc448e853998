/* How the instructions of x86-64 move words. Private to this folder. Any thread. */
#pragma once

#include "isa/moves.h"

extern const struct FwMoveReader fw_x86_move_reader;
