/* Reads the records, and leaves the pairing to threads.c and the losses to absences.c.
 *
 * A tracepoint's data names threads by the kernel's own numbers. Everything else uses those of the
 * namespace in which perf ran. Each sched_switch has both for the thread that leaves, so the
 * translation is learnt from those. */
#include "records/switches/switches.h"

#include "base/text.h"
#include "records/switches/threads.h"
#include "records/tracking.h"

/* Bits of sched_switch's `prev_state`. The bits outside the first mask only mark a preemption. */
#define STATES_NOT_RUNNABLE 0x2ff
#define STATES_DEAD 0x30

/* The bits of `common_flags` for a hard, a soft and a non-maskable interrupt. */
#define FLAGS_IN_INTERRUPT (0x08 | 0x10 | 0x40)

#define IDLE_TID 0
#define NO_TID G_MAXUINT32
#define MAX_CPUS 8192

/* The report of a loss gets its time a moment after the record that it stands before. */
#define REPORT_DELAY_NS 20000

/* The times of a CPU's last two records, or 0. */
typedef struct {
  guint64 last, before_last;
} Heard;

struct FwSwitches {
  FwObserver observer;
  FwMachine *machine;
  const FwSwitchSources *sources;
  FwWaitStacks *stacks;
  FwAbsences *absences;
  FwThreads *threads;
  guint64 start, latest; /* 0 until the first record */
  GArray *heard;         /* for each CPU */
  guint64 loss_bound;
  GHashTable *local_tids; /* by the kernel's number; empty if the two are the same */
};

void
fw_switches_start(FwSwitches *switches, guint64 time)
{
  switches->start = time;
  fw_threads_set_start(switches->threads, time);
}

void
fw_switches_start_with(FwSwitches *switches, guint64 time, const GPtrArray *blocked)
{
  switches->start = time;
  for (guint i = 0; i < blocked->len; i++)
    fw_threads_presume_blocked(switches->threads, blocked->pdata[i], time);
}

void
fw_switches_add_loss(FwSwitches *switches, guint64 from, guint64 to)
{
  from = MAX(from, switches->start);
  if (switches->start > 0 && from <= to)
    fw_absences_add_loss(switches->absences, from, to);
}

/* Notes that a CPU's ring had room for a record. */
static void
note_room(FwSwitches *switches, const FwValues *values)
{
  guint64 cpu = values->slot[FW_FIELD_CPU];
  Heard *heard;

  if (switches->sources->has_thread_rings || !FW_HAS(values->present, FW_FIELD_CPU) ||
      cpu >= MAX_CPUS || values->slot[FW_FIELD_TIME] > G_MAXINT64)
    return;
  if (cpu >= switches->heard->len)
    g_array_set_size(switches->heard, cpu + 1);
  heard = &g_array_index(switches->heard, Heard, cpu);
  *heard = (Heard){.last = values->slot[FW_FIELD_TIME], .before_last = heard->last};
}

/* For each record of the scheduler. FALSE if it is of no use. */
static gboolean
hear(FwSwitches *switches, const FwValues *values)
{
  guint64 time = values->slot[FW_FIELD_TIME];

  if (time == 0 || time > G_MAXINT64)
    return FALSE;
  if (switches->start == 0)
    fw_switches_start(switches, time);
  switches->latest = MAX(switches->latest, time);
  return TRUE;
}

/* The idle task has the number 0, and so has every thread outside perf's namespace. One that is
 * gone by its last switch has no number. */
static gboolean
is_thread(const FwTask *task)
{
  return task->pid > IDLE_TID && task->tid > IDLE_TID;
}

static guint64
read_field(const FwRawSample *raw, FwTraceField field)
{
  FwCursor data = raw->data;

  if (field.size == 0 || field.size > sizeof(guint64) || !fw_cursor_take(&data, field.offset, 1))
    return 0;
  return fw_cursor_number(&data, field.size);
}

/* The thread that a tracepoint's @field names, or IDLE_TID if that cannot be told. */
static guint32
read_tid(const FwSwitches *switches, const FwRawSample *raw, FwTraceField field)
{
  guint32 tid = read_field(raw, field);

  if (g_hash_table_size(switches->local_tids) == 0)
    return tid;
  return GPOINTER_TO_UINT(g_hash_table_lookup(switches->local_tids, GUINT_TO_POINTER(tid)));
}

static void
learn_tid(FwSwitches *switches, guint32 kernel_tid, const FwTask *task)
{
  if (task->tid >= IDLE_TID && task->tid != kernel_tid)
    g_hash_table_insert(switches->local_tids, GUINT_TO_POINTER(kernel_tid),
                        GUINT_TO_POINTER(task->tid));
}

