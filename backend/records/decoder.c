#include "records/decoder.h"

#include "records/access.h"
#include "records/allocations.h"
#include "records/data-names.h"
#include "records/parallel-unwind.h"
#include "records/tracking.h"
#include "records/wakers.h"

/* perf marks a count of samples that its BPF filter dropped, which are not losses. */
#define MISC_LOST_SAMPLES_BPF (1 << 15)

#define NOT_UNWOUND G_MAXUINT

typedef struct {
  FwStream *stream;
  guint64 last_value; /* when it was last read in a sample */
} Counter;

struct FwDecoder {
  FwSink *sink;
  FwMachine *machine;
  FwStacks *stacks;
  FwTracking tracking;
  FwDataNames *data_names; /* NULL until a stream has addresses */
  const FwStream *waits;   /* the stream of the typed waits, or NULL */
  FwOrigins *origins;
  FwAllocations *allocations;
  FwWakers *wakers;
  GPtrArray *streams;
  GSList *observers;
  GArray *counters;
  FwIntMap ids;                 /* to 1 + the index in @counters */
  FwParallelUnwinder *unwinder; /* NULL until there is a backlog */
  guint unwound_index;          /* the current record's in that backlog, or NOT_UNWOUND */
};

FwDecoder *
fw_decoder_new(FwFileSource *file_source, FwSink *sink)
{
  FwDecoder *decoder = g_new0(FwDecoder, 1);

  decoder->sink = sink;
  decoder->machine = fw_machine_new();
  decoder->stacks = fw_stacks_new(file_source);
  decoder->tracking = (FwTracking){.machine = decoder->machine, .kernel = decoder->stacks->kernel};
  decoder->streams = g_ptr_array_new_with_free_func(g_free);
  decoder->counters = g_array_new(FALSE, FALSE, sizeof(Counter));
  decoder->origins = fw_origins_new(decoder->stacks->binaries);
  decoder->allocations =
      fw_allocations_new(decoder->machine, decoder->stacks, decoder->origins, sink);
  decoder->wakers = fw_wakers_new();
  decoder->unwound_index = NOT_UNWOUND;
  return decoder;
}

void
fw_decoder_free(FwDecoder *decoder)
{
  g_clear_pointer(&decoder->data_names, fw_data_names_free);
  g_clear_pointer(&decoder->unwinder, fw_parallel_unwinder_free);
  fw_allocations_free(decoder->allocations);
  fw_origins_free(decoder->origins);
  fw_wakers_free(decoder->wakers);
  fw_machine_free(decoder->machine);
  fw_stacks_free(decoder->stacks);
  g_ptr_array_unref(decoder->streams);
  g_slist_free(decoder->observers);
  g_array_unref(decoder->counters);
  fw_int_map_clear(&decoder->ids);
  g_free(decoder);
}

FwMachine *
fw_decoder_machine(FwDecoder *decoder)
{
  return decoder->machine;
}

FwStacks *
fw_decoder_stacks(FwDecoder *decoder)
{
  return decoder->stacks;
}

GPtrArray *
fw_decoder_streams(FwDecoder *decoder)
{
  return decoder->streams;
}

void
fw_decoder_add_observer(FwDecoder *decoder, FwObserver *observer)
{
  decoder->observers = g_slist_append(decoder->observers, observer);
}

static FwCallGraph
call_graph_of(const struct perf_event_attr *attr)
{
  if (attr->sample_type & PERF_SAMPLE_STACK_USER)
    return FW_CALL_GRAPH_DWARF;
  if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
    return FW_CALL_GRAPH_FP;
  return FW_CALL_GRAPH_NONE;
}

static const char *
address_source_of(const struct perf_event_attr *attr)
{
  switch (attr->type) {
  case PERF_TYPE_SOFTWARE:
    return "fault";
  case PERF_TYPE_BREAKPOINT:
    return "watchpoint";
  default:
    return "hardware";
  }
}

