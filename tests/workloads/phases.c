/* phases MILLISECONDS: runs four functions in turn, each for that long and each on an array of its
 * own. */
#include <stdlib.h>
#include <time.h>

#define WORDS (4UL << 20)
#define BATCH 100000

/* Each call of streaming() reads one of this many slices of its array. */
#define SLICES 64

/* Optimised code can wait only for its array. Unoptimised code keeps its variables on the stack,
 * and while the CPU overlaps the misses in the array, it waits for the stack as often. So that the
 * right answer is the same on every CPU, unoptimised code overlaps nothing: each read feeds a zero
 * into the next address, each write is atomic, and the stream's step defeats prefetchers. */
#ifdef __OPTIMIZE__
#define ZERO_AFTER(sum) 0
#define WRITE(word, value) ((word) = (value))
#define STREAM_STEP 1
#else
#define ZERO_AFTER(sum) ((sum) >> 63)
#define WRITE(word, value) __atomic_store_n(&(word), (value), __ATOMIC_SEQ_CST)
#define STREAM_STEP 520
#endif

/* A linear congruential generator, whose high bits are the random ones. These are macros so that
 * unoptimised code makes no calls either. */
#define NEXT_STATE(state) ((state)*6364136223846793005UL + 1)
#define RANDOM_INDEX(state) (((state) >> 33) % WORDS)

/* A node fills one cache line. */
#define NODES (WORDS / 8)

struct node {
  struct node *next;
  unsigned long payload[7];
};

unsigned long read_array[WORDS], write_array[WORDS], stream_array[WORDS];
struct node chase_array[NODES];
static volatile unsigned long sink;

static __attribute__((noinline)) unsigned long
random_reads(unsigned long state)
{
  unsigned long sum = 0;

  for (int i = 0; i < BATCH; i++) {
    state = NEXT_STATE(state) + ZERO_AFTER(sum);
    sum += read_array[RANDOM_INDEX(state)];
  }
  sink = sum;
  return state;
}

static __attribute__((noinline)) unsigned long
random_writes(unsigned long state)
{
  for (int i = 0; i < BATCH; i++) {
    state = NEXT_STATE(state);
    WRITE(write_array[RANDOM_INDEX(state)], state);
  }
  return state;
}

static __attribute__((noinline)) unsigned long
streaming(unsigned long state)
{
  const unsigned long *words = stream_array + state % SLICES * (WORDS / SLICES);
  unsigned long first = state / SLICES * 8 % STREAM_STEP;
  unsigned long sum = 0;

  for (unsigned long i = first; i < WORDS / SLICES; i += STREAM_STEP + ZERO_AFTER(sum))
    sum += words[i];
  sink = sum;
  return state + 1;
}

static __attribute__((noinline)) unsigned long
pointer_chase(unsigned long state)
{
  const struct node *node = &chase_array[state % NODES];

  for (int i = 0; i < BATCH; i++)
    node = node->next;
  return node - chase_array;
}

static void
fill_arrays(void)
{
  for (unsigned long i = 0; i < WORDS; i++) {
    read_array[i] = i;
    write_array[i] = i;
    stream_array[i] = i;
  }
  /* With these two numbers, the chain visits every node before it repeats. */
  for (unsigned long i = 0; i < NODES; i++)
    chase_array[i].next = &chase_array[(i * 1664525 + 1013904223) % NODES];
}

/* A phase does a batch of work, and returns the state for the next batch. */
typedef unsigned long (*Phase)(unsigned long state);

int
main(int argc, char **argv)
{
  const Phase phases[] = {random_reads, random_writes, streaming, pointer_chase};
  clock_t duration = strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000);
  unsigned long state = 1;

  fill_arrays();
  for (size_t i = 0; i < sizeof phases / sizeof *phases; i++) {
    clock_t end = clock() + duration;

    while (clock() < end)
      state = phases[i](state);
  }
  return 0;
}
