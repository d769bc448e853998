/* Spends a fifth of a second in one loop, which has an inlined call and uses one array. The tests
 * of the code view compile their own copy, and find its lines by their text. */
#include <time.h>

#define N_BUCKETS 4096

unsigned buckets[N_BUCKETS];

static inline unsigned
mix(unsigned value)
{
  value = (value ^ value >> 15) * 2654435761U;
  value = (value ^ value >> 13) * 2246822519U;
  return value ^ value >> 16;
}

static __attribute__((noinline)) unsigned
churn(unsigned seed)
{
  for (unsigned i = 0; i < 1000000; i++) {
    seed = mix(seed + i);
    buckets[seed % N_BUCKETS] += i;
  }
  return seed;
}

int
main(void)
{
  unsigned seed = 1;

  do
    seed = churn(seed);
  while (clock() < CLOCKS_PER_SEC / 5);
  return 0;
}
