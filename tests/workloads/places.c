/* places FILE: works in one kind of memory after another, each in a function of its own. It prints
 * whether the second heap block had the address of the first. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define BYTES 65536
#define GROWN_BYTES (16 * BYTES)
#define SMALL_BYTES 256 /* too small for --allocations to follow */

/* Keeps a function from being inlined, and from being merged with others that have the same code.
 */
#ifdef __clang__
#define KEEP_SEPARATE __attribute__((noinline))
#else
#define KEEP_SEPARATE __attribute__((noipa))
#endif

/* Defines a function that touches @bytes for 50 ms. @length must be a power of two. */
#define WORKER(name)                                                                               \
  static KEEP_SEPARATE void name(volatile char *bytes, int length)                                 \
  {                                                                                                \
    for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)                              \
      for (int i = 0; i < 200000; i++)                                                             \
        bytes[i * 67 & (length - 1)]++;                                                            \
  }

/* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): only the accesses matter. */
WORKER(in_first)
WORKER(in_second)
WORKER(in_small)
WORKER(in_grown)
WORKER(in_aligned)
WORKER(in_stack)
WORKER(in_thread)
WORKER(in_file)
WORKER(in_anonymous)
WORKER(in_field)
/* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */

static struct {
  int count;
  struct {
    long key;
    char cells[2][8];
  } rows[100];
} table;

/* Defines a function that allocates a block, and so gives the block its name. The volatile variable
 * prevents a tail call, which would take the function off the stack. */
#define MAKER(name, call)                                                                          \
  static KEEP_SEPARATE char *name(char *old)                                                       \
  {                                                                                                \
    char *volatile block = (call);                                                                 \
                                                                                                   \
    return block;                                                                                  \
  }

MAKER(make_first, malloc(BYTES))
MAKER(make_second, calloc(BYTES / 8, 8))
MAKER(make_grown, realloc(old, GROWN_BYTES))
MAKER(make_aligned, posix_memalign((void **)&old, 4096, BYTES) == 0 ? old : NULL)

static void *
run_thread(void *unused)
{
  char local[4096] = "";

  in_thread(local, sizeof local);
  return NULL;
}

int
main(int argc, char **argv)
{
  char local[4096] = "";
  char *block = make_first(NULL);
  volatile unsigned long first_address = (unsigned long)block;
  int file = open(argv[1], O_RDONLY);
  pthread_t thread;

  in_first(block, BYTES);
  free(block);

  block = make_second(NULL);
  in_second(block, BYTES);
  puts((unsigned long)block == first_address ? "reused" : "moved");

  block = make_grown(block);
  in_grown(block, GROWN_BYTES);
  free(block);

  in_small(malloc(SMALL_BYTES), SMALL_BYTES);
  in_aligned(make_aligned(NULL), BYTES);
  in_stack(local, sizeof local);

  pthread_create(&thread, NULL, run_thread, NULL);
  pthread_join(thread, NULL);

  block = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
  in_file(block, BYTES);
  block = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  in_anonymous(block, BYTES);

  in_field(&table.rows[42].cells[1][3], 1);
  return 0;
}
