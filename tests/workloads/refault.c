/* refault N: takes N page faults in batches, and prints the nanoseconds of a fault in the median
 * batch, which the machine's other work disturbs least. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define PAGE 4096L
#define BATCH 256

static long
now(void)
{
  struct timespec time;

  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int
compare(const void *a, const void *b)
{
  long left = *(const long *)a;
  long right = *(const long *)b;

  if (left == right)
    return 0;
  return left < right ? -1 : 1;
}

int
main(int argc, char **argv)
{
  char *memory =
      mmap(NULL, BATCH * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  long n_batches = strtol(argv[1], NULL, 10) / BATCH;
  long *times = calloc(n_batches, sizeof *times);

  for (long batch = 0; batch < n_batches; batch++) {
    long start = now();

    for (long i = 0; i < BATCH; i++)
      *(volatile char *)(memory + i * PAGE) = 1;
    times[batch] = now() - start;
    madvise(memory, BATCH * PAGE, MADV_DONTNEED);
  }
  qsort(times, n_batches, sizeof *times, compare);
  printf("%ld\n", times[n_batches / 2] / BATCH);
  return 0;
}
