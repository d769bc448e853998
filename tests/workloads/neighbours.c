/* neighbours near|padded|same|turns|brief: two threads count. Their counters are in one cache line,
 * in two lines that are far apart, or one and the same. With `turns` they are in one line, but only
 * one thread counts at a time, for 200 ms. With `brief` too, and each is done at once. */
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>

#define N_TURNS 2
#define TURN_CLOCKS (CLOCKS_PER_SEC / 5)
#define BRIEF_COUNT 2000

static sem_t may_go[2];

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
      __atomic_fetch_add((long *)counter, 1, __ATOMIC_RELAXED); /* the access */
  return NULL;
}

static void *
count_in_turns(void *counter)
{
  int self = counter == &stats.hits ? 0 : 1;

  for (int turn = 0; turn < N_TURNS; turn++) {
    clock_t end;

    sem_wait(&may_go[self]);
    end = clock() + TURN_CLOCKS;
    while (clock() < end)
      for (int i = 0; i < 100000; i++)
        __atomic_fetch_add((long *)counter, 1, __ATOMIC_RELAXED);
    sem_post(&may_go[1 - self]);
  }
  return NULL;
}

static void *
count_briefly(void *counter)
{
  for (int i = 0; i < BRIEF_COUNT; i++)
    __atomic_fetch_add((long *)counter, 1, __ATOMIC_RELAXED);
  return NULL;
}

int
main(int argc, char **argv)
{
  long *first = &stats.hits;
  long *second = &stats.misses;
  void *(*work)(void *) = count;
  pthread_t threads[2];

  if (strcmp(argv[1], "padded") == 0) {
    first = &padded.hits;
    second = &padded.misses;
  } else if (strcmp(argv[1], "same") == 0) {
    second = first;
  } else if (strcmp(argv[1], "turns") == 0) {
    work = count_in_turns;
    sem_init(&may_go[0], 0, 1);
    sem_init(&may_go[1], 0, 0);
  } else if (strcmp(argv[1], "brief") == 0) {
    work = count_briefly;
  }
  pthread_create(&threads[0], NULL, work, first);
  pthread_create(&threads[1], NULL, work, second);
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
  return 0;
}
