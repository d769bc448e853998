/* race THREADS N [store | memcpy]: each thread stores N values into `shared`, tagged with its own
 * number in the millions. Halfway, the last one also writes a negative value, in the way asked for.
 * It prints the nanoseconds that each store took. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

volatile long shared;

static long n_threads, n_stores;
static const char *how = "";

static __attribute__((noinline)) void
rogue(void)
{
  static const long bad = -1;
  /* A call through this pointer cannot be inlined, so the write happens in the C library. */
  void *(*volatile copy)(void *, const void *, size_t) = memcpy;

  if (strcmp(how, "store") == 0)
    shared = bad;
  if (strcmp(how, "memcpy") == 0 && !copy((void *)&shared, &bad, sizeof bad))
    abort();
}

static void *
work(void *number)
{
  char name[] = {'w', (char)('0' + (long)number), 0};

  pthread_setname_np(pthread_self(), name);
  for (long i = 0; i < n_stores; i++) {
    shared = (long)number * 1000000 + i % 1000000;
    if (i == n_stores / 2 && (long)number == n_threads)
      rogue();
  }
  return NULL;
}

int
main(int argc, char **argv)
{
  pthread_t threads[9];
  struct timespec start, end;

  n_threads = strtol(argv[1], NULL, 10);
  n_stores = strtol(argv[2], NULL, 10);
  if (argc > 3)
    how = argv[3];
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (long i = 0; i < n_threads; i++)
    pthread_create(&threads[i], NULL, work, (void *)(i + 1));
  for (long i = 0; i < n_threads; i++)
    pthread_join(threads[i], NULL);
  clock_gettime(CLOCK_MONOTONIC, &end);
  printf("%ld\n",
         ((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec) / n_stores);
  return 0;
}