static void
read_sched_switch(FwSwitches *switches, const FwRawSample *raw, const FwSample *sample)
{
  const FwSchedFormat *format = &switches->sources->formats[FW_SCHED_SWITCH];
  guint64 state = read_field(raw, format->prev_state);
  FwDeparture departure = {
      .witness = FW_BY_TRACEPOINT,
      .task = sample->task,
      .values = &raw->values,
      .stack = fw_wait_stacks_intern(switches->stacks, sample),
      .is_preempted = (state & STATES_NOT_RUNNABLE) == 0,
      .is_last = (state & STATES_DEAD) != 0 && !switches->sources->has_records,
  };
  FwTask *next;

  learn_tid(switches, read_field(raw, format->prev_pid), sample->task);
  if (is_thread(sample->task))
    fw_threads_leave(switches->threads, &departure);
  if (switches->sources->has_records)
    return;
  next = fw_machine_find_task(switches->machine, read_tid(switches, raw, format->next_pid));
  if (next && is_thread(next))
    fw_threads_arrive(switches->threads, next, raw->values.slot[FW_FIELD_TIME]);
}

static void
read_wakeup(FwSwitches *switches, const FwSchedFormat *format, const FwRawSample *raw,
            const FwSample *sample)
{
  guint32 tid = read_tid(switches, raw, format->pid);
  guint64 time = raw->values.slot[FW_FIELD_TIME];
  /* An interrupt runs on top of whichever thread happens to have the CPU. */
  gboolean is_by_thread =
      is_thread(sample->task) && !(read_field(raw, format->common_flags) & FLAGS_IN_INTERRUPT);

  if (tid == IDLE_TID)
    return;
  if (is_by_thread && sample->task->tid != tid)
    fw_threads_wake(switches->threads, tid, time, sample->task->tid,
                    fw_wait_stacks_intern(switches->stacks, sample));
  else
    fw_threads_wake(switches->threads, tid, time, 0, NULL);
}

/* The counter's sample gives only a stack. A switch record must follow it. */
static void
read_counter(FwSwitches *switches, const FwRawSample *raw, const FwSample *sample)
{
  FwDeparture departure = {
      .witness = FW_BY_COUNTER,
      .task = sample->task,
      .values = &raw->values,
      .stack = fw_wait_stacks_intern(switches->stacks, sample),
  };

  if (is_thread(sample->task))
    fw_threads_leave(switches->threads, &departure);
}

gboolean
fw_switches_is_traced(const FwStream *stream, const FwSchedFormat *format)
{
  const guint64 needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;
  const struct perf_event_attr *attr = &stream->attr;

  return format->is_known && attr->type == PERF_TYPE_TRACEPOINT && attr->config == format->id &&
         !attr->freq && attr->sample_period == 1 && (attr->sample_type & needed) == needed;
}

