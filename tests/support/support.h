/* What the tests share. Each test program runs in a folder of its own, with the programs and the
 * workloads in PATH. Commands are lines for /bin/sh, in printf's format. */
#pragma once

#include "base/base.h"

/* In place of g_test_init() and g_test_run(). @clean_up may be NULL. */
void support_init(int *argc, char ***argv);
int support_run(void (*clean_up)(void));

typedef struct {
  int status; /* the exit status, or 128 + a signal */
  char *out, *err;
} Outcome;

void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

Outcome attempt(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* These fail the test unless the command succeeds. The text is valid until the program ends, and
 * has no white space around it. */
const char *shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
gint64 shell_number(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The command must fail, with a message that fits the glob @message. */
void expect_failure(const char *message, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Runs the command again and again until it succeeds, for up to a minute. */
void wait_until(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Starts a command, whose standard input is closed by finish(). */
typedef struct {
  GPid pid;
  int input;
} Job;
Job start(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Sends @signal unless that is 0, waits, and returns the status. */
int finish(Job *job, int signal);

/* Rows on lines and columns between bars, through SQLite alone. */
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
