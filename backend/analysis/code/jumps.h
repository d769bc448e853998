/* Lays out the arrows of a listing's jumps in lanes beside it. Any thread. */
#pragma once

#include "analysis/code/instructions.h"

/* Lanes count outwards from the instructions. The arrows that fit in no other share the last. */
#define FW_N_JUMP_LANES 7
#define FW_CROWDED_LANE (FW_N_JUMP_LANES - 1)

/* All the jumps to one instruction, drawn as one arrow with several tails. */
typedef struct {
  guint target;
  guint first, last; /* the instructions that it spans */
  guint lane;
} FwArrow;

/* An array of FwArrow, the shortest first. */
GArray *fw_listing_arrows(const FwListing *listing);
