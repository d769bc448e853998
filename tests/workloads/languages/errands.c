/* Runs for ever, through many kinds of frame: the C library's, callbacks, variable sizes, jump
 * tables, system calls and a signal handler. It is also valid C++, and then uses its library too.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __cplusplus
#include <map>
#include <regex>
#endif

#define OWN_FRAME __attribute__((noinline))

static volatile long sink;

static int
compare(const void *a, const void *b)
{
  return strcmp((const char *)a, (const char *)b);
}

static OWN_FRAME void
sort_words(int n)
{
  char(*words)[16] = (char(*)[16])__builtin_alloca((unsigned)n * sizeof *words);

  for (int i = 0; i < n; i++)
    snprintf(words[i], sizeof *words, "%x %g", (unsigned)rand(), i / 7.0);
  qsort(words, n, sizeof *words, compare);
  sink = sink + words[0][0];
}

static OWN_FRAME long
descend(int depth)
{
  return depth < 2 ? sink : descend(depth - 1) ^ (descend(depth - 2) + 1);
}

static void
handle(int number)
{
  sink = descend(number);
}

static OWN_FRAME void
use_library(void)
{
#ifdef __cplusplus
  std::map<std::string, int> counts;

  for (int i = 0; i < 20; i++)
    counts[std::to_string(rand())] += std::regex_match("abbc", std::regex("ab+c"));
#else
  char *block = (char *)calloc(1, 4096 + rand() % 4096);

  sink = (long)strlen((char *)memset(block, 'a', 4000));
  free(block);
#endif
}

static OWN_FRAME void
run_errand(int which)
{
  switch (which) {
  case 0:
    sort_words(10 + rand() % 40);
    break;
  case 1:
    sink = descend(17);
    break;
  case 2:
    use_library();
    break;
  case 3:
    raise(SIGUSR1);
    break;
  case 4:
    sink = getppid();
    break;
  default:
    sink = (long)strtod("3.14159e10", NULL);
  }
  sink = sink + 1;
}

int
main(int argc, char **argv)
{
  signal(SIGUSR1, handle);
  while (sink != -argc - 12345)
    run_errand(rand() % 6);
  return 0;
}
