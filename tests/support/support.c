#include "tests/support/support.h"

#include <locale.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define RETRY_INTERVAL_US 30000
#define WAIT_INTERVAL_US 5000

/* As a shell does, a death by a signal is reported as this plus the signal's number. */
#define SIGNAL_STATUS_BASE 128
/* The programs end with 1 after a failure and with 2 after a wrong usage. More means a crash. */
#define MAX_ERROR_STATUS 2

/* Prints the variable arguments that follow @format into a new string. */
#define FORMAT(format)                                                                             \
  ({                                                                                               \
    va_list args;                                                                                  \
    char *text_;                                                                                   \
    va_start(args, format);                                                                        \
    text_ = g_strdup_vprintf(format, args);                                                        \
    va_end(args);                                                                                  \
    text_;                                                                                         \
  })

/* The working folder and home of this test program. */
static char *folder;

void
support_init(int *argc, char ***argv)
{
  g_autofree char *path =
      g_strconcat(BUILD_ROOT ":" BUILD_ROOT "/tests/workloads:", g_getenv("PATH"), NULL);

  g_setenv("PATH", path, TRUE);
  g_setenv("LC_ALL", "C.UTF-8", TRUE);
  /* This keeps an installed helper out of the tests. */
  g_setenv("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/nonexistent", TRUE);
  /* Root records the same way whether or not sudo started the tests. */
  g_unsetenv("SUDO_UID");
  setlocale(LC_ALL, "");
  g_test_init(argc, argv, NULL);

  /* Some tests run commands as other users, who must be able to enter the folder. */
  folder = g_dir_make_tmp("flamewatch-test-XXXXXX", NULL);
  g_assert_nonnull(folder);
  g_assert_no_errno(chmod(folder, 0755));
  g_assert_no_errno(chdir(folder));
  g_setenv("HOME", folder, TRUE);
}

int
support_run(void (*clean_up)(void))
{
  int status = g_test_run();

  if (clean_up)
    clean_up();
  g_assert_cmpint(chdir("/"), ==, 0);
  shell("rm -rf '%s'", folder);
  g_free(folder);
  return status;
}

void
outcome_clear(Outcome *outcome)
{
  g_free(outcome->out);
  g_free(outcome->err);
}

static int
status_of(int wait_status)
{
  if (WIFEXITED(wait_status))
    return WEXITSTATUS(wait_status);
  return SIGNAL_STATUS_BASE + WTERMSIG(wait_status);
}

static Outcome
run(char *command)
{
  char *argv[] = {"/bin/sh", "-c", command, NULL};
  Outcome outcome;
  int wait_status;

  g_assert_true(g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &outcome.out,
                             &outcome.err, &wait_status, NULL));
  outcome.status = status_of(wait_status);
  return outcome;
}

Outcome
attempt(const char *format, ...)
{
  g_autofree char *command = FORMAT(format);

  return run(command);
}

static const char *
run_or_fail(char *command)
{
  g_auto(Outcome) outcome = run(command);

  if (outcome.status != 0)
    g_error("“%s” ended with %d:\n%s%s", command, outcome.status, outcome.out, outcome.err);
  return g_intern_string(g_strstrip(outcome.out));
}

const char *
shell(const char *format, ...)
{
  g_autofree char *command = FORMAT(format);

  return run_or_fail(command);
}

static gint64
to_number(const char *text)
{
  gint64 number;

  if (!g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL))
    g_error("“%s” is not a number", text);
  return number;
}

gint64
shell_number(const char *format, ...)
{
  g_autofree char *command = FORMAT(format);

  return to_number(run_or_fail(command));
}

void
expect_failure(const char *message, const char *format, ...)
{
  g_autofree char *command = FORMAT(format);
  g_auto(Outcome) outcome = run(command);
  gboolean failed_cleanly = outcome.status != 0 && outcome.status <= MAX_ERROR_STATUS;

  if (!failed_cleanly || !g_pattern_match_simple(message, outcome.err))
    g_error("“%s” should fail with “%s”, but ended with %d:\n%s", command, message, outcome.status,
            outcome.err);
}

void
wait_until(const char *format, ...)
{
  g_autofree char *command = FORMAT(format);
  gint64 deadline = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;

  while (g_get_monotonic_time() < deadline) {
    g_auto(Outcome) outcome = run(command);

    if (outcome.status == 0)
      return;
    g_main_context_iteration(NULL, FALSE);
    g_usleep(RETRY_INTERVAL_US);
  }

  /* One last try, which reports the command's output if it fails. */
  run_or_fail(command);
}

static void
die_with_test(gpointer unused)
{
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

Job
start(const char *format, ...)
{
  g_autofree char *command = FORMAT(format);
  /* With "exec", the job's pid is that of the command and not of a shell. */
  g_autofree char *line = g_strconcat("exec ", command, NULL);
  char *argv[] = {"/bin/sh", "-c", line, NULL};
  GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL;
  Job job;

  g_assert_true(g_spawn_async_with_pipes(NULL, argv, NULL, flags, die_with_test, NULL, &job.pid,
                                         &job.input, NULL, NULL, NULL));
  return job;
}

int
finish(Job *job, int signal)
{
  int status;

  fw_close(&job->input);
  if (signal)
    kill(job->pid, signal);
  /* A test's own D-Bus objects keep answering meanwhile. */
  while (waitpid(job->pid, &status, WNOHANG) == 0) {
    if (!g_main_context_iteration(NULL, FALSE))
      g_usleep(WAIT_INTERVAL_US);
  }
  return status_of(status);
}

static int
add_row(gpointer data, int n_columns, char **values, char **names)
{
  GString *text = data;

  for (int i = 0; i < n_columns; i++) {
    if (i > 0)
      g_string_append_c(text, '|');
    g_string_append(text, values[i] ? values[i] : "NULL");
  }
  g_string_append_c(text, '\n');
  return 0;
}

static const char *
query(const char *session, const char *statement)
{
  g_autoptr(GString) text = g_string_new(NULL);
  sqlite3 *db;

  if (sqlite3_open_v2(session, &db, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK ||
      sqlite3_exec(db, statement, add_row, text, NULL) != SQLITE_OK)
    g_error("%s: %s: %s", session, statement, sqlite3_errmsg(db));
  sqlite3_close(db);
  return g_intern_string(g_strstrip(text->str));
}

const char *
sql(const char *session, const char *format, ...)
{
  g_autofree char *statement = FORMAT(format);

  return query(session, statement);
}

gint64
sql_number(const char *session, const char *format, ...)
{
  g_autofree char *statement = FORMAT(format);

  return to_number(query(session, statement));
}

gboolean
skip_unless_root(void)
{
  if (geteuid() == 0)
    return FALSE;
  g_test_skip("it needs root");
  return TRUE;
}

char *
shared_recording(const char *name)
{
  const char *recordings = g_getenv("FLAMEWATCH_PERF_DATA");
  g_autofree char *path = NULL;

  if (!recordings)
    recordings = SOURCE_ROOT "/../shared/perf-data";
  path = g_build_filename(recordings, name, NULL);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&path);
  g_test_skip(
      "the recordings from real hardware are absent; FLAMEWATCH_PERF_DATA names their folder");
  return NULL;
}

void
build_go(const char *arguments)
{
  shell("GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=" BUILD_ROOT
        "/tests/go-cache /usr/bin/go build %s",
        arguments);
}