static FwSkid
skid_of(const struct perf_event_attr *attr)
{
  /* Level 1 only makes the skid constant. */
  const guint least_exact_level = 2;

  if (fw_perf_is_clock(attr->type, attr->config))
    return FW_SKID_TIMER;
  if (attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
      attr->type == PERF_TYPE_BREAKPOINT)
    return FW_SKID_NONE;
  if (attr->precise_ip >= least_exact_level)
    return FW_SKID_NONE;
  /* A PMU with a number of its own, such as AMD's IBS, may be exact without being asked. */
  if (attr->type >= PERF_TYPE_MAX && attr->precise_ip == 0)
    return FW_SKID_UNKNOWN;
  return FW_SKID_COUNTER;
}

/* Apart from the rate and the skid, it keeps what the caller has set already. */
static void
describe_event(FwEvent *event, const struct perf_event_attr *attr)
{
  gboolean is_watchpoint = attr->type == PERF_TYPE_BREAKPOINT && attr->bp_type >= FW_ACCESS_READ &&
                           attr->bp_type <= FW_ACCESS_EXECUTE;

  event->frequency = attr->freq ? attr->sample_freq : 0;
  event->period = attr->freq ? 0 : attr->sample_period;
  event->skid = skid_of(attr);
  if (!event->watch.access && is_watchpoint)
    event->watch =
        (FwWatch){.access = attr->bp_type, .address = attr->bp_addr, .length = attr->bp_len};
  if (!event->call_graph)
    event->call_graph = g_strdup(fw_call_graph_names[call_graph_of(attr)]);
  if (!event->unit && fw_perf_is_clock(attr->type, attr->config))
    event->unit = g_strdup("ns");
  if (!event->addr_source && (attr->sample_type & PERF_SAMPLE_ADDR))
    event->addr_source = g_strdup(address_source_of(attr));
}

static void
name_data(FwDecoder *decoder)
{
  if (decoder->data_names)
    return;
  decoder->data_names = fw_data_names_new(decoder->machine, decoder->stacks, decoder->origins);
  fw_machine_follow_data(decoder->machine);
}

FwStream *
fw_decoder_add_stream(FwDecoder *decoder, const struct perf_event_attr *attr, FwEvent *event)
{
  FwStream *stream = g_new0(FwStream, 1);

  stream->attr = *attr;
  stream->event = event;
  g_ptr_array_add(decoder->streams, stream);
  if (!event)
    return stream;
  describe_event(event, attr);
  if (event->addr_source)
    name_data(decoder);
  return stream;
}

void
fw_decoder_expect_waits(FwDecoder *decoder, const FwStream *stream)
{
  decoder->waits = stream;
  name_data(decoder);
}

void
fw_decoder_expect_heap(FwDecoder *decoder, const FwStream *stream)
{
  fw_allocations_set_event(decoder->allocations, stream->event, stream->with_ids);
  /* A block has its whole stack, whatever the other events have. */
  g_free(stream->event->call_graph);
  stream->event->call_graph = g_strdup(fw_call_graph_names[FW_CALL_GRAPH_DWARF]);
}

void
fw_decoder_keep_freed_blocks(FwDecoder *decoder)
{
  fw_allocations_keep_freed(decoder->allocations);
}

void
fw_decoder_add_id(FwDecoder *decoder, FwStream *stream, guint64 id)
{
  guint32 next_number = decoder->counters->len + 1;
  Counter counter = {.stream = stream};

  stream->n_ids++;
  /* An id that is known already keeps its first stream. */
  if (fw_int_map_intern(&decoder->ids, id, next_number) == next_number)
    g_array_append_val(decoder->counters, counter);
}

gboolean
fw_decoder_has_ids(const FwDecoder *decoder)
{
  return decoder->counters->len > 0;
}

static Counter *
find_counter(const FwDecoder *decoder, guint64 id)
{
  guint32 number = fw_int_map_get(&decoder->ids, id);

  return number ? &g_array_index(decoder->counters, Counter, number - 1) : NULL;
}

