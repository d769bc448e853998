/* Running processes and threads, from /proc. Any thread. */
#pragma once

#include "base/base.h"

typedef struct {
  guint32 pid;
  guint32 parent;
  guint64 start_time;
  guint64 cpu_ticks;
  gboolean is_kernel, has_ended;
  char comm[64];
} FwTaskStat;

/* The folder of a process or thread. It stays tied to that task, even if the number is reused. */
int fw_task_open(guint32 pid);
/* Only if it is a thread of the same process. */
int fw_thread_open(int task_fd, guint32 tid);
char *fw_task_read(int task_fd, const char *name, gsize *length);
gboolean fw_task_stat(int task_fd, FwTaskStat *stat);
/* The process that a thread belongs to, or 0. */
guint32 fw_task_process(int task_fd);
/* The arguments as UTF-8, or the name if there are none. */
char *fw_task_command(int task_fd, const FwTaskStat *stat);

/* The numbers, as guint32, of all processes, and of one's threads. */
GArray *fw_process_ids(void);
GArray *fw_thread_ids(int task_fd);

#define FW_PROCESSES_TYPE "a(ututss)"

/* The result of ListProcesses, floating. It leaves out kernel threads. */
GVariant *fw_list_processes(void);
