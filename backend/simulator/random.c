#include "simulator/random.h"

static ULong state;

void
fw_random_seed(ULong seed)
{
  state = seed;
}

/* SplitMix64. */
ULong
fw_random_below(ULong limit)
{
  ULong bits;

  state += 0x9e3779b97f4a7c15ULL;
  bits = state;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
  return (bits ^ bits >> 31) % limit;
}
