/* A file may hold several accounts of the same waits, and only one is used. Switch records are the
 * best, and tracepoints add stacks and wakeups to them. Next comes sched_switch alone, which must
 * be of the whole machine: a thread's own samples say when it leaves a CPU, but not when it is
 * back. The samples of --off-cpu come last, because most of them are sums. */
#include "import/perf/waits.h"

#include "import/perf/off-cpu.h"

/* A ring that is reported as full was emptied at most this many rounds before, by the time that the
 * report is decoded. */
#define ROUNDS_OF_DOUBT 3

typedef enum {
  SOURCE_UNDECIDED,
  SOURCE_NONE,
  SOURCE_SWITCHES,
  SOURCE_OFF_CPU,
  SOURCE_SOME_CPUS,   /* switches that cannot be used, because a thread may have run elsewhere */
  SOURCE_SOME_THREADS /* the same, because they have no arrivals */
} Source;

struct FwImportedWaits {
  FwObserver observer;
  FwSink sink;
  FwHeader *header;
  Source source;
  FwSwitches *switches;
  FwWaitStacks *off_cpu_stacks;
  FwEvent *event;                      /* NULL until the first wait */
  guint64 first_sample, latest;        /* times; 0 until there is one */
  guint64 round_ends[ROUNDS_OF_DOUBT]; /* the latest first */
  gboolean has_sums, has_clipped;
};

/* A session's times count from its first sample, and waits must not move that. FALSE if nothing of
 * the wait is left. */
static gboolean
clip_to_first_sample(FwImportedWaits *waits, FwValues *values)
{
  guint64 start = values->slot[FW_FIELD_TIME];
  guint64 end = start + values->slot[FW_FIELD_DURATION];

  if (!FW_HAS(values->present, FW_FIELD_TIME) || start >= waits->first_sample)
    return TRUE;
  if (MIN(end, waits->first_sample) - start >= FW_WAIT_ALWAYS_KEPT_NS)
    waits->has_clipped = TRUE;
  if (end <= waits->first_sample)
    return FALSE;
  fw_values_set(values, FW_FIELD_TIME, waits->first_sample);
  fw_values_set(values, FW_FIELD_DURATION, end - waits->first_sample);
  fw_values_set(values, FW_FIELD_PERIOD, end - waits->first_sample);
  fw_values_set(values, FW_FIELD_WAIT_CUT, values->slot[FW_FIELD_WAIT_CUT] | FW_WAIT_BEGAN_BEFORE);
  return TRUE;
}

/* An event of the recording that has the same name keeps it. */
static FwEvent *
add_event(const FwHeader *header)
{
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *streams = fw_decoder_streams(header->decoder);
  FwEvent *event = fw_writer_add_event(header->writer, FW_WAITS);
  const char *call_graph = fw_call_graph_names[FW_CALL_GRAPH_NONE];

  for (guint i = 0; i < streams->len; i++) {
    const FwStream *stream = streams->pdata[i];

    if (!stream->event)
      continue;
    g_hash_table_add(names, g_strdup(stream->event->name));
    if (fw_off_cpu_is_stream(stream))
      call_graph = fw_call_graph_names[FW_CALL_GRAPH_FP];
    else if (fw_switches_is_traced(stream, &header->switches.formats[FW_SCHED_SWITCH]) ||
             fw_switches_is_counted(stream))
      call_graph = stream->event->call_graph;
  }
  event->call_graph = g_strdup(call_graph);
  fw_event_make_name_unique(names, &event->name);
  event->unit = g_strdup("ns");
  event->period = 1;
  event->skid = FW_SKID_NONE;
  return event;
}

static void
store_wait(FwImportedWaits *waits, FwSample wait)
{
  FwSink *sink = fw_writer_sink(waits->header->writer);

  if (!clip_to_first_sample(waits, &wait.values))
    return;
  if (!waits->event)
    waits->event = add_event(waits->header);
  wait.event = waits->event;
  sink->add(sink, &wait);
}

static void
add_wait(FwSink *sink, const FwSample *wait)
{
  store_wait((FwImportedWaits *)((char *)sink - offsetof(FwImportedWaits, sink)), *wait);
}

/* Such an event, as from --per-thread, has one counter and one ring for each thread. */
static gboolean
follows_threads(const FwHeader *header, const FwStream *stream)
{
  return header->has_threads && !stream->attr.inherit;
}

static gboolean
misses_cpus(const FwHeader *header, const FwStream *stream)
{
  return !follows_threads(header, stream) && stream->n_ids > 0 && stream->n_ids < header->n_cpus;
}

