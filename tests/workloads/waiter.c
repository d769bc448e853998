/* Waits in known ways, and says by its own clocks for how long.
 *
 *   waiter scenes     a thread for each kind of wait
 *   waiter short N    N sleeps of 50 µs, spread over ten threads
 *   waiter stuck      a deadlock and three long timeouts, until the input closes
 *   waiter crowd N    N threads that all exist at once, until the input closes
 *
 * In the first two, each thread prints its function, its number, the nanoseconds that it spent off
 * the CPU in that function, the time just before it was created, and the time of its end. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Such a function has a frame of its own, since the program is built without sibling calls. */
#define NAMED __attribute__((noinline))
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

#define ROUNDS 5
#define ROUND_US 60000
#define SPIN_NS 100000000LL
#define SHORT_THREADS 10
#define SHORT_US 50
#define HOUR 3600
#define SMALL_STACK (128 * 1024UL)

typedef struct {
  const char *name;
  void (*function)(void);
  pthread_t thread;
  long long born;
} Scene;

#define SCENE(what)                                                                                \
  {                                                                                                \
    .name = #what, .function = (what)                                                              \
  }

pthread_mutex_t book_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t left_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t right_lock = PTHREAD_MUTEX_INITIALIZER;
sem_t never_posted;
static pthread_barrier_t barrier;
static int pipe_ends[2];
static int shared_cpu;
static int n_short_sleeps;

