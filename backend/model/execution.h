/* One program's run in one process, and its command as text. Any thread.
 *
 * A process starts as a copy of its parent. If it executes a program before it has had a child,
 * that is all one execution. Any later exec ends the execution, and starts the next. */
#pragma once

#include "base/base.h"

/* Numbers are -1 when unknown, and times are on the perf clock. Text is UTF-8, and untrusted. */
typedef struct FwExecution {
  guint32 id; /* the session's: 0 until the row is stored */
  gint64 pid, ppid;
  gint64 start_ns; /* -1 if it ran before the recording */
  gint64 end_ns;   /* -1 if it was not seen to end */
  guint64 exec_ns; /* when it stopped being a copy of its parent, if it started as one; or 0 */
  const char *name;
  const char *command; /* from fw_arguments_quote(), or NULL if only the name is known */
  gboolean is_copy;    /* it has executed nothing, and so has its parent's command */
} FwExecution;

/* A key of a profile's meta, and its values: where the arguments are from. */
#define FW_META_ARGUMENTS "arguments"
#define FW_ARGUMENTS_AT_EXEC "exec"
#define FW_ARGUMENTS_FROM_PROC "proc"
#define FW_ARGUMENTS_OMITTED "omitted"
#define FW_ARGUMENTS_NOT_IN_FILE "none"

/* No more of an argument list is kept. */
#define FW_MAX_ARGUMENT_BYTES 8192

/* Ends a command that was cut. An argument that looks like it is quoted. */
#define FW_CUT_MARK "…"

/* @bytes are arguments that each end with a null byte, as in /proc/PID/cmdline. Returns them as one
 * would type them in bash, or NULL if there are none. With @is_cut, there were more. */
char *fw_arguments_quote(const char *bytes, gsize length, gboolean is_cut);

/* @command from its program's file name on. */
const char *fw_arguments_without_folder(const char *command);

/* A long @command with a mark in the place of each run of options, which leaves its files. */
char *fw_arguments_without_options(const char *command);