FwStream *
fw_decoder_stream_for_id(const FwDecoder *decoder, guint64 id)
{
  Counter *counter = find_counter(decoder, id);

  return counter ? counter->stream : NULL;
}

FwStream *
fw_decoder_stream(const FwDecoder *decoder, FwRecord record)
{
  FwStream *first, *stream;
  guint64 id;

  if (decoder->streams->len == 0)
    return NULL;
  first = decoder->streams->pdata[0];
  if (decoder->streams->len == 1)
    return first;
  /* Where there are several streams, they all keep the id in the same place. */
  id = fw_layout_id(&first->attr, record);
  stream = fw_decoder_stream_for_id(decoder, id);
  if (stream)
    return stream;
  if (id != 0 && fw_record_header(record).type == PERF_RECORD_SAMPLE)
    return NULL;
  return first;
}

static void
deliver(FwDecoder *decoder, const FwStream *stream, const FwRawSample *raw, FwSample *sample)
{
  FwSink *sink = decoder->sink;

  if (!sample->event)
    return;
  if (sink->wants && !sink->wants(sink, sample))
    return;
  if (!sample->frames)
    fw_stacks_resolve(decoder->stacks, &stream->attr, raw, sample);
  if (decoder->data_names && (sample->values.present & FW_BIT(ADDR))) {
    if (fw_own_work_has_sample(&decoder->stacks->own_work, sample))
      sample->data = &decoder->stacks->own_work.data;
    else
      fw_data_names_describe(decoder->data_names, sample);
  }
  sink->add(sink, sample);
}

/* A sample that read its group becomes one sample for each member, which stands for what that
 * member has counted since the reading before. */
static void
deliver_counters(FwDecoder *decoder, const FwStream *stream, const FwRawSample *raw,
                 FwSample *sample)
{
  FwCursor readings = fw_layout_readings(&stream->attr, raw);

  while (fw_cursor_left(&readings) > 0) {
    FwReading reading = fw_layout_next_reading(&stream->attr, &readings);
    Counter *counter = find_counter(decoder, reading.id);
    guint64 period = reading.value;

    if (!counter || reading.value == counter->last_value)
      continue;
    /* A lower value is from a thread that inherited the counter, and started again from 0. */
    if (reading.value > counter->last_value)
      period -= counter->last_value;
    counter->last_value = reading.value;
    fw_values_set(&sample->values, FW_FIELD_PERIOD, period);
    fw_values_set(&sample->values, FW_FIELD_ID, reading.id);
    sample->event = counter->stream->event;
    deliver(decoder, stream, raw, sample);
  }
}

/* Makes @raw's stack start at the stack pointer. Returns how many bytes it stepped over. */
static gsize
skip_red_zone(const FwStream *stream, FwRawSample *raw)
{
  if (stream->red_zone == 0 || fw_cursor_left(&raw->stack) < stream->red_zone)
    return 0;
  raw->stack.at += stream->red_zone;
  return stream->red_zone;
}

/* Replaces @raw's registers by those before its stack, which are of the same moment as that. */
static void
take_own_registers(const FwStream *stream, FwRawSample *raw)
{
  gsize bytes = fw_cursor_left(&raw->regs);

  if (!stream->has_own_registers || bytes == 0 || fw_cursor_left(&raw->stack) < bytes)
    return;
  fw_layout_register(&stream->attr, raw, fw_isa_host()->perf_ip, &raw->replaced_ip);
  raw->regs = (FwCursor){.at = raw->stack.at, .end = raw->stack.at + bytes};
  raw->regs_may_be_mixed = FALSE;
  raw->stack.at += bytes;
}

static gboolean
is_admitted(FwDecoder *decoder, const FwStream *stream, FwRawSample *raw)
{
  for (GSList *link = decoder->observers; link; link = link->next) {
    FwObserver *observer = link->data;

    if (observer->admits && !observer->admits(observer, stream, raw))
      return FALSE;
  }
  return TRUE;
}

