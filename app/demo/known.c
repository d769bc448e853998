/* flamewatch-known time | memory | faults | watch: small workloads whose profiles are known in
 * advance. `flamewatch-cli doctor --verify` records them, and has the same names and numbers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

/* It keeps a function apart from its callers, under its own name. */
#define APART __attribute__((noinline, used))

#define PHASE_CLOCKS (CLOCKS_PER_SEC * 3 / 10)
#define BATCH 200000

static volatile unsigned long sink;

/* Time: three quarters of it are spent below heavy(), and one quarter below light(). */

static APART void
spin(int turns)
{
  for (int i = 0; i < turns; i++)
    sink = sink * 3 + 1;
}

/* The store after each call keeps it from becoming a jump. */
static APART void
heavy(int turns)
{
  spin(3 * turns);
  sink = 1;
}

static APART void
light(int turns)
{
  spin(turns);
  sink = 2;
}

/* Rounds of one length could keep step with the sampling timer, which would then hit the same part
 * of each. */
static APART void
divide_time(void)
{
  clock_t end = clock() + 2 * PHASE_CLOCKS;

  while (clock() < end) {
    int turns = BATCH / 2 + (int)(random() % BATCH);

    heavy(turns);
    light(turns);
  }
}

/* Memory: one chain fits every L1 cache, and the other no L2. */

#define LINE_BYTES 64
#define NEAR_NODES (8192 / LINE_BYTES)
#define FAR_NODES ((64 << 20) / LINE_BYTES)

struct node {
  _Alignas(LINE_BYTES) struct node *next;
};

static struct node near_nodes[NEAR_NODES], far_nodes[FAR_NODES];
static volatile unsigned long written[1024];

/* With a power of two for @count, these steps visit every node, in an order that no prefetcher
 * guesses. */
static APART struct node *
link_nodes(struct node *nodes, unsigned long count)
{
  for (unsigned long i = 0; i < count; i++)
    nodes[i].next = &nodes[(i * 1664525 + 1013904223) % count];
  return nodes;
}

static APART struct node *
chase_near(struct node *node)
{
  for (int i = 0; i < BATCH; i++)
    node = node->next;
  return node;
}

/* Its length differs, so that no linker takes it for the same function. */
static APART struct node *
chase_far(struct node *node)
{
  for (int i = 0; i < BATCH / 8; i++)
    node = node->next;
  return node;
}

static APART void
write_words(volatile unsigned long *words, size_t count)
{
  for (int turn = 0; turn < BATCH / 1024; turn++)
    for (volatile unsigned long *word = words; word < words + count; word++)
      *word = turn;
}

static void
chase(struct node *(*walk)(struct node *), struct node *node)
{
  clock_t end = clock() + PHASE_CLOCKS;

  while (clock() < end)
    node = walk(node);
  sink = (unsigned long)node;
}

static APART void
use_memory(void)
{
  clock_t end;

  chase(chase_near, link_nodes(near_nodes, NEAR_NODES));
  chase(chase_far, link_nodes(far_nodes, FAR_NODES));
  end = clock() + PHASE_CLOCKS;
  while (clock() < end)
    write_words(written, sizeof written / sizeof *written);
}

/* Faults: one in each stretch of the largest page size. */

#define STRETCH_BYTES 65536
#define STRETCHES 64

static volatile char fresh[STRETCHES + 2][STRETCH_BYTES];

static APART void
touch_pages(void)
{
  unsigned long first = ((unsigned long)fresh[1] + STRETCH_BYTES - 1) / STRETCH_BYTES;
  volatile char *start = fresh[0] + (first * STRETCH_BYTES - (unsigned long)fresh);

  madvise((void *)start, (size_t)STRETCHES * STRETCH_BYTES, MADV_NOHUGEPAGE);
  for (size_t i = 0; i < STRETCHES; i++)
    start[i * STRETCH_BYTES] = 1;
}

/* A watched variable: of its 102 writes, one in the middle and the last are wrong. */

static volatile int stock;

static APART void
honest(int value)
{
  stock = value;
}

static APART void
rogue(void)
{
  stock = -1;
}

static APART void
write_stock(void)
{
  for (int i = 1; i <= 100; i++) {
    honest(i);
    if (i % 50 == 0)
      rogue();
  }
}

int
main(int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run)(void);
  } workloads[] = {
      {.name = "time", .run = divide_time},
      {.name = "memory", .run = use_memory},
      {.name = "faults", .run = touch_pages},
      {.name = "watch", .run = write_stock},
  };

  for (size_t i = 0; argc == 2 && i < sizeof workloads / sizeof *workloads; i++) {
    if (strcmp(argv[1], workloads[i].name) == 0) {
      workloads[i].run();
      return EXIT_SUCCESS;
    }
  }
  (void)fputs("Usage: flamewatch-known time | memory | faults | watch\n", stderr);
  return EXIT_FAILURE;
}
