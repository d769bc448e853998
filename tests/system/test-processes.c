/* The folders of processes and threads in /proc. */
#include "system/processes.h"
#include "tests/support/support.h"

#include <linux/sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static void
test_stat(void)
{
  const char *name = "a) Z 7 (b";
  fw_autofd int task_fd = fw_task_open(getpid());
  FwTaskStat stat;

  g_assert_cmpint(prctl(PR_SET_NAME, name), ==, 0);
  g_assert_true(fw_task_stat(task_fd, &stat));
  g_assert_cmpstr(stat.comm, ==, name);
  g_assert_cmpint(stat.pid, ==, getpid());
  g_assert_cmpint(stat.parent, ==, getppid());
  g_assert_false(stat.has_ended || stat.is_kernel);
  g_assert_false(fw_task_stat(-1, &stat));
}

typedef struct {
  int tid;
  int fd;
} Thread;

static gpointer
open_own_folder(gpointer data)
{
  fw_autofd int process_fd = fw_task_open(getpid());
  Thread *thread = data;

  thread->tid = gettid();
  thread->fd = fw_thread_open(process_fd, thread->tid);
  return NULL;
}

/* Starts an idle process with the number @pid. Returns FALSE if the system does not allow that. */
static gboolean
start_process_numbered(int pid)
{
  struct clone_args args = {.exit_signal = SIGCHLD, .set_tid = (guintptr)&pid, .set_tid_size = 1};
  long result = syscall(SYS_clone3, &args, sizeof args);

  /* The kernel frees a thread's number a moment after its folder has gone. */
  for (int tries = 0; result < 0 && errno == EEXIST && tries < 100; tries++) {
    g_usleep(10000);
    result = syscall(SYS_clone3, &args, sizeof args);
  }
  if (result == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pause();
    _exit(0);
  }
  return result == pid;
}

/* A thread ends, and another process gets its number. That one must not pass for the thread. */
static void
test_reused_thread_number(void)
{
  fw_autofd int process_fd = fw_task_open(getpid());
  fw_autofd int other_fd = -1;
  FwTaskStat stat;
  Thread thread;

  g_thread_join(g_thread_new("short", open_own_folder, &thread));
  g_assert_cmpint(thread.fd, >=, 0);
  wait_until("test ! -e /proc/%d", thread.tid);
  if (!start_process_numbered(thread.tid)) {
    g_test_skip("it needs the right to choose a process's number");
    close(thread.fd);
    return;
  }
  other_fd = fw_task_open(thread.tid);
  g_assert_true(fw_task_stat(other_fd, &stat));

  g_assert_cmpint(fw_thread_open(process_fd, thread.tid), ==, -1);
  g_assert_false(fw_task_stat(thread.fd, &stat));

  kill(thread.tid, SIGKILL);
  waitpid(thread.tid, NULL, 0);
  close(thread.fd);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/processes/stat", test_stat);
  g_test_add_func("/processes/reused-thread-number", test_reused_thread_number);
  return support_run(NULL);
}