static Source
choose_source(FwHeader *header)
{
  GPtrArray *streams = fw_decoder_streams(header->decoder);
  const FwStream *records = NULL, *tracepoint = NULL;
  Source source = SOURCE_NONE;
  gboolean has_off_cpu = FALSE;

  for (guint i = 0; i < streams->len; i++) {
    const FwStream *stream = streams->pdata[i];

    if (stream->attr.context_switch)
      records = stream;
    if (fw_switches_is_traced(stream, &header->switches.formats[FW_SCHED_SWITCH]))
      tracepoint = stream;
    if (fw_off_cpu_is_stream(stream))
      has_off_cpu = TRUE;
  }
  header->switches.has_records = records != NULL;
  header->switches.has_thread_rings = records && follows_threads(header, records);
  if (!records && tracepoint && (header->has_threads || tracepoint->attr.enable_on_exec))
    source = SOURCE_SOME_THREADS;
  else if (records || tracepoint)
    source =
        misses_cpus(header, records ? records : tracepoint) ? SOURCE_SOME_CPUS : SOURCE_SWITCHES;
  return has_off_cpu && source != SOURCE_SWITCHES ? SOURCE_OFF_CPU : source;
}

/* In a pipe, the events are described among the records, but before any that has a time. */
static void
observe_time(FwImportedWaits *waits, guint64 time)
{
  if (time == 0)
    return;
  if (waits->source == SOURCE_UNDECIDED) {
    waits->source = choose_source(waits->header);
    waits->header->switches.is_ignored = waits->source != SOURCE_SWITCHES;
    /* Switch records come from the event that tracks processes, which is enabled first. */
    if (waits->header->switches.has_records && time <= G_MAXINT64)
      fw_switches_start(waits->switches, time);
  }
  if (time < FW_OFF_CPU_SUM_TIME)
    waits->latest = MAX(waits->latest, time);
}

static void
observe_record(FwObserver *observer, const FwStream *stream, FwRecord record)
{
  observe_time((FwImportedWaits *)observer, fw_layout_time(&stream->attr, record));
}

static void
observe_sample(FwObserver *observer, const FwStream *stream, const FwRawSample *raw,
               const FwSample *sample)
{
  FwImportedWaits *waits = (FwImportedWaits *)observer;
  guint64 time = raw->values.slot[FW_FIELD_TIME];
  FwSample wait;

  observe_time(waits, time);
  if (waits->source == SOURCE_OFF_CPU && fw_off_cpu_is_stream(stream)) {
    if (!fw_off_cpu_read(waits->header->decoder, waits->off_cpu_stacks, stream, raw, &wait))
      return;
    if (!FW_HAS(wait.values.present, FW_FIELD_TIME))
      waits->has_sums = TRUE;
    store_wait(waits, wait);
  } else if (sample->event && waits->first_sample == 0 && time < FW_OFF_CPU_SUM_TIME) {
    waits->first_sample = time;
  }
}

FwImportedWaits *
fw_imported_waits_new(FwHeader *header)
{
  FwImportedWaits *waits = g_new(FwImportedWaits, 1);

  *waits = (FwImportedWaits){
      .observer = {.sample = observe_sample, .record = observe_record},
      .sink = {.add = add_wait},
      .header = header,
      .off_cpu_stacks = fw_wait_stacks_new(),
  };
  /* This observer comes first, so that the source is chosen before the switches see a record. */
  fw_decoder_add_observer(header->decoder, &waits->observer);
  waits->switches = fw_switches_new(header->decoder, &header->switches, &waits->sink, NULL);
  return waits;
}

void
fw_imported_waits_free(FwImportedWaits *waits)
{
  fw_switches_free(waits->switches);
  fw_wait_stacks_free(waits->off_cpu_stacks);
  g_free(waits);
}

void
fw_imported_waits_end_round(FwImportedWaits *waits, guint64 time)
{
  memmove(waits->round_ends + 1, waits->round_ends, (ROUNDS_OF_DOUBT - 1) * sizeof time);
  waits->round_ends[0] = time;
  fw_switches_bound_losses(waits->switches, waits->round_ends[ROUNDS_OF_DOUBT - 1]);
}

/* A ring that stays full until the end never reports its loss, but perf's own count has it. Newer
 * kernels add a timer's missed ticks to that, so a clock's is believed only beside a report. */
static gboolean
has_unreported_losses(const GPtrArray *streams)
{
  guint64 reported = 0, counted = 0, counted_by_clocks = 0;

  for (guint i = 0; i < streams->len; i++) {
    const FwStream *stream = streams->pdata[i];

    reported += stream->lost_records;
    counted += stream->lost_in_all;
    if (fw_perf_is_clock(stream->attr.type, stream->attr.config))
      counted_by_clocks += stream->lost_in_all;
  }
  return counted > (reported > 0 ? reported : counted_by_clocks);
}

