/* The interface between a capture and its BPF probes.
 *
 * A probe is a BPF program in bpf/NAME and its loader in capture/NAME. The loader defines one
 * FwProbeOps, which is a row of the table in capture.c. The program writes records of its own
 * format to the rings (bpf/ring.h), and the loader translates them into typed records
 * (model/typed-records.h). Nothing else knows the program's format or its maps.
 *
 * Only `load`, `add_thread`, `add_cgroup` and `attach` run with privileges. The others run after
 * the recorder has confined itself, so they can use mapped memory, switch perf events and read from
 * iterators, but cannot call bpf(2). `annotate`, `translate`, `begin_read`, `read_until` and
 * `flush` run on the reading thread, and the rest on the main thread. */
#pragma once

#include "bpf/ring.h"
#include "capture/perf/rings.h"
#include "capture/perf/source.h"
#include "model/typed-records.h"

typedef struct FwProbeOps FwProbeOps;

/* The first member of each probe's own struct. */
typedef struct {
  const FwProbeOps *ops; /* set by the capture */
} FwProbe;

/* A probe may keep these pointers, but not the struct. */
typedef struct {
  const FwCaptureOptions *options;
  GPtrArray *sources; /* FwSource, one for each event; none has a counter yet */
  const FwRings *rings;
  GPtrArray *probes; /* FwProbe: those that were loaded before this one */
  guint number;      /* for the `probe` in the headers that its program writes */
} FwProbeSetup;

/* A copy of a thread's user stack. */
typedef struct {
  const guint8 *bytes;
  gsize length;
} FwStackCopy;

/* Receives perf's records and typed records, in time order. A @stack that is not NULL belongs to
 * a sample. Both are valid only during the call. */
typedef struct {
  void (*write)(const guint8 *record, const FwStackCopy *stack, gpointer data);
  gpointer data;
} FwRecordOutput;

static inline void
fw_output_typed(const FwRecordOutput *output, const FwTypedHeader *record)
{
  output->write((const guint8 *)record, NULL, output->data);
}

/* A perf sample, and the note that BPF wrote for it. */
typedef struct {
  const FwSource *source;
  const FwSampleStart *start;
  const struct fw_ring_header *note;
  FwStackCopy stack; /* empty until a probe sets it */
} FwNotedSample;

/* The header for a typed record of @size bytes that has @sample's thread and time. */
static inline FwTypedHeader
fw_noted_sample_header(const FwNotedSample *sample, FwTypedKind kind, gsize size)
{
  return (FwTypedHeader){
      .perf = {.type = kind, .size = size},
      .time = sample->start->time,
      .pid = sample->start->pid,
      .tid = sample->start->tid,
  };
}

/* All but `is_wanted`, `load` and `free` may be NULL. */
struct FwProbeOps {
  gboolean (*is_wanted)(const FwProbeSetup *setup);
  /* Whether the recording goes on if `load` fails. The error is then a note. */
  gboolean (*is_optional)(const FwProbeSetup *setup);
  FwProbe *(*load)(const FwProbeSetup *setup, GError **error);
  void (*free)(FwProbe *probe);

  /* Called for each thread that the target has at the start, before its counters are opened. */
  void (*add_thread)(FwProbe *probe, int tid);
  /* Called once if the target is a control group, with its folder. */
  void (*add_cgroup)(FwProbe *probe, int folder_fd);
  /* Called once if the target is a process or a thread, after its counters were opened. @task_fd is
   * the /proc folder of a thread of process @pid. */
  gboolean (*attach)(FwProbe *probe, int pid, int task_fd, GError **error);

  /* Called before the time of the start is taken, for what takes long. */
  gboolean (*prepare)(FwProbe *probe, GError **error);
  /* Called just before the counters are enabled, and just after they are disabled. */
  void (*start)(FwProbe *probe, guint64 start_ns);
  void (*stop)(FwProbe *probe);
  /* After `stop`, has its program write a little of what it still holds. Returns whether there may
   * be more. The rings are emptied between calls. */
  gboolean (*flush)(FwProbe *probe);

  /* Writes the typed records that must come before @sample. */
  void (*annotate)(FwProbe *probe, FwNotedSample *sample, const FwRecordOutput *output);
  /* Writes the typed records for one that its program wrote. */
  void (*translate)(FwProbe *probe, const struct fw_ring_header *record,
                    const FwRecordOutput *output);

  /* For a probe whose records do not come through the rings. The first is called at the start of
   * each read, after its end in time was chosen. The second writes the records up to @time. It is
   * called before each record of the rings, which is @next if it is perf's, and at the end. */
  void (*begin_read)(FwProbe *probe);
  void (*read_until)(FwProbe *probe, guint64 time, const guint8 *next,
                     const FwRecordOutput *output);

  /* Corrects @event's counts of filtered and lost samples, as fw_source_account() left them. */
  void (*account)(const FwProbe *probe, const FwSource *source, gboolean has_stopped,
                  FwEvent *event);
  /* Sentences for the user, or NULL: what the probe does to the program, and what it has lost. */
  char *(*describe)(const FwProbe *probe);
  char *(*describe_losses)(const FwProbe *probe);
};

/* The one among @probes that has @ops, or NULL. */
static inline FwProbe *
fw_probe_find(GPtrArray *probes, const FwProbeOps *ops)
{
  for (guint i = 0; i < probes->len; i++) {
    FwProbe *probe = probes->pdata[i];

    if (probe->ops == ops)
      return probe;
  }
  return NULL;
}
