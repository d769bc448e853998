/* refault N: takes N page faults, and prints the nanoseconds that each took. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define PAGE 4096L
#define PAGES 256

int
main(int argc, char **argv)
{
  char *memory = mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  long n = strtol(argv[1], NULL, 10);
  struct timespec start, end;

  clock_gettime(CLOCK_MONOTONIC, &start);
  for (long i = 0; i < n; i++) {
    if (i % PAGES == 0)
      madvise(memory, PAGES * PAGE, MADV_DONTNEED);
    *(volatile char *)(memory + i % PAGES * PAGE) = 1;
  }
  clock_gettime(CLOCK_MONOTONIC, &end);
  printf("%ld\n", ((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec) / n);
  return 0;
}
