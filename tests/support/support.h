/* What the tests share. Each test program runs in a folder of its own, with the programs and the
 * workloads in PATH. Commands are lines for /bin/sh, in printf's format. */
#pragma once

#include "base/base.h"

/* These take the place of g_test_init() and g_test_run(). @clean_up, which may be NULL, is called
 * after the last test and before the folder is removed. */
void support_init(int *argc, char ***argv);
int support_run(void (*clean_up)(void));

typedef struct {
  int status; /* the exit status, or 128 + a signal */
  char *out, *err;
} Outcome;

void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* Runs a command, which may fail. */
Outcome attempt(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* These fail the test unless the command succeeds. The text is valid until the program ends, and
 * has no white space around it. */
const char *shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
gint64 shell_number(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The command must fail, with a message that fits the glob @message. */
void expect_failure(const char *message, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Runs the command again and again until it succeeds, for up to a minute. */
void wait_until(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Runs `go build` with Debian's packages of Go source, among which is Google's pprof. */
void build_go(const char *arguments);

/* A command that runs in the background. It is killed if the test program ends first. */
typedef struct {
  GPid pid;
  int input; /* a pipe to its standard input */
} Job;

Job start(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Closes the job's input, sends it @signal unless that is 0, and waits for it. Returns its status,
 * in the form that an Outcome has. */
int finish(Job *job, int signal);

/* These run a statement through SQLite, with none of our own code. The text has a line for each
 * row, with "|" between the columns. */
const char *sql(const char *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
gint64 sql_number(const char *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define assert_matches(text, glob)                                                                 \
  G_STMT_START                                                                                     \
  {                                                                                                \
    const char *text_ = (text);                                                                    \
    if (!g_pattern_match_simple(glob, text_))                                                      \
      g_error("“%s” does not fit “%s”", text_, glob);                                              \
  }                                                                                                \
  G_STMT_END

/* These mark the test as skipped when they return TRUE or NULL. */
gboolean skip_unless_root(void);
char *shared_recording(const char *name);
