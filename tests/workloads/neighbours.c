/* neighbours near|padded|same: two threads count, each in its own field or both in one. */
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
  int is_padded = strcmp(argv[1], "padded") == 0;
  pthread_t threads[2];

  pthread_create(&threads[0], NULL, count, is_padded ? &padded.hits : &stats.hits);
  pthread_create(&threads[1], NULL, count,
                 is_padded                      ? &padded.misses
                 : strcmp(argv[1], "same") == 0 ? &stats.hits
                                                : &stats.misses);
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
  return 0;
}
