/* phases MILLISECONDS: four functions in turn, each for that long, and each on an array of its own.
 */
#include <stdlib.h>
#include <time.h>

#define WORDS (4UL << 20)
#define BATCH 100000

struct node {
  struct node *next;
  unsigned long payload[7];
};

unsigned long read_array[WORDS], write_array[WORDS], stream_array[WORDS];
struct node chase_array[WORDS / 8];
static volatile unsigned long sink;

static __attribute__((noinline)) unsigned long
random_reads(unsigned long state)
{
  unsigned long sum = 0;

  for (int i = 0; i < BATCH; i++) {
    state = state * 6364136223846793005UL + 1;
    sum += read_array[(state >> 33) % WORDS];
  }
  sink = sum;
  return state;
}

static __attribute__((noinline)) unsigned long
random_writes(unsigned long state)
{
  for (int i = 0; i < BATCH; i++) {
    state = state * 6364136223846793005UL + 1;
    write_array[(state >> 33) % WORDS] = state;
  }
  return state;
}

static __attribute__((noinline)) unsigned long
streaming(unsigned long state)
{
  const unsigned long *words = stream_array + state % 64 * (WORDS / 64);
  unsigned long sum = 0;

  for (unsigned long i = 0; i < WORDS / 64; i++)
    sum += words[i];
  sink = sum;
  return state + 1;
}

static __attribute__((noinline)) unsigned long
pointer_chase(unsigned long state)
{
  const struct node *node = &chase_array[state % (WORDS / 8)];

  for (int i = 0; i < BATCH; i++)
    node = node->next;
  return node - chase_array;
}

int
main(int argc, char **argv)
{
  unsigned long (*const phases[])(unsigned long) = {random_reads, random_writes, streaming,
                                                    pointer_chase};
  unsigned long state = 1;

  for (unsigned long i = 0; i < WORDS; i++)
    read_array[i] = write_array[i] = stream_array[i] = i;
  /* This step visits every node before it repeats. */
  for (unsigned long i = 0; i < WORDS / 8; i++)
    chase_array[i].next = &chase_array[(i * 1664525 + 1013904223) % (WORDS / 8)];
  for (int phase = 0; phase < 4; phase++)
    for (clock_t end = clock() + strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000);
         clock() < end;)
      state = phases[phase](state);
  return 0;
}
