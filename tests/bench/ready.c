/* bench-ready COMMAND…: starts a program that opens a window. Prints the seconds until it is ready,
 * and its peak memory in kilobytes.
 *
 * A program cannot be asked whether it is ready, so this watches its CPU time. It was ready at the
 * last moment at which it or one of its children was busy, once a quiet second has followed. */
#include "system/processes.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#define NS_PER_SECOND 1000000000ULL
#define STEP_US 10000
#define QUIET_NS NS_PER_SECOND

/* Busy means half a CPU for two steps in a row. A blinking cursor takes less. */
#define BUSY_NS_PER_STEP (STEP_US * 1000 / 2)
#define BUSY_STEPS 2

/* Children are looked for only among this many pids after the program's, to keep each step cheap.
 */
#define CHILD_PID_RANGE 1000

static gboolean
is_child(guint32 pid, guint32 parent)
{
  fw_autofd int task = -1;
  FwTaskStat stat;

  if (pid <= parent || pid >= parent + CHILD_PID_RANGE)
    return FALSE;
  task = fw_task_open(pid);
  return fw_task_stat(task, &stat) && stat.parent == parent;
}

/* 0 if the process has ended. */
static guint64
process_cpu_ns(guint32 pid)
{
  struct timespec time;
  clockid_t clock;

  if (clock_getcpuclockid((int)pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
    return 0;
  return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/* Children count because Hotspot, for one, parses in a process of its own. */
static guint64
cpu_ns_with_children(guint32 pid)
{
  g_autoptr(GArray) pids = fw_process_ids();
  guint64 sum = process_cpu_ns(pid);

  for (guint i = 0; i < pids->len; i++) {
    guint32 other = g_array_index(pids, guint32, i);

    if (is_child(other, pid))
      sum += process_cpu_ns(other);
  }
  return sum;
}

/* Returns the time at which the program was last busy. */
static guint64
wait_until_quiet(GPid pid, guint64 start_ns)
{
  guint64 last_busy_ns = start_ns;
  guint64 previous_cpu_ns = 0;
  guint busy_steps = 0;

  while (fw_now_ns() - last_busy_ns < QUIET_NS) {
    guint64 cpu_ns;

    g_usleep(STEP_US);
    cpu_ns = cpu_ns_with_children(pid);
    if (cpu_ns > previous_cpu_ns + BUSY_NS_PER_STEP)
      busy_steps++;
    else
      busy_steps = 0;
    if (busy_steps >= BUSY_STEPS)
      last_busy_ns = fw_now_ns();
    previous_cpu_ns = cpu_ns;
  }
  return last_busy_ns;
}

int
main(int argc, char **argv)
{
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL;
  guint64 start_ns = fw_now_ns();
  guint64 ready_ns;
  struct rusage usage;
  GPid pid;

  if (!g_spawn_async(NULL, argv + 1, NULL, flags, NULL, NULL, &pid, NULL))
    return 1;
  ready_ns = wait_until_quiet(pid, start_ns);
  kill(pid, SIGKILL);
  wait4(pid, NULL, 0, &usage);

  printf("%.3f %ld\n", (double)(ready_ns - start_ns) / NS_PER_SECOND, usage.ru_maxrss);
  return 0;
}