gboolean
fw_switches_is_counted(const FwStream *stream)
{
  return stream->attr.type == PERF_TYPE_SOFTWARE &&
         stream->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

static void
observe_sample(FwObserver *observer, const FwStream *stream, const FwRawSample *raw,
               const FwSample *sample)
{
  FwSwitches *switches = (FwSwitches *)observer;
  const FwSchedFormat *formats = switches->sources->formats;

  if (switches->sources->is_ignored)
    return;
  note_room(switches, &raw->values);
  if (fw_switches_is_counted(stream) && switches->sources->has_records &&
      hear(switches, &raw->values))
    read_counter(switches, raw, sample);
  for (FwSchedKind kind = 0; raw->data.at && kind < FW_N_SCHED; kind++) {
    if (!fw_switches_is_traced(stream, &formats[kind]) || !hear(switches, &raw->values))
      continue;
    if (kind == FW_SCHED_SWITCH)
      read_sched_switch(switches, raw, sample);
    else
      read_wakeup(switches, &formats[kind], raw, sample);
  }
}

/* The trailer names the thread that leaves or arrives. The CPU-wide form also names the other
 * thread, which has a record of its own. */
static void
read_switch_record(FwSwitches *switches, const FwStream *stream, FwRecord record)
{
  guint16 misc = fw_record_header(record).misc;
  FwValues values = fw_layout_trailer(&stream->attr, record);
  FwDeparture departure = {
      .witness = FW_BY_RECORD,
      .values = &values,
      .is_preempted = (misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0,
  };

  note_room(switches, &values);
  if (!hear(switches, &values) || values.slot[FW_FIELD_PID] == NO_TID)
    return;
  departure.task = fw_machine_task(switches->machine, &values, stream->with_ids);
  if (!is_thread(departure.task))
    return;
  if (misc & PERF_RECORD_MISC_SWITCH_OUT)
    fw_threads_leave(switches->threads, &departure);
  else
    fw_threads_arrive(switches->threads, departure.task, values.slot[FW_FIELD_TIME]);
}

/* The report stands just before the first record that its ring had room for again. In time order it
 * may come after that record, so only the one before is sure to be from before the loss. */
static void
read_loss(FwSwitches *switches, const FwStream *stream, FwRecord record)
{
  FwValues values = fw_layout_trailer(&stream->attr, record);
  guint64 time = values.slot[FW_FIELD_TIME];
  guint64 cpu = values.slot[FW_FIELD_CPU];
  guint64 from = MAX(switches->loss_bound, switches->start);
  guint64 to = time > REPORT_DELAY_NS ? time - REPORT_DELAY_NS : switches->latest;

  if (FW_HAS(values.present, FW_FIELD_CPU) && cpu < switches->heard->len)
    from = MAX(g_array_index(switches->heard, Heard, cpu).before_last, switches->start);
  fw_switches_add_loss(switches, from, MAX(from, to));
}

static void
read_task(FwSwitches *switches, FwRecord record)
{
  FwTaskChange change = fw_tracking_read_task(record);

  if (fw_record_header(record).type == PERF_RECORD_EXIT)
    fw_threads_exit(switches->threads, change.tid);
  else if (!change.is_made_up && switches->start > 0 && change.time >= switches->start)
    fw_threads_fork(switches->threads, change.tid, change.time);
}

static void
observe_record(FwObserver *observer, const FwStream *stream, FwRecord record)
{
  FwSwitches *switches = (FwSwitches *)observer;
  struct perf_event_header header = fw_record_header(record);
  FwCursor body = fw_record_body(record);

  if (switches->sources->is_ignored)
    return;
  switch (header.type) {
  case PERF_RECORD_SWITCH:
  case PERF_RECORD_SWITCH_CPU_WIDE:
    read_switch_record(switches, stream, record);
    break;
  case PERF_RECORD_LOST:
    read_loss(switches, stream, record);
    break;
  case PERF_RECORD_FORK:
  case PERF_RECORD_EXIT:
    read_task(switches, record);
    break;
  case PERF_RECORD_COMM:
    if (header.misc & PERF_RECORD_MISC_COMM_EXEC)
      fw_threads_exec(switches->threads, fw_cursor_u32(&body));
    break;
  default:
    break;
  }
}

FwSwitches *
fw_switches_new(FwDecoder *decoder, const FwSwitchSources *sources, FwSink *sink, FwEvent *event)
{
  FwSwitches *switches = g_new(FwSwitches, 1);
  FwAbsences *absences = fw_absences_new(sink, event);

  *switches = (FwSwitches){
      .observer = {.sample = observe_sample, .record = observe_record},
      .machine = fw_decoder_machine(decoder),
      .sources = sources,
      .stacks = fw_wait_stacks_new(),
      .absences = absences,
      .threads = fw_threads_new(absences),
      .heard = g_array_new(FALSE, TRUE, sizeof(Heard)),
      .local_tids = g_hash_table_new(NULL, NULL),
  };
  fw_decoder_add_observer(decoder, &switches->observer);
  return switches;
}

void
fw_switches_free(FwSwitches *switches)
{
  fw_threads_free(switches->threads);
  fw_absences_free(switches->absences);
  fw_wait_stacks_free(switches->stacks);
  g_array_unref(switches->heard);
  g_hash_table_unref(switches->local_tids);
  g_free(switches);
}

void
fw_switches_bound_losses(FwSwitches *switches, guint64 time)
{
  switches->loss_bound = time;
}

void
fw_switches_release(FwSwitches *switches, guint64 time)
{
  fw_absences_release(switches->absences, time);
}

guint64
fw_switches_heard_until(const FwSwitches *switches)
{
  guint64 earliest = G_MAXUINT64;

  for (guint cpu = 0; cpu < switches->heard->len; cpu++) {
    guint64 time = g_array_index(switches->heard, Heard, cpu).last;

    if (time > 0)
      earliest = MIN(earliest, time);
  }
  return earliest == G_MAXUINT64 ? switches->loss_bound : earliest;
}

void
fw_switches_finish(FwSwitches *switches, guint64 end)
{
  fw_threads_finish(switches->threads, MAX(end, switches->latest));
  fw_absences_release(switches->absences, G_MAXUINT64);
}

const FwAbsenceCounts *
fw_switches_counts(const FwSwitches *switches)
{
  return fw_absences_counts(switches->absences);
}

char *
fw_switches_describe_losses(const FwSwitches *switches)
{
  guint64 uncovered_ns = fw_switches_counts(switches)->uncovered_ns;
  g_autofree char *uncovered = fw_format_duration((double)uncovered_ns);

  if (uncovered_ns == 0)
    return NULL;
  return g_strdup_printf(_("Records of the scheduler are missing, so %s of the recording have no "
                           "waits. Waits that reach into that time are cut short, and marked."),
                         uncovered);
}
