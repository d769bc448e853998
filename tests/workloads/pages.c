/* pages N [wait]: touches 4 × N pages from 0x500000000000 on, once each. The quarters belong to the
 * first thread, a thread "early" that exists from the start, a thread "later", and a child process
 * "child". With "wait", it touches nothing until its input ends. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define BASE ((char *)0x500000000000)
#define PAGE 4096L

static long n_pages;
static pthread_barrier_t go;

static __attribute__((noinline)) void
touch(long quarter)
{
  for (long i = 0; i < n_pages; i++)
    *(volatile char *)(BASE + (quarter * n_pages + i) * PAGE) = 1;
}

static void *
early(void *unused)
{
  prctl(PR_SET_NAME, "early");
  pthread_barrier_wait(&go);
  touch(1);
  return NULL;
}

static void *
later(void *unused)
{
  prctl(PR_SET_NAME, "later");
  touch(2);
  return NULL;
}

int
main(int argc, char **argv)
{
  pthread_t threads[2];
  char byte;

  n_pages = strtol(argv[1], NULL, 10);
  if (mmap(BASE, 4 * n_pages * PAGE, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != BASE)
    return 1;
  madvise(BASE, 4 * n_pages * PAGE, MADV_NOHUGEPAGE);
  pthread_barrier_init(&go, NULL, 2);
  pthread_create(&threads[0], NULL, early, NULL);
  while (argc > 2 && read(STDIN_FILENO, &byte, 1) > 0)
    continue;
  pthread_barrier_wait(&go);
  pthread_join(threads[0], NULL);
  touch(0);
  pthread_create(&threads[1], NULL, later, NULL);
  pthread_join(threads[1], NULL);
  if (fork() == 0) {
    prctl(PR_SET_NAME, "child");
    touch(3);
    _exit(0);
  }
  return wait(NULL) < 0;
}
