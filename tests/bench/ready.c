/* bench-ready COMMAND…: starts a window, and prints the seconds until it is ready and its peak
 * kilobytes. It is ready when it and its children were last busy before a quiet second. */
#include "system/processes.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#define STEP_US 10000

/* With its children, such as Hotspot's parser. */
static guint64
cpu_ns(guint32 pid)
{
  g_autoptr(GArray) pids = fw_process_ids();
  guint64 sum = 0;

  for (const guint32 *other = (guint32 *)pids->data; other < (guint32 *)pids->data + pids->len;
       other++) {
    fw_autofd int task = *other - pid < 1000 ? fw_task_open(*other) : -1;
    struct timespec time;
    FwTaskStat stat;
    clockid_t clock;

    if (fw_task_stat(task, &stat) && (*other == pid || stat.parent == pid) &&
        clock_getcpuclockid((int)*other, &clock) == 0 && clock_gettime(clock, &time) == 0)
      sum += time.tv_sec * 1000000000ULL + time.tv_nsec;
  }
  return sum;
}

int
main(int argc, char **argv)
{
  guint64 start = fw_now_ns(), last_busy = start, before = 0;
  struct rusage usage;
  guint busy_steps = 0;
  GPid pid;

  if (!g_spawn_async(NULL, argv + 1, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                     NULL, NULL, &pid, NULL))
    return 1;
  while (fw_now_ns() - last_busy < 1000000000) {
    guint64 now;

    g_usleep(STEP_US);
    now = cpu_ns(pid);
    /* A blinking cursor takes less. */
    busy_steps = now > before + STEP_US * 1000 / 2 ? busy_steps + 1 : 0;
    last_busy = busy_steps >= 2 ? fw_now_ns() : last_busy;
    before = now;
  }
  kill(pid, SIGKILL);
  wait4(pid, NULL, 0, &usage);
  return printf("%.3f %ld\n", (double)(last_busy - start) / 1e9, usage.ru_maxrss) < 0;
}
