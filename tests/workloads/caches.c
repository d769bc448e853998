/* caches MODE [NUMBER]: patterns of access whose place in the caches is known.
 *
 *   chase KIB     follows pointers at random through that much memory, in chase()
 *   stream        reads 16 MiB in order, in stream(), and then its lines at random, in scatter()
 *   ijk N, ikj N  multiplies two N by N matrices, with the loops in that order
 *   rare          reads a new line, in stray(), after each million hits in L1
 *   turns         two threads take 50 turns at one counter, in bump(), and each sums an array of
 *                 its own in between, in sum_own()
 *   family        works on one heap block in the parent, in a forked child, and in a named thread
 */
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define LINE_BYTES 64
#define KIB 1024L
#define CHASE_STEPS 4000000
#define STREAM_LINES (16 * KIB * KIB / LINE_BYTES)
#define STRAYS 200
#define TURNS 50
#define OWN_LINES 384 /* three quarters of an L1 of 32 KiB */
#define BLOCK_BYTES (64 * KIB)

typedef struct Line {
  struct Line *next;
  long words[7];
} __attribute__((aligned(LINE_BYTES))) Line;

static volatile long sink;
static volatile long counter __attribute__((aligned(LINE_BYTES)));
static sem_t may_go[2];

static Line *
allocate_lines(long count)
{
  Line *lines;

  /* Under meson, malloc fills each new block, which would bring it into the caches. */
  mallopt(M_PERTURB, 0);
  lines = aligned_alloc(LINE_BYTES, count * sizeof(Line));
  if (!lines)
    abort();
  return lines;
}

/* Sattolo's shuffle, which makes one cycle through all lines. */
static APART Line *
make_cycle(long count)
{
  Line *lines = allocate_lines(count);

  for (long i = 0; i < count; i++)
    lines[i].next = &lines[i];
  for (long i = count - 1; i > 0; i--) {
    Line *other = &lines[random() % i];
    Line *next = lines[i].next;

    lines[i].next = other->next;
    other->next = next;
  }
  return lines;
}

static APART void
chase(const Line *line)
{
  for (long i = 0; i < CHASE_STEPS; i++)
    line = line->next;
  sink = (long)line;
}

static APART void
stream(const volatile Line *lines)
{
  for (long i = 0; i < STREAM_LINES; i++)
    (void)lines[i].words[0];
}

/* A full-period linear congruential generator visits each line once. */
static APART void
scatter(const volatile Line *lines)
{
  unsigned long index = 0;

  for (long i = 0; i < STREAM_LINES; i++) {
    index = (index * 1103515245 + 12345) % STREAM_LINES;
    (void)lines[index].words[0];
  }
}

static APART void
multiply(long n, int is_ikj)
{
  double *a = calloc(3 * n * n, sizeof *a);
  double *b = a + n * n;
  double *product = b + n * n;

  for (long i = 0; i < 2 * n * n; i++)
    a[i] = (double)(i % 7);
  for (long i = 0; i < n; i++) {
    for (long middle = 0; middle < n; middle++) {
      for (long inner = 0; inner < n; inner++) {
        long j = is_ikj ? inner : middle;
        long k = is_ikj ? middle : inner;

        product[i * n + j] += a[i * n + k] * b[k * n + j];
      }
    }
  }
  sink = (long)product[n * n - 1];
}

static APART void
stay(void)
{
  for (long i = 0; i < 1000000; i++)
    (void)sink;
}

static APART void
stray(const volatile Line *line)
{
  (void)line->words[0];
}

static void
run_rare(void)
{
  const Line *lines = allocate_lines(STREAM_LINES);

  for (long i = 1; i <= STRAYS; i++) {
    stay();
    stray(&lines[i * i * 6 + 100 * i]);
  }
}

static APART void
bump(void)
{
  counter = 1;
}

static APART void
sum_own(const volatile Line *lines)
{
  for (long i = 0; i < OWN_LINES; i++)
    (void)lines[i].words[0];
}

static void *
take_turns(void *number)
{
  const Line *own = allocate_lines(OWN_LINES);
  long self = (long)number;

  for (int turn = 0; turn < TURNS; turn++) {
    sem_wait(&may_go[self]);
    /* So rare an access is sampled every time. */
    usleep(10000);
    bump();
    sum_own(own);
    sem_post(&may_go[1 - self]);
  }
  return NULL;
}

static void
run_turns(void)
{
  pthread_t other;

  sem_init(&may_go[0], 0, 1);
  sem_init(&may_go[1], 0, 0);
  pthread_create(&other, NULL, take_turns, (void *)1);
  take_turns((void *)0);
  pthread_join(other, NULL);
}

static APART void
fill(volatile char *block)
{
  for (long i = 0; i < 20 * BLOCK_BYTES; i++)
    block[i % BLOCK_BYTES] = 1;
}

static void *
fill_in_thread(void *block)
{
  pthread_setname_np(pthread_self(), "filler");
  fill(block);
  return NULL;
}

static APART void
run_family(void)
{
  char *block = malloc(BLOCK_BYTES);
  pthread_t thread;

  fill(block);
  if (fork() == 0) {
    fill(block);
    _exit(0);
  }
  wait(NULL);
  pthread_create(&thread, NULL, fill_in_thread, block);
  pthread_join(thread, NULL);
}

int
main(int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "";
  long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

  if (strcmp(mode, "chase") == 0 && number > 0) {
    chase(make_cycle(number * KIB / LINE_BYTES));
  } else if (strcmp(mode, "stream") == 0) {
    stream(allocate_lines(STREAM_LINES));
    scatter(allocate_lines(STREAM_LINES));
  } else if ((strcmp(mode, "ijk") == 0 || strcmp(mode, "ikj") == 0) && number > 0) {
    multiply(number, strcmp(mode, "ikj") == 0);
  } else if (strcmp(mode, "rare") == 0) {
    run_rare();
  } else if (strcmp(mode, "turns") == 0) {
    run_turns();
  } else if (strcmp(mode, "family") == 0) {
    run_family();
  } else {
    fputs("Unknown mode; see the start of caches.c.\n", stderr);
    return 2;
  }
  /* So that no call above becomes a jump, which would take main() off the stack. */
  sink = 0;
  return 0;
}
