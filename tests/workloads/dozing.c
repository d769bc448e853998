/* dozing [stuck]: threads that each wait in one known way, for about 100 ms. Each prints its name,
 * its id, when it began and ended by CLOCK_MONOTONIC, and its CPU time in between. With "stuck", it
 * has one more thread, which waits until the program ends, at the end of its standard input. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WAIT_US 100000

typedef struct {
  const char *name;
  void (*wait)(void);
  pthread_t thread;
  atomic_int tid; /* set just before it waits */
} Dozer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int pipe_ends[2];
static pid_t child;

static long long
read_clock(clockid_t clock)
{
  struct timespec now;

  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void
wait_for_time(void)
{
  usleep(WAIT_US);
}

static void
wait_for_lock(void)
{
  pthread_mutex_lock(&lock);
}

static void
wait_for_pipe(void)
{
  char byte;

  if (read(pipe_ends[0], &byte, 1) != 1)
    _exit(1);
}

static void
wait_for_child(void)
{
  waitpid(child, NULL, 0);
}

static void *
doze(void *data)
{
  Dozer *dozer = data;
  long long start, cpu;

  pthread_setname_np(pthread_self(), dozer->name);
  start = read_clock(CLOCK_MONOTONIC);
  cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
  dozer->tid = gettid();
  dozer->wait();
  cpu = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu;
  printf("%s %d %lld %lld %lld\n", dozer->name, dozer->tid, start, read_clock(CLOCK_MONOTONIC),
         cpu);
  return NULL;
}

static int
is_blocked(int tid)
{
  char path[64], state = 0;
  FILE *file;

  snprintf(path, sizeof path, "/proc/self/task/%d/stat", tid);
  file = fopen(path, "r");
  if (!file)
    return 0;
  if (fscanf(file, "%*s %*s %c", &state) != 1)
    state = 0;
  fclose(file);
  return state == 'S';
}

static void
start_blocked(Dozer *dozer)
{
  pthread_create(&dozer->thread, NULL, doze, dozer);
  while (!is_blocked(dozer->tid))
    usleep(1000);
}

static int
stay_stuck(void)
{
  static Dozer stuck = {.name = "stuck", .wait = wait_for_lock};

  start_blocked(&stuck);
  printf("%d\n", stuck.tid);
  fflush(stdout);
  return getchar() != EOF;
}

int
main(int argc, char **argv)
{
  static Dozer dozers[] = {
      {.name = "lock", .wait = wait_for_lock},
      {.name = "poll", .wait = wait_for_pipe},
      {.name = "child", .wait = wait_for_child},
      {.name = "sleep", .wait = wait_for_time},
  };

  pthread_mutex_lock(&lock);
  if (argc > 1 && strcmp(argv[1], "stuck") == 0)
    return stay_stuck();
  if (pipe(pipe_ends) != 0)
    return 1;
  child = fork();
  if (child == 0) {
    wait_for_pipe();
    _exit(0);
  }
  for (int i = 0; i < 3; i++)
    start_blocked(&dozers[i]);
  doze(&dozers[3]);
  pthread_mutex_unlock(&lock);
  if (write(pipe_ends[1], "ab", 2) != 2)
    return 1;
  for (int i = 0; i < 3; i++)
    pthread_join(dozers[i].thread, NULL);
  return 0;
}
