/* neighbours near|padded|same: two threads count. Their counters are in one cache line, in two
 * lines that are far apart, or one and the same. */
#include <pthread.h>
#include <string.h>
#include <time.h>

struct {
  long hits, misses;
} __attribute__((aligned(64))) stats;

struct {
  long hits;
  char gap[120];
  long misses;
} __attribute__((aligned(64))) padded;

static void *
count(void *counter)
{
  while (clock() < CLOCKS_PER_SEC / 2)
    for (int i = 0; i < 100000; i++)
      __atomic_fetch_add((long *)counter, 1, __ATOMIC_RELAXED);
  return NULL;
}

int
main(int argc, char **argv)
{
  long *first = &stats.hits;
  long *second = &stats.misses;
  pthread_t threads[2];

  if (strcmp(argv[1], "padded") == 0) {
    first = &padded.hits;
    second = &padded.misses;
  } else if (strcmp(argv[1], "same") == 0) {
    second = first;
  }
  pthread_create(&threads[0], NULL, count, first);
  pthread_create(&threads[1], NULL, count, second);
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
  return 0;
}
