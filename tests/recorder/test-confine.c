/* What a recorder cannot do, even if a file that it parses takes it over. */
#include "recorder/confine.h"

#include <linux/bpf.h>
#include <signal.h>
#include <sys/ioctl.h>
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

/* Unconfined, each of these would succeed or fail with another error. */
static void
test_calls(void)
{
  pid_t parent = getppid();

  if (!g_test_subprocess()) {
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
    g_test_trap_assert_passed();
    return;
  }
  g_assert_true(fw_confine(NULL));
  g_assert_true(is_refused(execl("/bin/false", "false", NULL)));
  g_assert_true(is_refused(fork()));
  g_assert_true(is_refused(socket(AF_UNIX, SOCK_STREAM, 0)));
  g_assert_true(is_refused(kill(parent, 0)));
  g_assert_true(is_refused(tgkill(parent, parent, 0)));
  g_assert_true(is_refused(ptrace(PTRACE_CONT, parent, NULL, NULL)));
  g_assert_true(is_refused(ioctl(-1, TIOCSTI, "")));
  g_assert_true(is_refused(syscall(SYS_bpf, BPF_PROG_LOAD, NULL, 0)));
  g_assert_true(is_refused(syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0)));
  g_assert_true(g_thread_join(g_thread_new("thread", echo, &parent)) == &parent);
  _exit(0);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/confine/calls", test_calls);
  return g_test_run();
}
