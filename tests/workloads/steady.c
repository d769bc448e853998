/* steady multiply|chase TURNS: does work that takes nearly the same time in every run, and prints
 * the nanoseconds that it took.
 *
 *   multiply   each multiplication waits for the last, so nothing but interruptions can slow it
 *   chase      follows pointers at random through as much memory as half the L2 cache, so whatever
 *              pushes its lines out slows it too */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LINE_BYTES 64
#define LEAST_CHASED_BYTES (128L * 1024)

struct line {
  _Alignas(LINE_BYTES) struct line *next;
};

static volatile unsigned long sink;

static long long
now_ns(void)
{
  struct timespec time;

  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void
multiply(long turns)
{
  unsigned long product = sink + 3;

  for (long i = 0; i < turns; i++)
    product = product * product + 1;
  sink = product;
}

/* Sattolo's shuffle leaves one cycle through all lines. */
static struct line *
make_cycle(void)
{
  long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE) / 2;
  long n_lines = (bytes > LEAST_CHASED_BYTES ? bytes : LEAST_CHASED_BYTES) / LINE_BYTES;
  struct line *lines = aligned_alloc(LINE_BYTES, n_lines * LINE_BYTES);

  for (long i = 0; i < n_lines; i++)
    lines[i].next = &lines[i];
  for (long i = n_lines - 1; i > 0; i--) {
    struct line *other = &lines[random() % i];
    struct line *next = other->next;

    other->next = lines[i].next;
    lines[i].next = next;
  }
  return lines;
}

static void
chase(const struct line *line, long turns)
{
  for (long i = 0; i < turns; i++)
    line = line->next;
  sink = (unsigned long)line;
}

int
main(int argc, char **argv)
{
  struct line *cycle = make_cycle();
  long turns = strtol(argv[2], NULL, 10);
  long long start_ns = now_ns();

  if (strcmp(argv[1], "chase") == 0)
    chase(cycle, turns);
  else
    multiply(turns);
  printf("%lld\n", now_ns() - start_ns);
  free(cycle);
  return 0;
}