void
fw_decoder_feed_parsed(FwDecoder *decoder, const FwStream *stream, FwRawSample *raw)
{
  FwSample sample;
  gsize red_zone;
  FwTask *task;

  if (!is_admitted(decoder, stream, raw))
    return;
  take_own_registers(stream, raw);
  red_zone = skip_red_zone(stream, raw);
  task = fw_machine_task(decoder->machine, &raw->values, stream->with_ids);
  fw_stacks_enter(decoder->stacks, decoder->machine, task->pid);
  if (stream->hits && !fw_hits_complete(stream->hits, decoder->stacks, &stream->attr, raw))
    return;
  if (stream->is_decoded)
    fw_access_decode(decoder->stacks, &stream->attr, raw, red_zone);
  if (decoder->data_names)
    fw_data_names_observe(decoder->data_names, &stream->attr, raw);

  sample = (FwSample){.event = stream->event, .task = task, .values = raw->values};
  if (decoder->unwound_index != NOT_UNWOUND)
    fw_parallel_unwinder_deliver(decoder->unwinder, decoder->unwound_index, &sample);
  if (sample.frames && raw->access_ip)
    fw_stacks_blame_access(decoder->stacks, raw, &sample);
  if (raw->counters.at && (stream->attr.read_format & PERF_FORMAT_ID))
    deliver_counters(decoder, stream, raw, &sample);
  else
    deliver(decoder, stream, raw, &sample);
  for (GSList *link = decoder->observers; link; link = link->next) {
    FwObserver *observer = link->data;

    if (observer->sample)
      observer->sample(observer, stream, raw, &sample);
  }
}

static gboolean
feed_sample(FwDecoder *decoder, FwRecord record)
{
  const FwStream *stream = fw_decoder_stream(decoder, record);
  FwRawSample raw;

  if (!stream || !fw_layout_parse_sample(&stream->attr, record, &raw))
    return FALSE;
  fw_decoder_feed_parsed(decoder, stream, &raw);
  return TRUE;
}

/* 0 if the record does not say. */
static guint64
time_of(const FwDecoder *decoder, FwRecord record)
{
  const FwStream *stream = fw_decoder_stream(decoder, record);

  return stream ? fw_layout_time(&stream->attr, record) : 0;
}

static void
feed_throttle(FwDecoder *decoder, FwRecord record)
{
  const FwStream *stream = fw_decoder_stream(decoder, record);

  if (stream && stream->event)
    stream->event->throttled++;
}

static void
feed_lost_records(FwDecoder *decoder, FwRecord record)
{
  FwCursor body = fw_record_body(record);
  guint64 id = fw_cursor_u64(&body);
  guint64 count = fw_cursor_u64(&body);
  FwStream *stream = fw_decoder_stream_for_id(decoder, id);

  if (!stream)
    stream = fw_decoder_stream(decoder, record);
  if (stream)
    stream->lost_records += count;
}

/* The kernel's own records have a time. Those without one are the totals that perf adds. */
static void
feed_lost_samples(FwDecoder *decoder, FwRecord record)
{
  FwStream *stream = fw_decoder_stream(decoder, record);
  FwCursor body = fw_record_body(record);
  guint64 count = fw_cursor_u64(&body);

  if (!stream)
    return;
  if (fw_layout_time(&stream->attr, record) != 0)
    stream->lost_samples += count;
  else if (!(fw_record_header(record).misc & MISC_LOST_SAMPLES_BPF))
    stream->lost_in_all += count;
}

static void
feed_identity(FwDecoder *decoder, gconstpointer record)
{
  const FwTypedIdentity *identity = record;
  guint32 pid = identity->header.pid;

  fw_machine_set_ids(decoder->machine, pid, identity->header.tid, identity->uid, identity->gid);
  fw_process_space(fw_machine_process(decoder->machine, pid))->heap_start = identity->heap_start;
}

