/* A recorded command runs as it would without us, whatever the terminal or the recording does. */
#include "tests/support/support.h"

#include <pty.h>
#include <signal.h>
#include <sys/wait.h>

#define RECORD "flamewatch-cli record --force -o s "
#define CTRL_C "\3"
#define CTRL_BACKSLASH "\34"

/* It says how it was started, in terms that two runs can share. */
static const char probe[] = "grep '^Sig[IB]\\|^Umask\\|^NoNew\\|^Seccomp:' /proc/self/status\n"
                            "ls /proc/$$/fd\n"
                            "cat /proc/self/limits\n"
                            "env | grep -v '^_=' | sort\n"
                            "ps -o pgid=,sid=,tty=,nice= -p $$\n";

static void
write_file(const char *path, const char *text)
{
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void
test_same_surroundings(gconstpointer settings)
{
  const char *status = "grep '^Sig[IB]' /proc/self/status";

  if (skip_unless_root())
    return;
  write_file("probe", probe);
  /* A shell resets some of these, so the signals are also read without one. */
  g_assert_cmpstr(shell("env %s " RECORD "-- %s", (const char *)settings, status), ==,
                  shell("env %s %s", (const char *)settings, status));
  shell("umask 027; ulimit -n 500; exec 7<probe; env %s sh probe >without; env %s " RECORD
        "-- sh probe >with; diff without with",
        (const char *)settings, (const char *)settings);
}

static void
test_status_while_children_are_ignored(void)
{
  g_auto(Outcome) outcome = {0};

  if (skip_unless_root())
    return;
  outcome = attempt("env --ignore-signal=CHLD " RECORD "-- sh -c 'exit 7'");
  g_assert_cmpint(outcome.status, ==, 7);
}

typedef struct {
  int fd, pid;
} Terminal;

/* Records @script, which touches "ready", in the foreground of a new terminal. */
static Terminal
record_in_terminal(const char *script)
{
  Terminal terminal;

  shell("rm -f ready done s");
  write_file("script", script);
  terminal.pid = forkpty(&terminal.fd, NULL, NULL, NULL);
  g_assert_cmpint(terminal.pid, >=, 0);
  if (terminal.pid == 0) {
    execlp("env", "env", "--default-signal", "flamewatch-cli", "record", "-o", "s", "--", "sh",
           "script", NULL);
    _exit(EXIT_FAILURE);
  }
  wait_until("[ -e ready ] && [ $(sqlite3 s 'SELECT count(*) FROM samples') -gt 0 ]");
  return terminal;
}

static void
press(Terminal terminal, const char *key)
{
  g_assert_cmpint(write(terminal.fd, key, 1), ==, 1);
}

static int
close_terminal(Terminal terminal)
{
  int status;

  g_assert_cmpint(waitpid(terminal.pid, &status, 0), ==, terminal.pid);
  close(terminal.fd);
  g_assert_true(WIFEXITED(status));
  g_assert_cmpstr(shell("flamewatch-cli report s --format json | jq -r .state"), ==, "complete");
  return WEXITSTATUS(status);
}

static void
test_clean_up(gconstpointer key)
{
  Terminal terminal;

  if (skip_unless_root())
    return;
  terminal = record_in_terminal("trap 'split 300; touch done; exit 5' INT QUIT\n"
                                "touch ready; while :; do :; done");
  press(terminal, key);
  g_assert_cmpint(close_terminal(terminal), ==, 5);
  shell("[ -e done ]");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE comm = 'split'"), >, 0);
}

static void
test_second_ctrl_c(void)
{
  Terminal terminal;

  if (skip_unless_root())
    return;
  terminal = record_in_terminal("trap 'touch interrupted' INT; trap 'touch done; exit' TERM\n"
                                "touch ready; while :; do :; done");
  press(terminal, CTRL_C);
  wait_until("[ -e interrupted ]");
  shell("[ ! -e done ]");
  press(terminal, CTRL_C);
  g_assert_cmpint(close_terminal(terminal), ==, 0);
  shell("[ -e done ]");
}

static void
test_hang_up(void)
{
  Terminal terminal;

  if (skip_unless_root())
    return;
  terminal = record_in_terminal("trap 'split 300; exit 6' HUP; touch ready; while :; do :; done");
  g_assert_cmpint(kill(-terminal.pid, SIGHUP), ==, 0);
  g_assert_cmpint(close_terminal(terminal), ==, 6);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE comm = 'split'"), >, 0);
}

/* The job ends only once it has been told that the recording has. */
static void
test_full_disk(void)
{
  g_autofree char *counts = NULL;

  if (skip_unless_root())
    return;
  write_file("script", "until grep -q 'goes on' told; do split 100; done; touch done");
  shell("rm -f done; mkdir small; unshare -m sh -c 'mount -t tmpfs -o size=600k none small && "
        "! flamewatch-cli record -o small/s -F 10000 -- sh script 2>told && cp small/s* .'");
  shell("[ -e done ]");
  counts = g_strdup_printf("*is full*: %s kept*", sql("s", "SELECT count(*) FROM samples"));
  assert_matches(shell("tr -d , <told"), counts);
}

/* The decoder waits for a stopped broker as it would for a large debug file. */
static void
test_end_while_decoder_is_held_up(void)
{
  gint64 broker, released_ns;
  Job job;

  if (skip_unless_root())
    return;
  shell("rm -f s ready done");
  job = start(RECORD "-- sh -c 'touch ready; read word; split 200; touch done'");
  wait_until("[ -e ready ]");
  broker = shell_number("pgrep -P $(pgrep -d, -P %d) -f -- --broker", job.pid);
  g_assert_no_errno(kill((pid_t)broker, SIGSTOP));
  g_assert_cmpint(write(job.input, "\n", 1), ==, 1);
  wait_until("[ -e done ]");
  shell("sleep 2");
  released_ns = g_get_monotonic_time() * 1000;
  g_assert_no_errno(kill((pid_t)broker, SIGCONT));
  g_assert_cmpint(finish(&job, 0), ==, 0);

  g_assert_cmpint(sql_number("s", "SELECT value FROM meta WHERE key = 'end_ns'"), <, released_ns);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol = 'heavy'"), >, 0);
  g_assert_cmpint(sql_number("s", "SELECT lost FROM events"), ==, 0);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_data_func("/job/surroundings/plain", "--default-signal", test_same_surroundings);
  g_test_add_data_func("/job/surroundings/ignored", "--ignore-signal=HUP,INT,TERM,PIPE,USR1",
                       test_same_surroundings);
  g_test_add_data_func("/job/surroundings/blocked", "--block-signal=INT,USR2,ALRM",
                       test_same_surroundings);
  g_test_add_func("/job/status-while-children-are-ignored", test_status_while_children_are_ignored);
  g_test_add_data_func("/job/ctrl-c", CTRL_C, test_clean_up);
  g_test_add_data_func("/job/ctrl-backslash", CTRL_BACKSLASH, test_clean_up);
  g_test_add_func("/job/second-ctrl-c", test_second_ctrl_c);
  g_test_add_func("/job/hang-up", test_hang_up);
  g_test_add_func("/job/full-disk", test_full_disk);
  g_test_add_func("/job/end-while-decoder-is-held-up", test_end_while_decoder_is_held_up);
  return support_run(NULL);
}
