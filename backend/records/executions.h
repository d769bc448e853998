/* Follows which program each process runs, and reports each execution whenever it changes. Feed it
 * in time order; a time of 0 is an unknown one. It keeps only the processes that still run, and
 * does nothing until it is connected. One thread at a time. */
#pragma once

#include "model/execution.h"

typedef struct FwExecutions FwExecutions;

typedef struct {
  /* It may set the id of @execution, whose text is valid only during the call. */
  void (*put)(gpointer data, FwExecution *execution);
  gpointer data;
  gboolean only_sampled; /* more is tracked than is recorded, so the rest is not reported */
  gboolean omits_arguments;
  gboolean awaits_mapping; /* an exec counts only once its program has mapped something */
  gboolean reads_proc; /* no record brings the arguments of an exec, and it is on this machine */
} FwExecutionOptions;

FwExecutions *fw_executions_new(void);
void fw_executions_free(FwExecutions *executions);
void fw_executions_connect(FwExecutions *executions, FwExecutionOptions options);

/* A process that ran before the recording is reported only once it has a sample or a child, because
 * most of a machine's processes do nothing. The first function adds one from this machine's /proc.
 * The others add what a file says of one. */
void fw_executions_read_existing(FwExecutions *executions, guint32 pid);
void fw_executions_set_parent(FwExecutions *executions, guint32 pid, guint32 ppid);
void fw_executions_set_name(FwExecutions *executions, guint32 pid, const char *name);
/* From now on, the execution in @pid is reported, unless not even its name is known. */
void fw_executions_list(FwExecutions *executions, guint32 pid);

/* The pids of the reported executions that have not ended, as guint32. */
GArray *fw_executions_running(FwExecutions *executions);

/* A new thread has its parent's @pid. */
void fw_executions_fork(FwExecutions *executions, guint32 pid, guint32 ppid, guint64 time);
void fw_executions_exec(FwExecutions *executions, guint32 pid, const char *name, guint64 time);
void fw_executions_map(FwExecutions *executions, guint32 pid);
void fw_executions_exit(FwExecutions *executions, guint32 pid, guint32 tid, guint64 time);

/* The arguments of the exec that @pid has just made, as fw_arguments_quote() takes them. They are
 * ignored if no such exec was fed. */
void fw_executions_set_arguments(FwExecutions *executions, guint32 pid, const char *bytes,
                                 gsize length, gboolean is_cut);
