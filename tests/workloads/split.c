/* split MILLISECONDS [wait]: spends that much CPU time, half in heavy(), a fifth in light(), and
 * the rest in late(), on a thread that starts when heavy() is done. With "wait", it first reads its
 * input to the end. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))

static double total_ms;

static double
cpu_ms(void)
{
  struct timespec now;

  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

#define BURN(share)                                                                                \
  for (double end = cpu_ms() + (share)*total_ms; cpu_ms() < end;)                                  \
    for (volatile int i = 0; i < 200000; i++)

static OWN_FRAME void
heavy(void)
{
  BURN(0.5);
}

static OWN_FRAME void
light(void)
{
  BURN(0.2);
}

static OWN_FRAME void
late(void)
{
  BURN(0.3);
}

static void *
thread_main(void *unused)
{
  pthread_setname_np(pthread_self(), "latecomer");
  late();
  return NULL;
}

int
main(int argc, char **argv)
{
  pthread_t thread;
  char byte;

  total_ms = strtod(argv[1], NULL);
  while (argc > 2 && read(STDIN_FILENO, &byte, 1) > 0)
    continue;
  heavy();
  pthread_create(&thread, NULL, thread_main, NULL);
  light();
  return pthread_join(thread, NULL);
}
