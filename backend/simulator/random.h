/* The simulator's random numbers. */
#pragma once

#include "simulator/core.h"

/* Each process needs a seed of its own, also after a fork. */
void fw_random_seed(ULong seed);

/* @limit must not be 0. */
ULong fw_random_below(ULong limit);
