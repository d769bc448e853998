/* places FILE: works in one kind of memory after another, each in a function of its own. It prints
 * whether the second heap block had the address of the first. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define BYTES 65536
/* Neither inlined, nor merged with its twins. */
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

#define WORKER(name)                                                                               \
  static APART void name(volatile char *bytes, int length)                                         \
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

#define MAKER(name, call)                                                                          \
  static APART char *name(char *old)                                                               \
  {                                                                                                \
    char *volatile block = (call);                                                                 \
                                                                                                   \
    return block;                                                                                  \
  }

MAKER(make_first, malloc(BYTES))
MAKER(make_second, calloc(BYTES / 8, 8))
MAKER(make_grown, realloc(old, 16UL * BYTES))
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
  char local[4096] = "", *block = make_first(NULL);
  volatile unsigned long first = (unsigned long)block;
  pthread_t thread;

  in_first(block, BYTES);
  free(block);
  in_second(block = make_second(NULL), BYTES);
  puts((unsigned long)block == first ? "reused" : "moved");
  in_grown(block = make_grown(block), 16 * BYTES);
  free(block);
  in_small(malloc(256), 256);
  in_aligned(make_aligned(NULL), BYTES);
  in_stack(local, sizeof local);
  pthread_create(&thread, NULL, run_thread, NULL);
  pthread_join(thread, NULL);
  in_file(mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE, open(argv[1], O_RDONLY), 0),
          BYTES);
  in_anonymous(mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
               BYTES);
  in_field(&table.rows[42].cells[1][3], 1);
  return 0;
}
