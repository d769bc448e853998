/* libflamewatch-heap.so follows a program's allocations from inside it.
 *
 * The library is linked to be initialised before all others, even the C library. So it sees every
 * constructor's blocks, and starts while there is only one thread. It has no destructor, and works
 * until the process is gone. If anything is amiss, it withdraws without a word; the recorder then
 * notes a program that never said that it had started. */
#include "preload/lanes.h"
#include "preload/loaded.h"
#include "preload/real.h"
#include "preload/sampling.h"
#include "preload/unwind.h"

extern char **environ;

/* This is what glibc's pthread_atfork() calls. musl lacks it. */
extern int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                             void *library) __attribute__((weak));

/* @prefix is a variable's name with its "=". */
static const char *
find_variable(char **environment, const char *prefix)
{
  for (; *environment; environment++) {
    const char *value = fw_skip_prefix(*environment, prefix);

    if (value)
      return value;
  }
  return NULL;
}

static uint64_t
choose_seed(char **environment)
{
  const char *given = find_variable(environment, FW_PRELOAD_SEED_VARIABLE "=");
  uint64_t seed = 0;

  if (!given)
    return fw_mix(fw_lanes_now()) + fw_lanes_pid();
  for (; *given != '\0'; given++)
    seed = seed * 10 + (uint64_t)(*given - '0');
  /* Every program of the command has the variable, and their errors must not add up. */
  return fw_mix(seed) + fw_lanes_count_program();
}

static void
enter_child(void)
{
  fw_sampling_reseed(fw_lanes_enter_child());
}

static bool
start_following(char **environment)
{
  const char *variable = find_variable(environment, FW_PRELOAD_VARIABLE "=");
  const FwShared *shared = variable ? fw_lanes_open(variable) : NULL;

  if (!shared)
    return false;
  if (__register_atfork)
    __register_atfork(NULL, NULL, enter_child, NULL);
  /* The kernel has put the list of variables above the first frame. */
  fw_unwind_start((FwWord)environment);
  fw_lanes_write(FW_SAYS_STARTED, NULL, 0);
  fw_sampling_start(shared->mean_bytes, shared->least_bytes, choose_seed(environment));
  return true;
}

/* glibc passes these arguments, and has not set `environ` yet. musl does the opposite. */
__attribute__((constructor)) static void
start(int argc, char **argv, char **environment)
{
  bool is_following;

  if (!__register_atfork)
    environment = environ;
  fw_loaded_start();
  is_following = fw_real_start() && environment && start_following(environment);
  if (!is_following)
    fw_sampling_start(0, 0, 0);
  fw_real_withdraw(is_following);
}