static long long
read_clock(clockid_t clock)
{
  struct timespec now;

  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void
require(int has_succeeded)
{
  if (!has_succeeded) {
    perror("waiter");
    exit(EXIT_FAILURE);
  }
}

static NAMED void
nap(void)
{
  for (int round = 0; round < ROUNDS; round++)
    usleep(ROUND_US);
}

/* The main thread holds the lock from the start. */
static NAMED void
take_book(void)
{
  pthread_mutex_lock(&book_lock);
  pthread_mutex_unlock(&book_lock);
}

static NAMED void
release_book(void)
{
  pthread_mutex_unlock(&book_lock);
}

static NAMED void
read_pipe(void)
{
  char byte;

  for (int round = 0; round < ROUNDS; round++)
    require(read(pipe_ends[0], &byte, 1) == 1);
}

static NAMED void
write_pipe(void)
{
  for (int round = 0; round < ROUNDS; round++) {
    usleep(ROUND_US);
    require(write(pipe_ends[1], "x", 1) == 1);
  }
}

static NAMED void
sync_file(void)
{
  static char block[4 * 1024 * 1024];
  int fd = open("synced", O_WRONLY | O_CREAT | O_TRUNC, 0600);

  require(fd >= 0);
  for (int round = 0; round < ROUNDS; round++)
    require(write(fd, block, sizeof block) > 0 && fsync(fd) == 0);
  close(fd);
}

static NAMED void
await_child(void)
{
  pid_t child = fork();

  require(child >= 0);
  if (child == 0) {
    usleep(ROUNDS * ROUND_US);
    _exit(EXIT_SUCCESS);
  }
  waitpid(child, NULL, 0);
}

static NAMED void
share_cpu(void)
{
  long long until = read_clock(CLOCK_THREAD_CPUTIME_ID) + SPIN_NS;
  cpu_set_t one;

  CPU_ZERO(&one);
  CPU_SET(shared_cpu, &one);
  require(sched_setaffinity(0, sizeof one, &one) == 0);
  while (read_clock(CLOCK_THREAD_CPUTIME_ID) < until)
    for (volatile int turn = 0; turn < 100000; turn++)
      continue;
}

static NAMED void
doze(void)
{
  prctl(PR_SET_TIMERSLACK, 1);
  for (int i = 0; i < n_short_sleeps / SHORT_THREADS; i++)
    usleep(SHORT_US);
}

static void *
play(void *data)
{
  const Scene *scene = data;
  long long cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
  long long start = read_clock(CLOCK_MONOTONIC);
  long long end;

  scene->function();
  end = read_clock(CLOCK_MONOTONIC);
  cpu = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu;
  printf("%s %d %lld %lld %lld\n", scene->name, gettid(), end - start - cpu, scene->born, end);
  return NULL;
}

static void
begin(Scene *scenes, int n_scenes)
{
  for (int i = 0; i < n_scenes; i++) {
    scenes[i].born = read_clock(CLOCK_MONOTONIC);
    require(pthread_create(&scenes[i].thread, NULL, play, &scenes[i]) == 0);
  }
}

static void
join(Scene *scenes, int n_scenes)
{
  for (int i = 0; i < n_scenes; i++)
    pthread_join(scenes[i].thread, NULL);
}

static void
play_scenes(void)
{
  Scene scenes[] = {
      SCENE(nap),         SCENE(take_book), SCENE(read_pipe), SCENE(write_pipe), SCENE(sync_file),
      SCENE(await_child), SCENE(share_cpu), SCENE(share_cpu), SCENE(share_cpu),
  };

  shared_cpu = sched_getcpu();
  require(pipe(pipe_ends) == 0);
  pthread_mutex_lock(&book_lock);
  begin(scenes, COUNT(scenes));
  /* The GNU C library sets a mutex to 2 before it waits for it. */
  while (__atomic_load_n(&book_lock.__data.__lock, __ATOMIC_RELAXED) != 2)
    usleep(ROUND_US);
  usleep(ROUNDS * ROUND_US);
  release_book();
  join(scenes, COUNT(scenes));
}

static void
play_short_sleeps(int count)
{
  Scene scenes[SHORT_THREADS];

  n_short_sleeps = count;
  for (int i = 0; i < SHORT_THREADS; i++)
    scenes[i] = (Scene)SCENE(doze);
  begin(scenes, SHORT_THREADS);
  join(scenes, SHORT_THREADS);
}

static NAMED void
left_then_right(void)
{
  pthread_mutex_lock(&left_lock);
  pthread_barrier_wait(&barrier);
  pthread_mutex_lock(&right_lock);
}

static NAMED void
right_then_left(void)
{
  pthread_mutex_lock(&right_lock);
  pthread_barrier_wait(&barrier);
  pthread_mutex_lock(&left_lock);
}

static NAMED void
sleep_long(void)
{
  sleep(HOUR);
}

static NAMED void
poll_long(void)
{
  struct pollfd silent = {.fd = pipe_ends[0], .events = POLLIN};

  poll(&silent, 1, HOUR * 1000);
}

static NAMED void
lock_long(void)
{
  struct timespec deadline = {.tv_sec = time(NULL) + HOUR};

  sem_timedwait(&never_posted, &deadline);
}

static NAMED void
await_input(void)
{
  char byte;

  while (read(STDIN_FILENO, &byte, 1) > 0)
    continue;
}

static void
get_stuck(void)
{
  static Scene scenes[] = {
      SCENE(left_then_right), SCENE(right_then_left), SCENE(sleep_long),
      SCENE(poll_long),       SCENE(lock_long),
  };

  require(pipe(pipe_ends) == 0);
  sem_init(&never_posted, 0, 0);
  pthread_barrier_init(&barrier, NULL, 2);
  begin(scenes, COUNT(scenes));
  await_input();
}

static void *
meet(void *unused)
{
  pthread_barrier_wait(&barrier);
  return unused;
}

static void
gather_crowd(int count)
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_barrier_init(&barrier, NULL, count + 1);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, SMALL_STACK);
  for (int i = 0; i < count; i++)
    require(pthread_create(&thread, &attributes, meet, NULL) == 0);
  await_input();
  meet(NULL);
}

int
main(int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "";
  int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;

  if (strcmp(mode, "scenes") == 0)
    play_scenes();
  else if (strcmp(mode, "short") == 0)
    play_short_sleeps(count);
  else if (strcmp(mode, "stuck") == 0)
    get_stuck();
  else if (strcmp(mode, "crowd") == 0)
    gather_crowd(count);
  else
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}