static void
feed_hit(FwDecoder *decoder, gconstpointer record)
{
  const FwTypedHit *hit = record;
  const FwStream *stream = fw_decoder_stream_for_id(decoder, hit->counter_id);

  if (stream && stream->hits)
    fw_hits_observe(stream->hits, hit);
}

static void
feed_allocation(FwDecoder *decoder, gconstpointer record)
{
  fw_allocations_add_unwound(decoder->allocations, record);
}

static void
feed_callers(FwDecoder *decoder, gconstpointer record)
{
  fw_allocations_add_callers(decoder->allocations, record);
}

static void
feed_block(FwDecoder *decoder, gconstpointer record)
{
  fw_allocations_add_block(decoder->allocations, record);
}

static void
feed_release(FwDecoder *decoder, gconstpointer record)
{
  fw_allocations_release(decoder->allocations, record);
}

static void
feed_waker(FwDecoder *decoder, gconstpointer record)
{
  const FwTypedWaker *waker = record;

  if (!decoder->waits)
    return;
  fw_stacks_enter(decoder->stacks, decoder->machine, waker->header.pid);
  fw_wakers_add(decoder->wakers, decoder->stacks, &decoder->waits->attr, waker);
}

static void
feed_wait(FwDecoder *decoder, gconstpointer record)
{
  const FwTypedWait *wait = record;
  const FwStream *stream = decoder->waits;
  FwRawSample raw = fw_position_parse(&wait->header, &wait->position, &wait->values);
  g_autoptr(GPtrArray) waker = fw_wakers_take(decoder->wakers, wait->header.tid);
  FwSample sample;
  FwTask *task;

  if (!stream)
    return;
  task = fw_machine_task(decoder->machine, &raw.values, stream->with_ids);
  fw_stacks_enter(decoder->stacks, decoder->machine, task->pid);
  fw_data_names_observe(decoder->data_names, &stream->attr, &raw);
  sample = (FwSample){.event = stream->event, .task = task, .values = raw.values};
  /* A waker without a wait that names it is left from one that was lost. */
  if (waker && FW_HAS(raw.values.present, FW_FIELD_WAKER_TID)) {
    sample.waker_frames = (FwFrame **)waker->pdata;
    sample.n_waker_frames = waker->len;
  }
  deliver(decoder, stream, &raw, &sample);
}

static void
feed_arguments(FwDecoder *decoder, gconstpointer record)
{
  const FwTypedArguments *arguments = record;
  gsize room = arguments->header.perf.size - sizeof *arguments;

  fw_executions_set_arguments(fw_machine_executions(decoder->machine), arguments->header.pid,
                              arguments->bytes, MIN(arguments->length, room), arguments->is_cut);
}

/* A row for each kind of typed record, in the order of their numbers. Later kinds are only for
 * observers. */
static const struct {
  FwTypedKind kind;
  gsize least_size;
  void (*feed)(FwDecoder *decoder, gconstpointer record);
} typed_records[] = {
    {.kind = FW_TYPED_IDENTITY, .least_size = sizeof(FwTypedIdentity), .feed = feed_identity},
    {.kind = FW_TYPED_HIT, .least_size = sizeof(FwTypedHit), .feed = feed_hit},
    {.kind = FW_TYPED_ALLOCATION, .least_size = sizeof(FwTypedAllocation), .feed = feed_allocation},
    {.kind = FW_TYPED_RELEASE, .least_size = sizeof(FwTypedRelease), .feed = feed_release},
    {.kind = FW_TYPED_WAIT, .least_size = sizeof(FwTypedWait), .feed = feed_wait},
    {.kind = FW_TYPED_WAKER, .least_size = sizeof(FwTypedWaker), .feed = feed_waker},
    {.kind = FW_TYPED_ARGUMENTS, .least_size = sizeof(FwTypedArguments), .feed = feed_arguments},
    {.kind = FW_TYPED_CALLERS, .least_size = sizeof(FwTypedCallers), .feed = feed_callers},
    {.kind = FW_TYPED_BLOCK, .least_size = sizeof(FwTypedBlock), .feed = feed_block},
};

