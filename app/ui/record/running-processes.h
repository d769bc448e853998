/* The processes that could be recorded, and how busy each is. Any thread. */
#pragma once

#include "base/base.h"

/* It is reference counted. */
typedef struct {
  guint32 pid; /* as the helper numbers it */
  guint32 uid;
  guint64 start_time;
  guint cpu_percent; /* of one CPU */
  char *name;        /* printable */
  char *command;     /* printable */
  char *user;        /* NULL if @uid has no name */
} FwRunningProcess;

FwRunningProcess *fw_running_process_ref(FwRunningProcess *process);
void fw_running_process_unref(FwRunningProcess *process);

/* An array of FwRunningProcess. The user's own come first, then the busiest, then the newest. This
 * blocks for a fraction of a second, while it measures their CPU time. */
GPtrArray *fw_running_processes(void);
