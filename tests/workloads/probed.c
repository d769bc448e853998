/* Allocates known amounts, in functions whose names start with "site_". It starts once its standard
 * input has ended, so that a recording can attach first.
 *
 *   probed known | race | churn | small | jump */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MIB (1024 * 1024UL)
#define N_PAIRS 6
#define RACE_ROUNDS 1000

#ifdef __clang__
#define SITE __attribute__((noinline))
#else
#define SITE __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

static void *volatile last;

static void *
keep(void *block)
{
  if (!block || block == MAP_FAILED)
    abort();
  last = block;
  return block;
}

/* An allocator under the names that jemalloc has in Redis. It never reuses its memory. */
void *je_malloc(size_t size);
void *je_calloc(size_t count, size_t size);
void je_free(void *block);

SITE void *
je_malloc(size_t size)
{
  static char pool[MIB];
  static size_t used;

  used += size;
  return pool + used - size;
}

SITE void *
je_calloc(size_t count, size_t size)
{
  return count ? je_malloc(count * size) : NULL;
}

SITE void
je_free(void *block)
{
  last = block;
}

SITE static void
site_plain(void)
{
  for (int i = 0; i < 10; i++)
    free(keep(malloc(100)));
  keep(malloc(1));
  /* This one is mapped by the allocator. */
  keep(calloc(2, MIB));
}

SITE static void
site_aligned(void)
{
  void *block = NULL;

  if (posix_memalign(&block, 64, 300) != 0 || posix_memalign(&block, 3, 300) != EINVAL)
    abort();
  free(block);
  free(keep(aligned_alloc(8, 400)));
  free(keep(memalign(256, 500)));
  keep(valloc(600));
}

SITE static void
site_resized(void)
{
  volatile size_t too_much = SIZE_MAX / 2;
  void *volatile none = NULL;
  void *volatile block = keep(realloc(none, 1000));

  block = keep(realloc(block, 2000));
  block = keep(reallocarray(block, 3, 1000));
  if (realloc(block, too_much) || reallocarray(block, too_much + 1, 2))
    abort();
}

SITE static void
site_freed_after_failure(void)
{
  volatile size_t too_much = SIZE_MAX / 2;
  void *volatile block = keep(malloc(700));

  if (realloc(block, too_much))
    abort();
  free(block);
}

SITE static void
site_prefixed(void)
{
  je_free(je_malloc(50));
  keep(je_calloc(3, 20));
}

SITE static void
site_mapped(void)
{
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
  const int protection = PROT_READ | PROT_WRITE;
  char *holed = keep(mmap(NULL, 8 * MIB, protection, flags, -1, 0));
  char *moved = keep(mmap(NULL, 3 * MIB, protection, flags, -1, 0));

  munmap(holed + MIB, 2 * MIB);
  moved = keep(mremap(moved, 3 * MIB, 6 * MIB, MREMAP_MAYMOVE));
  munmap(moved, 6 * MIB);
  /* Neither of these counts. */
  keep(mmap(NULL, 4096, protection, flags, -1, 0));
  keep(mmap(NULL, MIB, PROT_NONE, flags, -1, 0));
}

/* Its old blocks are freed within realloc(), and site_holder() is given their addresses. */
SITE static void *
site_resizer(void *unused)
{
  for (int i = 0; i < RACE_ROUNDS; i++)
    free(keep(realloc(keep(malloc(2000)), MIB)));
  return unused;
}

SITE static void *
site_holder(void *unused)
{
  for (int i = 0; i < RACE_ROUNDS; i++)
    keep(malloc(2000));
  return unused;
}

static void
race(void)
{
  pthread_t threads[2 * N_PAIRS];

  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, MIB / 2);
  for (int i = 0; i < 2 * N_PAIRS; i++)
    pthread_create(&threads[i], NULL, i % 2 ? site_holder : site_resizer, NULL);
  for (int i = 0; i < 2 * N_PAIRS; i++)
    pthread_join(threads[i], NULL);
}

SITE static void
site_churn(void)
{
  for (int i = 0; i < 15000; i++)
    free(keep(calloc(1, 100000)));
}

SITE static void
site_small(void)
{
  for (int i = 0; i < 20000; i++)
    free(keep(malloc(100)));
}

static sigjmp_buf escape;

static void
on_fault(int signal)
{
  siglongjmp(escape, 1);
}

/* Its calls are deeper than the one that was left. */
SITE static void
site_after_jump(void)
{
  keep(malloc(800));
}

/* The allocator faults when it stores its result, and never returns. */
static void
jump(void)
{
  void **volatile nowhere = NULL;

  signal(SIGSEGV, on_fault);
  if (sigsetjmp(escape, 1) == 0) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): it is to fault in the allocator */
    int status = posix_memalign(nowhere, 64, 100);

    _exit(1 + status);
  }
  site_after_jump();
}

int
main(int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "";
  char byte;

  while (read(STDIN_FILENO, &byte, 1) > 0)
    continue;
  if (strcmp(mode, "known") == 0) {
    site_plain();
    site_aligned();
    site_resized();
    site_freed_after_failure();
    site_prefixed();
    site_mapped();
  } else if (strcmp(mode, "race") == 0) {
    race();
  } else if (strcmp(mode, "churn") == 0) {
    site_churn();
  } else if (strcmp(mode, "small") == 0) {
    site_small();
  } else if (strcmp(mode, "jump") == 0) {
    jump();
  } else {
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
