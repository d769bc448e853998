/* What every module shares: translation, the error domain and scoped descriptors.
 *
 * The message of an FW_ERROR is complete: it names the cause and the remedy, and can be shown as it
 * is. Any thread. */
#pragma once

#include "config.h"

#include <errno.h>
#include <glib.h>
#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

#define FW_ERROR (fw_error_quark())

typedef enum {
  FW_ERROR_FAILED,
  FW_ERROR_INVALID,
  FW_ERROR_FILTER,
  FW_ERROR_EVENT,
  FW_ERROR_TARGET,
  FW_ERROR_OUTPUT,
  FW_ERROR_FORMAT,
  FW_ERROR_DENIED,
  FW_ERROR_DISMISSED,
  FW_ERROR_UNANSWERED,
  FW_ERROR_LIMIT,
  FW_ERROR_CANCELLED,
  FW_ERROR_TOO_LARGE, /* a session, for the memory; it never crosses the bus */
} FwError;

GQuark fw_error_quark(void);

/* These set @error and evaluate to FALSE or NULL, so that a failed check can end in one statement.
 */
#define fw_fail(error, code, ...) (g_set_error(error, FW_ERROR, code, __VA_ARGS__), FALSE)
#define fw_fail_null(error, code, ...) (g_set_error(error, FW_ERROR, code, __VA_ARGS__), NULL)

/* The path of @name in the running program's folder. In the build folder, everything that a program
 * needs is there. */
char *fw_path_beside_program(const char *name);

/* Takes the user's locale and finds the translations. */
void fw_init_locale(void);

static inline void
fw_close(int *fd)
{
  int saved = errno;

  if (*fd >= 0)
    close(*fd);
  *fd = -1;
  errno = saved;
}

static inline int
fw_steal_fd(int *fd)
{
  int taken = *fd;

  *fd = -1;
  return taken;
}

#define fw_autofd __attribute__((cleanup(fw_close)))

/* Opens what the O_PATH descriptor @handle points to for reading, if it is a regular file; so it
 * never waits on a pipe or wakes a device. -1 otherwise. */
int fw_reopen_regular(int handle);

/* The contents of a small file such as those in /proc and /sys, without surrounding white space.
 * NULL if it cannot be read. */
char *fw_read_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Everything from @fd's position to its end. NULL if it cannot be read. */
char *fw_read_fd(int fd, gsize *length);

/* CLOCK_MONOTONIC, which is the perf clock of every live recording. */
guint64 fw_now_ns(void);

/* Orders two elements of an array of strings. */
int fw_compare_strings(gconstpointer a, gconstpointer b);

/* -1, 0 or 1, as a comparison function returns. */
#define FW_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Lets long work report how far it is and be cancelled: the work stops when it returns FALSE. It
 * is called on the working thread. @fraction is negative when the end is not known. */
typedef struct {
  gboolean (*report)(double fraction, gpointer data);
  gpointer data;
} FwProgress;

/* @progress may be NULL. */
gboolean fw_progress_report(const FwProgress *progress, double fraction, GError **error);
