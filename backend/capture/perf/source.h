/* One event of a live recording: its attributes, its filter, and its counters in the kernel.
 * The heap has neither counters nor BPF of its own: its samples are typed records from whatever
 * follows the allocator, which also accounts for their losses. Outside `capture` it is only read.
 */
#pragma once

#include "capture/perf/abi.h"
#include "events/attr.h"
#include "filter/program.h"
#include "model/aim.h"
#include "model/allocator.h"
#include "model/watch-feedback.h"

/* The points to which attaching can be undone. */
typedef enum { FW_MARK_PROCESS, FW_MARK_THREAD, FW_N_MARKS } FwMark;

/* The allocations that a preloaded library follows. The sizes are as in FwAllocator. */
typedef struct {
  gboolean is_used;
  int memory_fd; /* see preload/shared.h */
  guint64 least_bytes, mean_bytes;
  gboolean with_free_stacks;
} FwPreloading;

typedef struct {
  gboolean is_privileged; /* so it has BPF */
  gboolean own_only;      /* nothing but user space of the following user and group may be seen */
  guint32 uid, gid;
  gboolean per_task;         /* the target is threads, not CPUs */
  gboolean per_cgroup;       /* it is a control group on those CPUs */
  gboolean inherit;          /* the threads that those start are recorded too */
  gboolean on_exec;          /* sampling begins at the next exec */
  gboolean probes_arguments; /* BPF reads those of each exec */
  guint n_threads;           /* about how many the target has at the start */
  const char *cpus;          /* or NULL for all */
  FwCallGraph call_graph;
  guint32 stack_bytes;   /* or 0 for the usual */
  FwFields fields;       /* to record although no filter asks for them */
  FwAllocator allocator; /* for uprobes; it follows nothing if a library does */
  FwPreloading preloading;
  int steering_fd; /* if a watchpoint is steered */
} FwCaptureOptions;

/* One part of an event, opened on one CPU. */
typedef struct {
  int fd;
  int leader_fd; /* or FW_NO_GROUP */
  guint part;
  int pid;
  guint64 id;
} FwCounter;

typedef struct {
  guint index; /* among the recording's events */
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
  gboolean was_slowed;   /* it was asked for a shorter period than its timer has */
  gboolean is_probed;    /* it has no counters, and the probe of waits makes its samples */
  gboolean has_switches; /* it is for waits without BPF, and its counters write switch records */
  gboolean lacks_cpus;   /* some kind of core does not have it */

  /* What the PMU cannot do, and BPF does for it. */
  gboolean bpf_chooses_mode;    /* leaving out the kernel or user space */
  gboolean bpf_chooses_threads; /* following the target; the counters are for whole CPUs */

  /* How its filter is divided between BPF and the recorder. */
  gboolean has_bpf;
  FwKernelView view;
  FwFields kernel_slots;                   /* what the kernel's part reads */
  char *kernel_clauses, *recorder_clauses; /* NULL for none */

  /* Set by the probes, which own what these refer to. */
  int program_fd;                  /* the BPF program for each counter, if it has BPF */
  gboolean stack_is_in_note;       /* its samples have no snapshot of their own */
  guint red_zone_bytes;            /* its stack copies start this far below the stack pointer */
  gboolean has_own_registers;      /* they start with the user registers of the same moment */
  FwWatchFeedback *watch_feedback; /* or NULL */

  /* Written by the reading thread. */
  guint64 received, lost_records;
  guint64 ring_full_ns; /* when a ring was last found full, or 0 */
} FwSource;

/* It borrows @spec, and makes it give way to its substitute if it does not open. @cpus are those
 * that the user chose. The error is FW_ERROR_EVENT if the machine lacks the event. */
FwSource *fw_source_new(guint index, FwEventSpec *spec, const FwCaptureOptions *options,
                        const GArray *cpus, GError **error);
void fw_source_free(FwSource *source);

/* What the numbers in its filter mean, in a recording that starts at @start_ns. */
FwBasis fw_source_basis(const FwSource *source, guint64 start_ns);

/* Opens a counter that writes to @ring_fd. The result is valid until the next call. On failure it
 * is NULL, and errno is set. */
const FwCounter *fw_source_open(FwSource *source, guint part, int pid, guint cpu,
                                unsigned long flags, int ring_fd);

/* It leaves out the counters that an exec will enable, and those of a steered watchpoint. */
void fw_source_enable(FwSource *source);
void fw_source_disable(FwSource *source);

/* Sets one debug register of a steered watchpoint, in all threads. A @target without a length
 * switches it off. Any thread may call this once the counters are open. */
gboolean fw_source_aim(const FwSource *source, guint part, FwAccessKind access,
                       FwAimRegister target);

/* Sets @event's losses as perf reports them. Once the source @has_stopped and is read to its end,
 * @event gets its count too. */
void fw_source_account(const FwSource *source, gboolean has_stopped, FwEvent *event);
