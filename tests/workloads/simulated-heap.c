/* A heap of which every block is known. Each function is one site, and says what it allocates. */
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define KIB 1024UL
#define MIB (1024 * KIB)
#define LINE_BYTES 64

static void *volatile escaped;
static volatile size_t too_much = SIZE_MAX / 2;

static void *
keep(void *block)
{
  if (!block || block == MAP_FAILED)
    abort();
  escaped = block;
  return block;
}

/* 100 blocks of 40 bytes, which are never freed. */
static APART void
leak(void)
{
  for (int i = 0; i < 100; i++)
    keep(calloc(5, 8));
}

/* Blocks of 100, 200 and so on up to 1000 bytes, one at a time. The last stays. */
static APART void
grow(void)
{
  void *block = NULL;

  for (size_t size = 100; size <= 1000; size += 100)
    block = keep(realloc(block, size));
  if (realloc(block, too_much))
    abort();
}

/* 128, 256 and 512 bytes, all freed. */
static APART void
align(void)
{
  void *block;

  free(keep(aligned_alloc(64, 128)));
  free(keep(memalign(64, 256)));
  if (posix_memalign(&block, 64, 512) != 0)
    abort();
  free(keep(block));
}

/* @count blocks of 48 bytes, one at a time. */
static APART void *
churn(void *count)
{
  for (uintptr_t i = 0; i < (uintptr_t)count; i++)
    free(keep(malloc(48)));
  return NULL;
}

/* Mappings of 1, 3 and 2 MiB, of which the last stays. The others count for nothing. */
static APART void
map(void)
{
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
  char *block = keep(mmap(NULL, MIB, PROT_READ | PROT_WRITE, flags, -1, 0));

  block = keep(mremap(block, MIB, 3 * MIB, MREMAP_MAYMOVE));
  munmap(block + 2 * MIB, MIB);
  keep(mmap(NULL, 4 * KIB, PROT_READ | PROT_WRITE, flags, -1, 0));
  keep(mmap(NULL, 64 * MIB, PROT_NONE, flags, -1, 0));
}

/* 5000 bytes, which only the child frees. */
static APART void *
before_fork(void)
{
  return keep(malloc(5000));
}

/* 7000 bytes, which are never freed. */
static APART void
in_child(void)
{
  keep(malloc(7000));
}

/* 8 blocks of 1 MiB at once, which the allocator maps by itself. */
static APART void
peak(void)
{
  void *blocks[8];

  for (int i = 0; i < 8; i++)
    blocks[i] = keep(malloc(MIB));
  for (int i = 0; i < 8; i++)
    free(blocks[i]);
}

static void
run_known(void)
{
  pthread_t threads[3];
  void *inherited;

  leak();
  grow();
  align();
  map();
  for (int i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, churn, (void *)2000);
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
  inherited = before_fork();
  if (fork() == 0) {
    free(inherited);
    in_child();
    _exit(0);
  }
  wait(NULL);
  peak();
}

/* 2000 blocks of 6000 bytes, one at a time. */
static APART void
churn_larger(void)
{
  for (int i = 0; i < 2000; i++)
    free(keep(malloc(6000)));
}

/* Its block of 16 MiB is never touched. */
static APART void
reserve(void)
{
  keep(malloc(16 * MIB));
}

/* Its block of 16 MiB is written once, in order. */
static APART void
stream(void)
{
  volatile char *block = keep(malloc(16 * MIB));

  for (size_t i = 0; i < 16 * MIB; i += LINE_BYTES)
    block[i] = 1;
}

/* Its 8192 blocks of 512 bytes are never touched. */
static APART void
crumbs(void)
{
  for (int i = 0; i < 8192; i++)
    keep(malloc(512));
}

/* Its block of 512 KiB is read at random. */
static APART void
look_up(void)
{
  volatile char *block = keep(malloc(512 * KIB));
  uint32_t state = 1;

  for (int i = 0; i < 1000000; i++) {
    state = state * 1664525 + 1013904223;
    (void)block[(state >> 8) % (512 * KIB)];
  }
}

int
main(int argc, char **argv)
{
  const char *scene = argc > 1 ? argv[1] : "";

  if (strcmp(scene, "known") == 0) {
    run_known();
  } else if (strcmp(scene, "churn") == 0) {
    churn((void *)200000);
    churn_larger();
  } else if (strcmp(scene, "uses") == 0) {
    reserve();
    stream();
    crumbs();
    look_up();
  } else {
    return 2;
  }
  return 0;
}
