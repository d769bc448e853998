/* allocating N: allocates N blocks of mixed sizes, one about every 70 ns, with some work on each
 * and a thousand live at a time. It prints how many seconds that took. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define N_LIVE 1000
#define STEPS_PER_BLOCK 40

static __attribute__((noinline)) unsigned long *
make_block(unsigned long random)
{
  unsigned long *block = malloc(16 + (random >> 56));

  for (int i = 0; i < STEPS_PER_BLOCK; i++)
    random = random * 6364136223846793005UL + 1;
  *block = random;
  return block;
}

static double
now(void)
{
  struct timespec time;

  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int
main(int argc, char **argv)
{
  static unsigned long *blocks[N_LIVE];
  long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
  unsigned long random = 1;
  double start = now();

  for (long i = 0; i < count; i++) {
    free(blocks[i % N_LIVE]);
    blocks[i % N_LIVE] = make_block(random);
    random = *blocks[i % N_LIVE];
  }
  printf("%f\n", now() - start);
  return 0;
}
