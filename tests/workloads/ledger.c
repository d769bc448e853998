/* Allocates blocks of which every byte is accounted for. Each function has a pattern of its own.
 *
 *   ledger known      threads and a forked child, with the totals of test-heap-totals.c
 *   ledger mix N      N children, which each allocate the same blocks of three sizes
 *   ledger churn N    N blocks in batches, with never more than a thousand live
 *   ledger linger     frees some blocks and keeps others, and waits for the end of its input */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define N_THREADS 4
#define N_HELD 500
#define N_CHURNING 1000
#define KIB 1024UL
#define MIB (1024 * KIB)

#ifdef __clang__
#define SITE __attribute__((noinline))
#else
#define SITE __attribute__((noinline, noclone))
#endif

static void *held[N_THREADS][N_HELD];
static pthread_barrier_t barrier;

/* Keeps the compiler from leaving out an allocation, or from making its call a jump. */
static inline void *
used(void *block)
{
  __asm__ volatile("" : : "r"(block) : "memory");
  return block;
}

static SITE void
leak(void)
{
  for (int i = 0; i < 100; i++)
    used(calloc(10, 30));
}

static SITE void
churn(long count, size_t size)
{
  for (long i = 0; i < count; i++)
    free(used(malloc(size)));
}

static SITE void
grow(void)
{
  void *block = NULL;

  for (size_t size = 16; size <= 256 * KIB; size *= 2)
    block = used(realloc(block, size));
  free(block);
}

static SITE void
hold(void **blocks)
{
  for (int i = 0; i < N_HELD; i++)
    blocks[i] = aligned_alloc(64, 4 * KIB);
}

/* All threads hold their blocks at once, and then each frees those of the next. */
static void *
work(void *argument)
{
  size_t thread = (size_t)argument;

  leak();
  churn(2000, 48);
  grow();
  pthread_barrier_wait(&barrier);
  hold(held[thread]);
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < N_HELD; i++)
    free(held[(thread + 1) % N_THREADS][i]);
  return NULL;
}

static SITE void *
bequeath(void)
{
  return used(malloc(7000));
}

/* It keeps the second half. */
static SITE void
map(void)
{
  char *start = mmap(NULL, 4 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  munmap(start, 2 * MIB);
  used(start);
}

static void
run_known(void)
{
  pthread_t threads[N_THREADS];
  void *heirloom = bequeath();

  pthread_barrier_init(&barrier, NULL, N_THREADS);
  for (size_t i = 0; i < N_THREADS; i++)
    pthread_create(&threads[i], NULL, work, (void *)i);
  for (size_t i = 0; i < N_THREADS; i++)
    pthread_join(threads[i], NULL);
  if (fork() == 0) {
    free(heirloom);
    leak();
    churn(2000, 48);
    _exit(0);
  }
  wait(NULL);
  map();
  used(heirloom);
}

static void
run_mix(long n_children)
{
  for (long i = 0; i < n_children; i++) {
    if (fork() == 0) {
      for (int round = 0; round < 10; round++) {
        churn(2000, 24);
        churn(20, 3000);
        churn(1, 100000);
      }
      _exit(0);
    }
    wait(NULL);
  }
}

/* The pauses let the recorder keep up, so that its queues stay short. */
static SITE void
run_churn(long count)
{
  static void *blocks[N_CHURNING];

  for (long i = 0; i < count; i++) {
    free(blocks[i % N_CHURNING]);
    blocks[i % N_CHURNING] = used(malloc(16 + i * 7 % 5000));
    if (i % N_CHURNING == 0)
      usleep(4000);
  }
}

/* The heirloom's row is in the session by the time it is freed. */
static void
run_linger(void)
{
  void *heirloom = bequeath();
  char byte;

  leak();
  if (read(STDIN_FILENO, &byte, 1) == 1)
    free(heirloom);
  while (read(STDIN_FILENO, &byte, 1) > 0)
    continue;
}

int
main(int argc, char **argv)
{
  if (argc == 2 && strcmp(argv[1], "known") == 0) {
    run_known();
  } else if (argc == 3 && strcmp(argv[1], "mix") == 0) {
    run_mix(strtol(argv[2], NULL, 10));
  } else if (argc == 3 && strcmp(argv[1], "churn") == 0) {
    run_churn(strtol(argv[2], NULL, 10));
  } else if (argc == 2 && strcmp(argv[1], "linger") == 0) {
    run_linger();
  } else {
    fputs("usage: ledger known | mix N | churn N | linger\n", stderr);
    return 2;
  }
  return 0;
}
