/* Draws samples from the allocated bytes.
 *
 * Every byte has the same small chance, so the gaps between drawn bytes are exponential, and a
 * block is a sample with the probability 1 - exp(-size / mean). Each thread counts down to its next
 * drawn byte. The gaps have no memory, so bytes that are counted but then ignored bias nothing. Any
 * thread, and signal handlers. */
#pragma once

#include "preload/system.h"

/* It is 0 in a new thread. */
extern FW_INTERNAL FW_THREAD_LOCAL uint64_t fw_bytes_to_sample;
/* A block of this size is followed even if it is no sample. */
extern FW_INTERNAL uint64_t fw_least_named_bytes;

/* The fast path. If it returns false, it has counted nothing, and fw_sampling_draw() decides. */
static inline bool
fw_sampling_skips(uint64_t bytes)
{
  if (FW_UNLIKELY(bytes >= fw_bytes_to_sample || bytes >= fw_least_named_bytes))
    return false;
  fw_bytes_to_sample -= bytes;
  return true;
}

/* Counts a block, and returns whether it is a sample. */
bool fw_sampling_draw(uint64_t bytes);

/* Either size may be 0, for no samples or no names. Call it again with two zeros to stop. */
void fw_sampling_start(uint64_t mean_bytes, uint64_t least_bytes, uint64_t seed);
bool fw_sampling_has_samples(void);

/* In a forked child, which must not repeat its parent's draws. */
void fw_sampling_reseed(uint64_t salt);
