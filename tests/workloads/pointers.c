/* Moves pointers between blocks, in the way that its argument names. A write to the block that the
 * pointer leads to has a positive value, and a write to any other block a negative one. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))
#define N_BLOCKS 8
#define N_THREADS 4
#define PAUSE_US 30000

typedef volatile struct connection {
  long unused[4];
  int timeout, state;
  volatile struct connection *peer;
} Connection;

Connection *volatile conn;
volatile long *volatile cursor;
struct {
  int port;
  Connection *volatile clients[5];
} server;

static Connection *blocks[N_BLOCKS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long n_rounds, turn;

static OWN_FRAME Connection *
new_connection(void)
{
  return calloc(1, sizeof(Connection));
}

static OWN_FRAME void
drop_connection(Connection *connection)
{
  free((void *)connection);
}

/* Each write is the very next instruction after the pointer's store. */
static OWN_FRAME void
step(void)
{
  Connection *a = blocks[0], *b = blocks[1];

  a->timeout = -1;
  conn = a;
  a->timeout = 1;
  conn = b;
  b->timeout = 2;
  a->timeout = -2;
  conn = b;
  b->timeout = 3;
  conn = NULL;
  b->timeout = -3;
  conn = a;
  a->timeout = 4;
}

static OWN_FRAME void
go_deep(void)
{
  conn = blocks[0];
  blocks[1]->timeout = -1;
  conn->peer = blocks[1];
  blocks[1]->timeout = 1;
  blocks[2]->peer = blocks[3];
  conn = blocks[2];
  blocks[3]->timeout = 2;
  blocks[1]->timeout = -2;
  blocks[0]->peer = blocks[4];
  blocks[4]->timeout = -3;
  conn->peer = blocks[4];
  blocks[4]->timeout = 3;
}

static OWN_FRAME void
walk(void)
{
  static volatile long row[3];

  for (int i = 0; i < 3; i++) {
    cursor = &row[i];
    server.clients[3] = blocks[i];
    server.clients[2] = blocks[i + 3];
    for (int j = 0; j < 3; j++)
      row[j] = i == j ? i + 1 : -1;
    server.clients[3]->state = i + 1;
    server.clients[2]->state = -1;
  }
}

static OWN_FRAME void
hand_over(void)
{
  Connection *former = conn, *next = blocks[turn % N_BLOCKS];
  int value = (int)++turn;

  conn = next;
  next->timeout = value;
  if (former)
    former->timeout = -value;
}

static OWN_FRAME void
renew(void)
{
  conn->timeout = (int)++turn;
}

static void *
take_turns(void *all_started)
{
  /* A thread's start renews the watch, and the others go unseen for that moment. */
  pthread_barrier_wait(all_started);
  for (long i = 0; i < n_rounds; i++) {
    pthread_mutex_lock(&lock);
    hand_over();
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
    renew();
    renew();
    pthread_mutex_unlock(&lock);
  }
  return NULL;
}

static void
run_threads(void)
{
  pthread_t threads[N_THREADS];
  pthread_barrier_t all_started;

  pthread_barrier_init(&all_started, NULL, N_THREADS);
  for (int i = 0; i < N_THREADS; i++)
    pthread_create(&threads[i], NULL, take_turns, &all_started);
  for (int i = 0; i < N_THREADS; i++)
    pthread_join(threads[i], NULL);
  pthread_barrier_destroy(&all_started);
}

static void
run_threads_until_told(void)
{
  while (access("go", F_OK) != 0)
    run_threads();
}

static OWN_FRAME void
write_after_free(void)
{
  conn = new_connection();
  conn->timeout = 1;
  drop_connection(conn);
  conn->timeout = 2; /* NOLINT(clang-analyzer-unix.Malloc): this is the fault to be found */
  conn = new_connection();
  conn->timeout = 3;
}

/* The system calls make the kernel touch its own data. */
static void
point_at_kernel(void)
{
  const char *address = getenv("ADDRESS");

  conn = address ? (Connection *)strtoul(address, NULL, 16) : NULL;
  for (int i = 0; i < 100; i++)
    usleep(1);
}

static void
block_signals(void)
{
  sigset_t all;

  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  for (int i = 0; i < 3; i++) {
    conn = blocks[i];
    if (i > 0)
      blocks[i - 1]->timeout = -1;
    usleep(10 * PAUSE_US);
    conn->timeout = i + 1;
  }
}

static void
load_plugin(void)
{
  void *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
  void (*work)(void) = (void (*)(void))dlsym(plugin, "library_work");

  work();
  if (n_rounds > 1) {
    dlclose(plugin);
    usleep(10 * PAUSE_US);
  }
}

/* The second library takes the addresses of the first. */
static void
reload_plugin(void)
{
  dlclose(dlopen(getenv("PLUGIN"), RTLD_NOW));
  load_plugin();
}

static void *
execute_again(void *unused)
{
  execlp("pointers", "pointers", "step", NULL);
  return NULL;
}

static void
execute_from_thread(void)
{
  pthread_t thread;

  pthread_create(&thread, NULL, execute_again, NULL);
  pthread_join(thread, NULL);
}

static void
misalign(void)
{
  conn = (Connection *)((volatile char *)blocks[0] + 1);
  conn = NULL;
}

static void
wait_for_file(void)
{
  conn = blocks[7];
  puts("waiting");
  fflush(stdout);
  while (access("go", F_OK) != 0)
    usleep(PAUSE_US);
  renew();
  step();
}

/* Prints the nanoseconds that one move takes. */
static void
time_moves(void)
{
  struct timespec start, end;

  clock_gettime(CLOCK_MONOTONIC, &start);
  for (long i = 0; i < n_rounds; i++)
    conn = blocks[i % N_BLOCKS];
  clock_gettime(CLOCK_MONOTONIC, &end);
  printf("%ld\n",
         ((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec) / n_rounds);
}

int
main(int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run)(void);
  } ways[] = {
      {"step", step},
      {"deep", go_deep},
      {"walk", walk},
      {"threads", run_threads},
      {"free", write_after_free},
      {"kernel", point_at_kernel},
      {"plugin", load_plugin},
      {"blocked", block_signals},
      {"wait", wait_for_file},
      {"time", time_moves},
      {"reload", reload_plugin},
      {"exec", execute_from_thread},
      {"misalign", misalign},
      {"busy", run_threads_until_told},
  };

  n_rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
  for (int i = 0; i < N_BLOCKS; i++)
    blocks[i] = new_connection();
  for (unsigned i = 0; argc > 1 && i < sizeof ways / sizeof *ways; i++)
    if (strcmp(argv[1], ways[i].name) == 0)
      ways[i].run();
  return 0;
}
