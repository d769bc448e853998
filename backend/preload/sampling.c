/* All of this is in integers, because floating point would set the program's exception flags. */
#include "preload/sampling.h"

#include "model/heap.h"

/* Logarithms have this many bits after the point. */
#define FRACTION_BITS 32
/* ln 2, with 64 bits after the point. */
#define LN_2 0xb17217f7d1cf79abULL

FW_THREAD_LOCAL uint64_t fw_bytes_to_sample;
uint64_t fw_least_named_bytes = UINT64_MAX;

static bool has_started;
static uint64_t mean;
static uint64_t process_seed;
static uint64_t n_seeded_threads;
static FW_THREAD_LOCAL uint64_t random_state; /* 0 until the thread has drawn */

void
fw_sampling_start(uint64_t mean_bytes, uint64_t least_bytes, uint64_t seed)
{
  mean = mean_bytes <= FW_HEAP_MAX_MEAN_BYTES ? mean_bytes : 0;
  fw_least_named_bytes = least_bytes != 0 ? least_bytes : UINT64_MAX;
  process_seed = fw_mix(seed);
  has_started = true;
}

bool
fw_sampling_has_samples(void)
{
  return mean != 0;
}

void
fw_sampling_reseed(uint64_t salt)
{
  process_seed = fw_mix(process_seed + salt);
  random_state = 0;
  fw_bytes_to_sample = 0;
}

/* -log2(@value / 2^64). The whole part is the count of leading zeros. Squaring the rest doubles its
 * logarithm, so each squaring gives one more bit. */
static uint64_t
negative_log2(uint64_t value)
{
  int n_zeros = __builtin_clzll(value);
  uint64_t rest = value << n_zeros; /* from 1 up to 2, with 63 bits after the point */
  uint64_t fraction = 0;

  for (int i = 0; i < FRACTION_BITS; i++) {
    uint64_t half_square = (uint64_t)((unsigned __int128)rest * rest >> 64);
    uint64_t reaches_two = half_square >> 63;

    fraction = fraction << 1 | reaches_two;
    rest = half_square << (1 - reaches_two);
  }
  return ((uint64_t)(n_zeros + 1) << FRACTION_BITS) - fraction;
}

/* -mean × ln(uniform), rounded up. So a gap is at most n with the probability 1 - exp(-n / mean).
 */
static uint64_t
draw_gap(void)
{
  uint64_t uniform, logarithm;

  random_state += FW_GOLDEN;
  uniform = fw_mix(random_state) | 1;
  logarithm = (uint64_t)((unsigned __int128)negative_log2(uniform) * LN_2 >> 64);
  return (uint64_t)((unsigned __int128)logarithm * mean >> FRACTION_BITS) + 1;
}

bool
fw_sampling_draw(uint64_t bytes)
{
  if (!has_started)
    return false;
  if (mean == 0) {
    fw_bytes_to_sample = UINT64_MAX;
    return false;
  }
  if (mean == FW_HEAP_EVERY_BLOCK)
    return true;
  if (random_state == 0) {
    uint64_t number = __atomic_add_fetch(&n_seeded_threads, 1, __ATOMIC_RELAXED);

    random_state = fw_mix(process_seed + number) | 1;
    fw_bytes_to_sample = draw_gap();
  }
  if (bytes < fw_bytes_to_sample) {
    fw_bytes_to_sample -= bytes;
    return false;
  }
  fw_bytes_to_sample = draw_gap();
  return true;
}
