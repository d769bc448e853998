/* footprints: works on arrays whose touched bytes are known. Nothing initialises them.
 *
 *   small    all of 16 KiB, at random
 *   medium   all of 1 MiB, at random
 *   corner   the first 128 KiB of 64 MiB, at random
 *   sparse   one line in every 64 of 64 MiB, which makes 1 MiB, at random
 *   swept    every word of 16 MiB, once and in order
 *
 * It also fills heap blocks from two sites: ten of one size, and ten of different sizes. */
#include <stdlib.h>

#define APART __attribute__((noinline))
#define KIB 1024L
#define MIB (KIB * KIB)
#define LINE_BYTES 64
#define N_BLOCKS 10
#define BLOCK_BYTES (32 * KIB)

#define ARRAY(name, bytes) static volatile char name[bytes] __attribute__((aligned(LINE_BYTES)))

ARRAY(small, 16 * KIB);
ARRAY(medium, MIB);
ARRAY(corner, 64 * MIB);
ARRAY(sparse, 64 * MIB);
ARRAY(swept, 16 * MIB);

/* Reads @count of @n_places places, which are @stride bytes apart. */
static APART void
read_at_random(const volatile char *array, long n_places, long stride, long count)
{
  unsigned long state = 1;

  for (long i = 0; i < count; i++) {
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    (void)array[((state >> 33) & (n_places - 1)) * stride];
  }
}

static APART void
fill(volatile char *block, long bytes)
{
  if (!block)
    abort();
  for (long i = 0; i < bytes; i += sizeof(long))
    block[i] = 1;
}

static APART void
fill_equal_blocks(void)
{
  for (long i = 0; i < N_BLOCKS; i++)
    fill(malloc(BLOCK_BYTES), BLOCK_BYTES);
}

static APART void
fill_growing_blocks(void)
{
  for (long i = 1; i <= N_BLOCKS; i++)
    fill(malloc(i * BLOCK_BYTES), i * BLOCK_BYTES);
}

int
main(void)
{
  fill_equal_blocks();
  fill_growing_blocks();
  read_at_random(small, 16 * KIB / LINE_BYTES, LINE_BYTES, 40000000);
  read_at_random(medium, MIB / LINE_BYTES, LINE_BYTES, 3000000);
  read_at_random(corner, 128 * KIB / LINE_BYTES, LINE_BYTES, 3000000);
  read_at_random(sparse, MIB / LINE_BYTES, 64L * LINE_BYTES, 3000000);
  fill(swept, sizeof swept);
  return 0;
}
