/* What a recorder cannot do, even if a file that it parses takes it over. */
#include "protocol/caller.h"
#include "recorder/confine.h"
#include "system/processes.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/landlock.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>

static gboolean
is_refused(long result)
{
  return result == -1 && errno == ENOSYS;
}

static gpointer
echo(gpointer data)
{
  return data;
}

/* Confinement is for good, so each test runs again in a child. Returns TRUE in that child. */
static gboolean
is_in_child(void)
{
  if (g_test_subprocess())
    return TRUE;
  g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed();
  return FALSE;
}

/* Unconfined, each of these would succeed or fail with another error. */
static void
test_calls(void)
{
  pid_t parent = getppid();

  if (!is_in_child())
    return;
  g_assert_true(fw_confine(NULL, NULL));
  g_assert_true(is_refused(execl("/bin/false", "false", NULL)));
  g_assert_true(is_refused(fork()));
  g_assert_true(is_refused(socket(AF_UNIX, SOCK_STREAM, 0)));
  g_assert_true(is_refused(kill(parent, 0)));
  g_assert_true(is_refused(tgkill(parent, parent, 0)));
  g_assert_true(is_refused(ptrace(PTRACE_CONT, parent, NULL, NULL)));
  g_assert_true(is_refused(ioctl(-1, TIOCSTI, "")));
  g_assert_true(is_refused(syscall(SYS_bpf, BPF_PROG_LOAD, NULL, 0)));
  g_assert_true(is_refused(syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0)));
  g_assert_true(is_refused(syscall(SYS_sched_setattr, parent, NULL, 0)));
  g_assert_true(g_thread_join(g_thread_new("thread", echo, &parent)) == &parent);
  _exit(0);
}

static void
test_fcntl(void)
{
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  struct f_owner_ex owner = {.type = F_OWNER_PID, .pid = getpid()};
  int fd;

  if (!is_in_child())
    return;
  fd = memfd_create("file", 0);
  g_assert_true(fw_confine(NULL, NULL));
  g_assert_true(is_refused(fcntl(fd, F_SETOWN, getpid())));
  g_assert_true(is_refused(fcntl(fd, F_SETOWN_EX, &owner)));
  g_assert_true(is_refused(fcntl(fd, F_SETSIG, SIGUSR1)));
  g_assert_true(is_refused(fcntl(fd, F_SETFL, O_ASYNC)));
  g_assert_true(is_refused(fcntl(fd, F_SETLEASE, F_RDLCK)));
  g_assert_true(is_refused(fcntl(fd, F_NOTIFY, DN_MODIFY)));

  g_assert_cmpint(fcntl(fd, F_SETLK, &lock), ==, 0);
  g_assert_cmpint(fcntl(fd, F_GETLK, &lock), ==, 0);
  g_assert_cmpint(fcntl(fd, F_GETFL) & O_ACCMODE, ==, O_RDWR);
  g_assert_cmpint(fcntl(fd, F_DUPFD_CLOEXEC, 0), >, fd);
  _exit(0);
}

static gboolean
can_open(int task_fd, const char *name, int flags)
{
  fw_autofd int fd = openat(task_fd, name, flags | O_CLOEXEC);

  return fd >= 0;
}

/* The other process is the confined one's own child, which even Yama would let it inspect. */
static void
test_other_memory(void)
{
  static const char *const guarded[] = {"mem", "environ", "maps", "root", "fd/0"};
  g_autoptr(FwCaller) self = fw_caller_self();
  FwTaskStat stat;
  int task_fd;
  Job other;

  if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) < 0 ||
      fw_proc_hides_processes()) {
    g_test_skip("Landlock is missing, or /proc has hidepid");
    return;
  }
  if (!is_in_child())
    return;
  /* Like a recorder, both are without capabilities. */
  g_assert_true(fw_caller_become(self, NULL));
  other = start("cat");
  wait_until("grep -qx cat /proc/%d/comm", other.pid);
  task_fd = fw_task_open(other.pid);
  for (guint i = 0; i < G_N_ELEMENTS(guarded); i++)
    g_assert_true(can_open(task_fd, guarded[i], O_RDONLY));

  g_assert_true(fw_confine(NULL, NULL));
  for (guint i = 0; i < G_N_ELEMENTS(guarded); i++)
    g_assert_false(can_open(task_fd, guarded[i], O_RDONLY));
  g_assert_false(can_open(task_fd, "mem", O_WRONLY));
  /* The recorder reads these itself. */
  g_assert_true(fw_task_stat(task_fd, &stat));
  g_assert_cmpstr(stat.comm, ==, "cat");
  g_assert_cmpuint(stat.start_time, >, 0);
  g_assert_cmpuint(fw_task_process(task_fd), ==, other.pid);
  _exit(0);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/confine/calls", test_calls);
  g_test_add_func("/confine/fcntl", test_fcntl);
  g_test_add_func("/confine/other-memory", test_other_memory);
  return g_test_run();
}
