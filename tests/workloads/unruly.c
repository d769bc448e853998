/* Does what a preloaded library must survive. The argument chooses what, and the program exits with
 * 0 if it noticed nothing of the library. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define KIB 1024UL
#define N_SIGNALS 200
#define N_BUSY_THREADS 3
#define N_FORKS 40

#ifdef __clang__
#define SITE __attribute__((noinline))
#else
#define SITE __attribute__((noinline, noclone))
#endif

/* Programs test for jemalloc like this. */
extern void sdallocx(void *block, size_t size, int flags) __attribute__((weak));

static volatile sig_atomic_t n_signals;
static int should_stop;

/* Keeps the compiler from leaving out an allocation, or from making its call a jump. */
static inline void *
used(void *block)
{
  __asm__ volatile("" : : "r"(block) : "memory");
  return block;
}

static SITE void
churn(void)
{
  for (int i = 0; i < 10; i++)
    free(used(malloc(100)));
}

static SITE void
in_handler(int signal)
{
  if (n_signals == N_SIGNALS)
    return;
  n_signals++;
  /* NOLINTNEXTLINE(bugprone-signal-handler): both are plain system calls */
  munmap(used(mmap(NULL, 256 * KIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
         256 * KIB);
}

/* Most signals arrive while the thread is in the library. */
static int
run_signals(void)
{
  struct itimerval timer = {.it_interval.tv_usec = 100, .it_value.tv_usec = 100};

  signal(SIGALRM, in_handler);
  setitimer(ITIMER_REAL, &timer, NULL);
  while (n_signals < N_SIGNALS)
    churn();
  return 0;
}

static SITE __attribute__((constructor)) void
in_constructor(void)
{
  used(malloc(1001));
}

static SITE __attribute__((destructor)) void
in_destructor(void)
{
  used(malloc(1002));
}

static SITE void
in_exit_handler(void)
{
  used(malloc(1003));
}

static SITE void
in_key_destructor(void *value)
{
  used(malloc(1004));
}

static void *
set_key(void *key)
{
  pthread_setspecific(*(pthread_key_t *)key, key);
  return NULL;
}

static int
run_endings(void)
{
  pthread_key_t key;
  pthread_t thread;

  closefrom(0);
  atexit(in_exit_handler);
  pthread_key_create(&key, in_key_destructor);
  pthread_create(&thread, NULL, set_key, &key);
  pthread_join(thread, NULL);
  return 0;
}

static int
run_probing(void)
{
  void *block;

  errno = EDOM;
  block = used(malloc(5000));
  free(used(realloc(block, 9000)));
  if (errno != EDOM || dlerror() != NULL)
    return 3;
  if (sdallocx || dlsym(RTLD_DEFAULT, "mallocx") || dlsym(RTLD_DEFAULT, "_Znwm"))
    return 4;
  /* The library has left no descriptor open. */
  return dup(STDOUT_FILENO) == 3 ? 0 : 5;
}

static SITE void
in_coroutine(void)
{
  used(malloc(1005));
}

static int
run_coroutine(void)
{
  static char stack[64 * KIB];
  ucontext_t caller, coroutine;

  /* A walk that goes past the coroutine's first frame finds only wild addresses. */
  memset(stack, 0x5a, sizeof stack);
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, in_coroutine, 0);
  return swapcontext(&caller, &coroutine);
}

static void *
churn_until_stopped(void *unused)
{
  while (!__atomic_load_n(&should_stop, __ATOMIC_RELAXED))
    churn();
  return NULL;
}

static SITE void
in_child(void)
{
  used(malloc(4000 * KIB));
}

/* Each child starts with the other threads stopped at some point in the library. */
static int
run_forks(void)
{
  char *arguments[] = {"true", NULL};
  pthread_t threads[N_BUSY_THREADS];
  int failures = 0, status;
  pid_t child;

  for (int i = 0; i < N_BUSY_THREADS; i++)
    pthread_create(&threads[i], NULL, churn_until_stopped, NULL);
  for (int i = 0; i < N_FORKS; i++) {
    if (fork() == 0) {
      in_child();
      _exit(0);
    }
    failures += wait(&status) < 0 || status != 0;
  }
  failures += posix_spawnp(&child, "true", NULL, NULL, arguments, environ) != 0;
  failures += wait(&status) < 0 || status != 0;
  __atomic_store_n(&should_stop, 1, __ATOMIC_RELAXED);
  for (int i = 0; i < N_BUSY_THREADS; i++)
    pthread_join(threads[i], NULL);
  return failures;
}

/* Allocates until the end of its input, and says so. */
static int
run_lasting(void)
{
  pthread_t thread;

  pthread_create(&thread, NULL, churn_until_stopped, NULL);
  puts("started");
  fflush(stdout);
  while (getchar() != EOF)
    continue;
  for (int i = 0; i < 200000; i++)
    churn();
  __atomic_store_n(&should_stop, 1, __ATOMIC_RELAXED);
  pthread_join(thread, NULL);
  puts("finished");
  return 0;
}

/* A wild pointer overwrites the start of the shared memory, all but the words that turn it off. */
static int
run_scribbling(void)
{
  FILE *maps = fopen("/proc/self/maps", "re");
  unsigned long *memory = NULL;
  char line[1024];

  while (fgets(line, sizeof line, maps))
    if (strstr(line, "flamewatch-heap-"))
      memory = (unsigned long *)strtoul(line, NULL, 16);
  fclose(maps);
  for (int round = 0; memory && round < 50; round++) {
    for (size_t i = 5; i < 256 * KIB / sizeof *memory; i++)
      memory[i] = random() % 3 == 0 ? random() % 2000UL : (unsigned long)random() << random() % 34;
    churn();
    usleep(5000);
  }
  return memory ? 0 : 3;
}

int
main(int argc, char **argv)
{
  static const struct {
    const char *name;
    int (*run)(void);
  } modes[] = {
      {"signals", run_signals},       {"endings", run_endings}, {"probing", run_probing},
      {"coroutine", run_coroutine},   {"forks", run_forks},     {"lasting", run_lasting},
      {"scribbling", run_scribbling},
  };

  for (size_t i = 0; argc == 2 && i < sizeof modes / sizeof *modes; i++)
    if (strcmp(argv[1], modes[i].name) == 0)
      return modes[i].run();
  return 2;
}
