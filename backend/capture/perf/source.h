/* One event of a live recording: its attributes, its BPF filter and its counters in the kernel.
 * Outside this folder it is only read. */
#pragma once

#include "capture/sampler/sampler.h"
#include "events/attr.h"
#include "filter/program.h"

typedef enum { FW_MARK_PROCESS, FW_MARK_THREAD, FW_N_MARKS } FwMark;

typedef struct {
  gboolean is_privileged; /* so it has BPF */
  gboolean own_only;      /* nothing but user space of the following user and group may be seen */
  guint32 uid, gid;
  gboolean per_task; /* the target is threads, not CPUs */
  gboolean inherit;  /* and those that they start */
  gboolean on_exec;  /* sampling begins at the next exec */
  const char *cpus;  /* or NULL for all */
  FwCallGraph call_graph;
  guint32 stack_bytes; /* or 0 for the usual */
  FwFields fields;
} FwCaptureOptions;

typedef struct {
  int fd, leader_fd;
  guint part;
  int pid;
  guint64 id;
} FwCounter;

typedef struct {
  FwEventSpec *spec;
  FwFilter *filter;
  struct perf_event_attr *attrs; /* for each part */
  GPtrArray *cpus;               /* for each part, those that it is opened on */
  GArray *counters;              /* FwCounter */
  guint marked_counters[FW_N_MARKS];
  gboolean per_task;
  gboolean with_kernel;
  gboolean with_ids;     /* the user and group of its threads are known */
  gboolean only_counted; /* it cannot be sampled */
  gboolean fell_back;    /* cpu-clock took its place */

  FwSampler *sampler; /* or NULL */
  FwKernelView view;
  char *kernel_clauses, *recorder_clauses; /* of the filter; NULL for none */

  /* The reader's. */
  guint64 received, lost_records;
  gboolean ring_was_full;
} FwSource;

/* It borrows @spec, and may change it. */
FwSource *fw_source_new(guint index, FwEventSpec *spec, const FwCaptureOptions *options,
                        const GArray *cpus, GError **error);
void fw_source_free(FwSource *source);

/* Opens a counter that writes to @ring_fd. Sets errno. */
gboolean fw_source_open(FwSource *source, guint part, int pid, guint cpu, unsigned long flags,
                        int ring_fd);

/* Gives the kernel its filter, in which times count from @start_ns. */
void fw_source_set_start(FwSource *source, guint64 start_ns);
void fw_source_enable(FwSource *source);
void fw_source_stop(FwSource *source);

/* Sets @event's losses, and adds what the kernel has filtered since the last call. Once the source
 * @has_stopped and is read to its end, the losses are exact, and @event gets its count. */
void fw_source_account(const FwSource *source, gboolean has_stopped, FwEvent *event);