static void
feed_typed(FwDecoder *decoder, FwRecord record)
{
  struct perf_event_header header = fw_record_header(record);
  guint row = header.type - FW_TYPED_FIRST;

  if (row >= G_N_ELEMENTS(typed_records))
    return;
  g_assert(typed_records[row].kind == header.type);
  if (header.size >= typed_records[row].least_size)
    typed_records[row].feed(decoder, record);
}

static void
show_to_observers(FwDecoder *decoder, FwRecord record)
{
  gboolean is_typed = fw_record_header(record).type >= FW_TYPED_FIRST;
  const FwStream *stream = NULL;

  if (decoder->observers && !is_typed)
    stream = fw_decoder_stream(decoder, record);
  for (GSList *link = decoder->observers; link; link = link->next) {
    FwObserver *observer = link->data;

    if (is_typed && observer->typed_record)
      observer->typed_record(observer, (const FwTypedHeader *)record);
    else if (stream && observer->record)
      observer->record(observer, stream, record);
  }
}

gboolean
fw_decoder_feed(FwDecoder *decoder, FwRecord record)
{
  switch (fw_record_header(record).type) {
  case PERF_RECORD_SAMPLE:
    return feed_sample(decoder, record);
  case PERF_RECORD_MMAP:
  case PERF_RECORD_MMAP2:
    fw_tracking_map(&decoder->tracking, record, time_of(decoder, record));
    break;
  case PERF_RECORD_COMM:
    fw_tracking_comm(&decoder->tracking, record, time_of(decoder, record));
    break;
  case PERF_RECORD_FORK:
  case PERF_RECORD_EXIT:
    fw_tracking_task(&decoder->tracking, record);
    break;
  case PERF_RECORD_CGROUP:
    fw_tracking_cgroup(&decoder->tracking, record);
    break;
  case PERF_RECORD_THROTTLE:
    feed_throttle(decoder, record);
    break;
  case PERF_RECORD_LOST:
    feed_lost_records(decoder, record);
    break;
  case PERF_RECORD_LOST_SAMPLES:
    feed_lost_samples(decoder, record);
    break;
  default:
    feed_typed(decoder, record);
    break;
  }
  show_to_observers(decoder, record);
  return TRUE;
}

static const struct perf_event_attr *
parse_ahead(gconstpointer decoder, FwRecord record, FwRawSample *raw)
{
  const FwStream *stream;

  if (fw_record_header(record).type != PERF_RECORD_SAMPLE)
    return NULL;
  stream = fw_decoder_stream(decoder, record);
  /* A hit's stack starts at the instruction that caused it, which is found only when it is fed. */
  if (!stream || stream->hits)
    return NULL;
  if (!fw_layout_parse_sample(&stream->attr, record, raw))
    return NULL;
  take_own_registers(stream, raw);
  skip_red_zone(stream, raw);
  return &stream->attr;
}

void
fw_decoder_feed_many(FwDecoder *decoder, const FwRecord *records, guint n_records, guint n_threads)
{
  gboolean is_parallel = n_threads > 1;

  if (is_parallel) {
    if (!decoder->unwinder)
      decoder->unwinder =
          fw_parallel_unwinder_new(decoder->machine, decoder->stacks, parse_ahead, decoder);
    fw_parallel_unwinder_unwind(decoder->unwinder, records, n_records, n_threads);
  }
  for (guint i = 0; i < n_records; i++) {
    decoder->unwound_index = is_parallel ? i : NOT_UNWOUND;
    fw_decoder_feed(decoder, records[i]);
  }
  decoder->unwound_index = NOT_UNWOUND;
}
