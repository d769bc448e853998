/* scenes SCENE [ARGUMENT…]: spends a little CPU time in a way that makes names or stacks hard to
 * get right. -DLEAF gives the function that burns it another name. */
#include <dlfcn.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef LEAF
#define LEAF burn
#endif
#define OWN_FRAME __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))
#define COUNT_DOWN                                                                                 \
  for (int i = 0; i < 500000; i++)                                                                 \
  sink--
#define FOR_A_WHILE for (clock_t end = clock() + CLOCKS_PER_SEC / 12; clock() < end;)

/* A write to this after a call keeps the compiler from turning the call into a jump. */
static volatile long sink;
static char **arguments;

static OWN_FRAME void
LEAF(void)
{
  FOR_A_WHILE
    for (int i = 0; i < 500000; i++)
      sink++;
}

static OWN_FRAME void
plain(void)
{
  LEAF();
  sink++;
}

static OWN_FRAME void
later(void)
{
  while (getchar() != EOF)
    continue;
  LEAF();
  sink++;
}

static OWN_FRAME void
brief(void)
{
  for (int i = 0; i < 300000; i++)
    sink++;
}

static OWN_FRAME void
vdso(void)
{
  struct timespec now;

  FOR_A_WHILE
    for (int i = 0; i < 10000; i++)
      clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

static OWN_FRAME void
linkage(void)
{
  unsigned seed = 0;

  for (int i = 0; i < 10; i++)
    sink = rand_r(&seed);
}

static void
on_signal(int number)
{
  LEAF();
  _exit(0);
}

static OWN_FRAME void
interrupted(void)
{
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
  ualarm(5000, 0);
  for (;;)
    sink++;
}

static INLINED void
innermost(void)
{
  COUNT_DOWN; /* the hot line */
}

static INLINED void
middle(void)
{
  innermost(); /* the inner call */
}

static OWN_FRAME void
inlines(void)
{
  FOR_A_WHILE
    middle(); /* the outer call */
}

static OWN_FRAME void
descend(long depth)
{
  if (depth > 1)
    descend(depth - 1);
  else
    LEAF();
  sink++;
}

/* Its argument is the depth. */
static void
recursion(void)
{
  descend(strtol(arguments[0], NULL, 10));
}

#ifndef STATIC
/* Its arguments are libraries. It loads, runs and unloads each, and prints where its function was.
 */
static OWN_FRAME void
plugins(void)
{
  for (char **path = arguments; *path; path++) {
    void *library = dlopen(*path, RTLD_NOW);
    void (*run)(void) = dlsym(library, "run");

    printf("%p\n", run);
    run();
    dlclose(library);
  }
}
#endif

/* Its argument is a program. A child burns CPU time, and then executes that program. */
static OWN_FRAME void
family(void)
{
  if (fork() == 0) {
    LEAF();
    execl(arguments[0], arguments[0], "plain", NULL);
  }
  wait(NULL);
}

/* Its argument is a program. One child executes it, and then a second child gets the same pid. */
static OWN_FRAME void
reuse(void)
{
  pid_t pid = fork();
  struct clone_args same = {
      .exit_signal = SIGCHLD, .set_tid = (unsigned long)&pid, .set_tid_size = 1};

  if (pid == 0)
    execl(arguments[0], arguments[0], "plain", NULL);
  wait(NULL);
  if (syscall(SYS_clone3, &same, sizeof same) == 0)
    LEAF();
  wait(NULL);
}

int
main(int argc, char **argv)
{
#define SCENE(name)                                                                                \
  {                                                                                                \
#name, name                                                                                    \
  }
  static const struct {
    const char *name;
    void (*volatile play)(void);
  } scenes[] = {SCENE(plain),       SCENE(later),   SCENE(brief),     SCENE(vdso),   SCENE(linkage),
                SCENE(interrupted), SCENE(inlines), SCENE(recursion), SCENE(family), SCENE(reuse),
#ifndef STATIC
                SCENE(plugins)
#endif
  };

  arguments = argv + 2;
  for (unsigned i = 0; i < sizeof scenes / sizeof *scenes; i++)
    if (strcmp(argv[1], scenes[i].name) == 0)
      scenes[i].play();
  return 0;
}