/* The time until which the file has the records of all CPUs. */
static guint64
find_whole_until(const FwImportedWaits *waits, gboolean is_cut)
{
  if (is_cut)
    return waits->round_ends[0];
  if (has_unreported_losses(fw_decoder_streams(waits->header->decoder)))
    return fw_switches_heard_until(waits->switches);
  return G_MAXUINT64;
}

static void
add_note(GPtrArray *notes, const char *text)
{
  g_ptr_array_add(notes, g_strdup(text));
}

static void
describe_switches(const FwSwitches *switches, GPtrArray *notes)
{
  const FwAbsenceCounts *counts = fw_switches_counts(switches);
  char *losses = fw_switches_describe_losses(switches);

  if (counts->n_blocked > 0 && counts->n_with_stack == 0)
    add_note(notes, _("The waits have no stacks, so every blocked wait has the reason “other”. "
                      "Record with “-e sched:sched_switch -g --switch-events” for both."));
  else if (counts->n_blocked > 0 && counts->n_with_reason == 0)
    add_note(notes, _("No stack tells why a thread was blocked, so those waits have the reason "
                      "“other”. Record with -g, and import with the kernel’s names."));
  else if (counts->n_blocked > 0)
    add_note(notes, _("The reasons for waits are read from their stacks, and are “other” where a "
                      "stack does not tell. No wait names its lock."));
  if (counts->n_blocked > 0 && counts->n_with_wakeup == 0)
    add_note(notes, _("The waits have no wakers, and blocked time includes the wait for a CPU "
                      "after it. Record with “-a -e sched:sched_waking” too."));
  else if (counts->n_with_wakeup < counts->n_blocked)
    add_note(notes, _("Where no wakeup was recorded, a wait has no waker, and its blocked time "
                      "includes the wait for a CPU after it."));
  if (counts->n_unpaired > 0)
    g_ptr_array_add(notes,
                    g_strdup_printf(ngettext("%llu wait was left out, because the recording has "
                                             "only one of its ends.",
                                             "%llu waits were left out, because the recording has "
                                             "only one of their ends.",
                                             counts->n_unpaired),
                                    (unsigned long long)counts->n_unpaired));
  if (losses)
    g_ptr_array_add(notes, losses);
}

static void
describe(const FwImportedWaits *waits, GPtrArray *notes)
{
  if (waits->source == SOURCE_SWITCHES)
    describe_switches(waits->switches, notes);
  if (waits->source == SOURCE_UNDECIDED && choose_source(waits->header) == SOURCE_SWITCHES)
    add_note(notes, _("There are no waits, because the records have no times. Record with -T."));
  if (waits->source == SOURCE_SOME_CPUS)
    add_note(notes, _("There are no waits, because only some CPUs were recorded, and a thread may "
                      "have run on the others. Record without -C."));
  if (waits->source == SOURCE_SOME_THREADS)
    add_note(notes, _("There are no waits, because sched:sched_switch of chosen threads does not "
                      "say when they run again. Record with --switch-events or -a."));
  if (waits->source == SOURCE_OFF_CPU && waits->event)
    add_note(notes, _("The waits are from --off-cpu. They have no wakers or locks, they include "
                      "the wait for a CPU after each, and preemptions and unfinished waits are "
                      "missing. A reason is “other” unless the C library’s function tells it."));
  if (waits->has_sums)
    add_note(notes, _("perf added up waits with the same stack. Such a sum has no time and no "
                      "duration, so it is missing from views over time."));
  if (waits->has_clipped)
    add_note(notes, _("The session starts at its first sample. Waiting before that is left out."));
}

/* Losses are counted with the recording's own events, unless it has none. */
static guint64
count_own_losses(const GPtrArray *streams)
{
  guint64 lost = 0;

  for (guint i = 0; i < streams->len; i++) {
    const FwStream *stream = streams->pdata[i];

    if (stream->event)
      return 0;
    lost += MAX(stream->lost_records, stream->lost_in_all);
  }
  return lost;
}

void
fw_imported_waits_finish(FwImportedWaits *waits, gboolean is_cut, FwImportResult *result)
{
  fw_switches_add_loss(waits->switches, find_whole_until(waits, is_cut), waits->latest);
  fw_switches_finish(waits->switches, waits->latest);
  describe(waits, result->notes);
  if (!waits->event)
    return;
  waits->event->counts.lost = count_own_losses(fw_decoder_streams(waits->header->decoder));
  result->counts.kept += waits->event->counts.kept;
  result->counts.lost += waits->event->counts.lost;
}
