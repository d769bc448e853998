/* watched [wait]: a known series of accesses to its variables. With "wait", main() first reads its
 * input to the end. The tests find lines by the words in their comments. */
#include "watched-library.h"

#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

volatile struct {
  short before, limit;
  int after;
  struct {
    long count;
    unsigned char flags[4];
  } slots[2];
} config = {.limit = 7};

volatile int table[4] __attribute__((aligned(16)));
volatile long wide[8];
volatile double ratio;
volatile enum { IDLE, BUSY, FAILED = -2 } mode;
volatile bool done;
static volatile int twin;
__thread volatile int local;

static pthread_barrier_t go;

__attribute__((noinline)) int tick(void);

__attribute__((constructor)) static void
construct(void)
{
  config.limit = 8; /* constructor */
}

int
tick(void)
{
  static volatile unsigned calls;

  return (int)++calls;
}

static void *
set_limit(void *value)
{
  pthread_barrier_wait(&go);
  config.limit = (short)(long)value; /* thread */
  return NULL;
}

static void
touch_config(pthread_t early)
{
  pthread_t later;

  for (short i = 1; i <= 100; i++) {
    config.before = i;
    config.limit = i; /* loop */
    config.after = config.limit;
  }
  config.limit = 100;
  pthread_barrier_wait(&go);
  pthread_join(early, NULL);
  pthread_create(&later, NULL, set_limit, (void *)-6L);
  pthread_barrier_wait(&go);
  pthread_join(later, NULL);
  if (fork() == 0) {
    config.limit = -7; /* child */
    _exit(0);
  }
  wait(NULL);
  config.slots[1].flags[2] = 200;
  config.slots[1].flags[3] = 201;
}

int
main(int argc, char **argv)
{
  static const int zeros[4];
  void *(*volatile copy)(void *, const void *, size_t) = memcpy;
  pthread_t early;
  int ends[2];

  pthread_barrier_init(&go, NULL, 2);
  pthread_create(&early, NULL, set_limit, (void *)-5L);
  while (argc > 1 && strcmp(argv[1], "wait") == 0 && read(STDIN_FILENO, ends, 1) > 0)
    continue;
  touch_config(early);
  for (int i = 0; i < 12; i++)
    table[i % 4] = tick();
  __builtin_memcpy((void *)table, zeros, sizeof table);
  copy((void *)&wide[1], &(long){-9}, sizeof(long)); /* copy */
  if (pipe(ends) != 0 || write(ends[1], &(long){77}, sizeof(long)) < 0 ||
      read(ends[0], (void *)&wide[1], sizeof(long)) < 0)
    return 1;
  ratio = -0.25;
  ratio = 2.5;
  mode = BUSY;
  mode = FAILED;
  done = true;
  twin = local = 1;
  library_count += 10;
  library_work();
  /* The same program again, at the same addresses unless it is position-independent. */
  if (argc > 1 && strcmp(argv[1], "again") == 0)
    return execl(argv[0], argv[0], NULL);
  return 0;
}
