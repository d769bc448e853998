/* A library for `scenes plugins`. -DLEAF names the function that burns. */
#include <time.h>

#ifndef LEAF
#define LEAF plugged
#endif

void run(void);

static volatile long sink;

static __attribute__((noinline)) void
LEAF(void)
{
  for (clock_t end = clock() + CLOCKS_PER_SEC / 12; clock() < end;)
    for (int i = 0; i < 500000; i++)
      sink++;
}

void
run(void)
{
  LEAF();
  sink++;
}
