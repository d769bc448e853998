/* Running processes and threads, from /proc. Any thread. */
#pragma once

#include "base/base.h"

typedef struct {
  guint32 pid;
  guint32 parent;
  guint64 start_time; /* in clock ticks since boot */
  guint64 cpu_ticks;  /* in user space and in the kernel */
  gboolean is_kernel, has_ended;
  gboolean is_blocked; /* it lives, but cannot run */
  char comm[64];
} FwTaskStat;

/* Opens the folder in /proc of a process or thread, or returns -1. The descriptor stays tied to
 * that task, even if its number is reused. The functions below take it as @task_fd, and fail for
 * -1. */
int fw_task_open(guint32 pid);
/* Opens the folder of thread @tid, but only if it is in the same process as @task_fd. */
int fw_thread_open(int task_fd, guint32 tid);
/* The contents of the file @name in a task's folder, or NULL. @length may be NULL. */
char *fw_task_read(int task_fd, const char *name, gsize *length);
gboolean fw_task_stat(int task_fd, FwTaskStat *stat);
/* The process that a thread belongs to, or 0. */
guint32 fw_task_process(int task_fd);
/* The arguments as UTF-8, or the name if there are none. */
char *fw_task_command(int task_fd, const FwTaskStat *stat);

/* The numbers of all processes, and of the threads of one process, as arrays of guint32. */
GArray *fw_process_ids(void);
GArray *fw_thread_ids(int task_fd);

/* How many threads the whole machine has, or 0 if that is not known. */
guint fw_count_all_threads(void);

/* Whether /proc is mounted with hidepid, and so shows only the processes that one may inspect. */
gboolean fw_proc_hides_processes(void);

/* For each process: pid, start time, uid, CPU ticks, name and command line. */
#define FW_PROCESSES_TYPE "a(ututss)"

/* The result of ListProcesses, floating. It leaves out kernel threads. */
GVariant *fw_list_processes(void);

/* Fails unless /proc numbers processes as our own system calls do. */
gboolean fw_proc_check(GError **error);
