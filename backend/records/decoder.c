#include "records/decoder.h"

#include "records/access.h"
#include "records/data-names.h"
#include "records/parallel-unwind.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

/* perf marks a count of samples that its BPF filter dropped, which are not losses. */
#define MISC_LOST_SAMPLES_BPF (1 << 15)

typedef struct {
  FwStream *stream;
  guint64 last_value; /* when it was last read in a sample */
} Counter;

struct FwDecoder {
  FwSink *sink;
  FwMachine *machine;
  FwStacks *stacks;
  FwDataNames *data_names;      /* NULL until a stream has addresses */
  guint64 allocation_registers; /* 0 unless allocations are followed */
  GPtrArray *streams;
  GArray *counters;
  FwIntMap ids; /* to 1 + the index in @counters */
  gboolean relocated;
  FwParallelUnwinder *unwinder; /* once there was a backlog */
  guint turn;                   /* 1 + the index of the record in that, or 0 */
};

FwDecoder *
fw_decoder_new(FwFileSource *file_source, FwSink *sink)
{
  FwDecoder *decoder = g_new0(FwDecoder, 1);

  decoder->sink = sink;
  decoder->machine = fw_machine_new();
  decoder->stacks = fw_stacks_new(file_source);
  decoder->streams = g_ptr_array_new_with_free_func(g_free);
  decoder->counters = g_array_new(FALSE, FALSE, sizeof(Counter));
  return decoder;
}

void
fw_decoder_free(FwDecoder *decoder)
{
  g_clear_pointer(&decoder->data_names, fw_data_names_free);
  g_clear_pointer(&decoder->unwinder, fw_parallel_unwinder_free);
  fw_machine_free(decoder->machine);
  fw_stacks_free(decoder->stacks);
  g_ptr_array_unref(decoder->streams);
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

static void
describe(FwEvent *event, const struct perf_event_attr *attr)
{
  FwCallGraph call_graph = attr->sample_type & PERF_SAMPLE_STACK_USER  ? FW_CALL_GRAPH_DWARF
                           : attr->sample_type & PERF_SAMPLE_CALLCHAIN ? FW_CALL_GRAPH_FP
                                                                       : FW_CALL_GRAPH_NONE;

  event->frequency = attr->freq ? attr->sample_freq : 0;
  event->period = attr->freq ? 0 : attr->sample_period;
  if (attr->type == PERF_TYPE_BREAKPOINT && !event->watch.access &&
      attr->bp_type - 1 < FW_ACCESS_EXECUTE)
    event->watch = (FwWatch){attr->bp_type, attr->bp_addr, attr->bp_len};
  if (!event->call_graph)
    event->call_graph = g_strdup(fw_call_graph_names[call_graph]);
  if (!event->unit && fw_perf_is_clock(attr->type, attr->config))
    event->unit = g_strdup("ns");
  if (!event->addr_source && (attr->sample_type & PERF_SAMPLE_ADDR))
    event->addr_source = g_strdup(attr->type == PERF_TYPE_SOFTWARE     ? "fault"
                                  : attr->type == PERF_TYPE_BREAKPOINT ? "watchpoint"
                                                                       : "hardware");
}

FwStream *
fw_decoder_add_stream(FwDecoder *decoder, const struct perf_event_attr *attr, FwEvent *event)
{
  FwStream *stream = g_memdup2(&(FwStream){*attr, event}, sizeof *stream);

  if (event)
    describe(event, attr);
  if (event && event->addr_source && !decoder->data_names) {
    decoder->data_names = fw_data_names_new(decoder->machine, decoder->stacks);
    fw_machine_follow_data(decoder->machine);
  }
  g_ptr_array_add(decoder->streams, stream);
  return stream;
}

void
fw_decoder_follow_allocations(FwDecoder *decoder, guint64 registers)
{
  decoder->allocation_registers = decoder->data_names ? registers : 0;
}

void
fw_decoder_add_id(FwDecoder *decoder, FwStream *stream, guint64 id)
{
  if (fw_int_map_intern(&decoder->ids, id, decoder->counters->len + 1) > decoder->counters->len)
    g_array_append_vals(decoder->counters, &(Counter){stream}, 1);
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
  FwStream *first = decoder->streams->len ? decoder->streams->pdata[0] : NULL, *stream;
  guint64 id;

  if (decoder->streams->len <= 1)
    return first;
  /* Where there are several streams, they all keep the id in the same place. */
  id = fw_layout_id(&first->attr, record);
  stream = fw_decoder_stream_for_id(decoder, id);
  return stream || (id != 0 && fw_record_header(record).type == PERF_RECORD_SAMPLE) ? stream
                                                                                    : first;
}

static void
deliver(FwDecoder *decoder, const FwStream *stream, const FwRawSample *raw, FwSample *sample)
{
  if (!sample->event || (decoder->sink->wants && !decoder->sink->wants(decoder->sink, sample)))
    return;
  if (!sample->frames)
    fw_stacks_resolve(decoder->stacks, &stream->attr, raw, sample);
  if (decoder->data_names && (sample->values.present & FW_BIT(ADDR)))
    sample->data = fw_data_names_find(decoder->data_names, sample->values.slot[FW_FIELD_ADDR]);
  decoder->sink->add(decoder->sink, sample);
}

/* A sample that read its group stands for what each member counted since the one before. */
static void
deliver_counters(FwDecoder *decoder, const FwStream *stream, const FwRawSample *raw,
                 FwSample *sample)
{
  guint64 format = stream->attr.read_format;
  guint times = __builtin_popcountll(
      format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  gboolean is_group = (format & PERF_FORMAT_GROUP) != 0;
  FwCursor cursor = raw->counters;

  fw_cursor_take(&cursor, is_group ? 1 + times : 0, 8);
  while (cursor.at < cursor.end) {
    guint64 value = fw_cursor_u64(&cursor), id;
    Counter *counter;

    fw_cursor_take(&cursor, is_group ? 0 : times, 8);
    id = fw_cursor_u64(&cursor);
    fw_cursor_take(&cursor, (format & PERF_FORMAT_LOST) != 0, 8);
    counter = find_counter(decoder, id);
    if (!counter || value == counter->last_value)
      continue;
    /* Each thread that inherited the counter starts again from 0. */
    fw_values_set(&sample->values, FW_FIELD_PERIOD,
                  value > counter->last_value ? value - counter->last_value : value);
    fw_values_set(&sample->values, FW_FIELD_ID, id);
    counter->last_value = value;
    sample->event = counter->stream->event;
    deliver(decoder, stream, raw, sample);
  }
}

/* Returns how many bytes from below the stack pointer it stepped over. */
static gsize
skip_red_zone(const FwStream *stream, FwRawSample *raw)
{
  gsize red_zone = stream->is_decoded && raw->stack.end - raw->stack.at >= stream->red_zone
                       ? stream->red_zone
                       : 0;

  if (red_zone)
    raw->stack.at += red_zone;
  return red_zone;
}

static gboolean
feed_sample(FwDecoder *decoder, FwRecord record)
{
  const FwStream *stream = fw_decoder_stream(decoder, record);
  FwRawSample raw;
  FwSample sample;
  FwTask *task;

  if (!stream || !fw_layout_parse_sample(&stream->attr, record, &raw))
    return FALSE;
  task = fw_machine_task(decoder->machine, &raw.values, stream->with_ids);
  fw_stacks_enter(decoder->stacks, decoder->machine, task->pid);
  if (stream->hits && !fw_hits_complete(stream->hits, decoder->stacks, &stream->attr, &raw))
    return TRUE;
  if (stream->is_decoded)
    fw_access_decode(decoder->stacks, &stream->attr, &raw, skip_red_zone(stream, &raw));
  if (decoder->data_names)
    fw_data_names_observe(decoder->data_names, &stream->attr, &raw);
  sample = (FwSample){stream->event, task, raw.values};
  if (decoder->turn)
    fw_parallel_unwinder_deliver(decoder->unwinder, decoder->turn - 1, &sample);
  if (raw.counters.at && (stream->attr.read_format & PERF_FORMAT_ID))
    deliver_counters(decoder, stream, &raw, &sample);
  else
    deliver(decoder, stream, &raw, &sample);
  return TRUE;
}

static void
map_kernel(FwDecoder *decoder, const char *name, const FwMapping *mapping)
{
  FwKernel *kernel = decoder->stacks->kernel;

  /* The kernel's own mapping is named after a symbol, whose address stands in for the offset. */
  if (!g_str_has_prefix(name, FW_KERNEL_DSO)) {
    fw_kernel_add_module(kernel, name, mapping->start, mapping->end - mapping->start);
  } else if (!decoder->relocated) {
    fw_kernel_relocate(kernel, name + strlen(FW_KERNEL_DSO), mapping->offset);
    decoder->relocated = TRUE;
  }
}

static void
feed_mapping(FwDecoder *decoder, FwRecord record, FwCursor *body)
{
  struct perf_event_header header = fw_record_header(record);
  const FwStream *stream = fw_decoder_stream(decoder, record);
  guint mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  gboolean is_code = !(header.misc & PERF_RECORD_MISC_MMAP_DATA);
  guint32 pid = (guint32)fw_cursor_u64(body);
  FwMapping mapping = {.start = fw_cursor_u64(body)};
  g_autoptr(FwMappedFile) file = NULL;
  g_autofree char *name = NULL;
  FwCursor identity = {0};
  gboolean is_guard = FALSE;

  mapping.end = mapping.start + fw_cursor_u64(body);
  mapping.offset = fw_cursor_u64(body);
  if (header.type == PERF_RECORD_MMAP2) {
    identity = *body;
    fw_cursor_take(body, 24, 1);
    is_guard = (guint32)fw_cursor_u64(body) == PROT_NONE && !is_code;
  }
  name = fw_cursor_text(body);
  if (body->overrun || mode > PERF_RECORD_MISC_USER)
    return;
  if (mode == PERF_RECORD_MISC_KERNEL) {
    map_kernel(decoder, name, &mapping);
    return;
  }
  file = fw_mapped_file_new(name);
  mapping.file = is_code ? file : NULL;
  file->time = stream ? fw_layout_time(&stream->attr, record) : 0;
  if (identity.at && (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
    file->build_id =
        identity.at[0] ? fw_format_build_id(identity.at + 4, MIN(identity.at[0], 20)) : NULL;
  } else if (identity.at) {
    guint32 major = fw_cursor_u32(&identity), minor = fw_cursor_u32(&identity);

    file->device = makedev(major, minor);
    file->inode = fw_cursor_u64(&identity);
  }
  fw_machine_map(decoder->machine, pid, &mapping);
  fw_machine_map_region(decoder->machine, pid,
                        (FwRange){mapping.start, mapping.end, file->path, is_guard});
}

static void
feed_comm(FwDecoder *decoder, struct perf_event_header header, FwCursor *body)
{
  guint32 pid = fw_cursor_u32(body), tid = fw_cursor_u32(body);
  g_autofree char *comm = fw_cursor_text(body);

  if (header.misc & PERF_RECORD_MISC_COMM_EXEC)
    fw_machine_exec(decoder->machine, pid);
  fw_machine_set_comm(decoder->machine, pid, tid, comm);
}

static void
feed_task(FwDecoder *decoder, struct perf_event_header header, FwCursor *body)
{
  guint32 pid = fw_cursor_u32(body), parent_pid = fw_cursor_u32(body);
  guint32 tid = fw_cursor_u32(body), parent_tid = fw_cursor_u32(body);
  guint64 time = fw_cursor_u64(body);

  /* perf makes up forks, at time 0, for what ran before it. Those have their own name and code. */
  if (header.type == PERF_RECORD_EXIT)
    fw_machine_exit(decoder->machine, tid);
  else if (time != 0 && !(header.misc & PERF_RECORD_MISC_FORK_EXEC))
    fw_machine_fork(decoder->machine, pid, tid, parent_pid, parent_tid);
}

static void
feed_loss(FwDecoder *decoder, FwRecord record, FwCursor *body)
{
  struct perf_event_header header = fw_record_header(record);
  FwStream *stream = fw_decoder_stream(decoder, record);

  if (!stream)
    return;
  if (header.type == PERF_RECORD_THROTTLE) {
    if (stream->event)
      stream->event->throttled++;
  } else if (header.type == PERF_RECORD_LOST) {
    stream = fw_decoder_stream_for_id(decoder, fw_cursor_u64(body)) ?: stream;
    stream->lost_records += fw_cursor_u64(body);
  } else if (fw_layout_time(&stream->attr, record) != 0) {
    stream->lost_samples += fw_cursor_u64(body);
  } else if (!(header.misc & MISC_LOST_SAMPLES_BPF)) {
    stream->lost_in_all += fw_cursor_u64(body);
  }
}

gboolean
fw_decoder_feed(FwDecoder *decoder, FwRecord record)
{
  struct perf_event_header header = fw_record_header(record);
  FwCursor body = fw_record_body(record);

  switch (header.type) {
  case PERF_RECORD_SAMPLE:
    return feed_sample(decoder, record);
  case PERF_RECORD_MMAP:
  case PERF_RECORD_MMAP2:
    feed_mapping(decoder, record, &body);
    break;
  case PERF_RECORD_COMM:
    feed_comm(decoder, header, &body);
    break;
  case PERF_RECORD_FORK:
  case PERF_RECORD_EXIT:
    feed_task(decoder, header, &body);
    break;
  case PERF_RECORD_LOST:
  case PERF_RECORD_LOST_SAMPLES:
  case PERF_RECORD_THROTTLE:
    feed_loss(decoder, record, &body);
    break;
  case PERF_RECORD_CGROUP: {
    guint64 id = fw_cursor_u64(&body);
    g_autofree char *path = fw_cursor_text(&body);

    fw_machine_name_cgroup(decoder->machine, id, path);
    break;
  }
  case FW_RECORD_HIT: {
    const FwStream *stream = fw_decoder_stream_for_id(decoder, fw_cursor_u64(&body));
    const guint8 *note = fw_cursor_take(&body, 1, sizeof(struct fw_hit));

    /* Only the recorder has hits, and its records are aligned. */
    if (stream && stream->hits && note)
      fw_hits_note(stream->hits, (const struct fw_hit *)note);
    break;
  }
  case FW_RECORD_ALLOCATION:
    /* As for hits, only the recorder has these. */
    if (decoder->allocation_registers) {
      const struct fw_allocation *allocation = (const struct fw_allocation *)body.at;

      fw_stacks_enter(decoder->stacks, decoder->machine, allocation->pid);
      fw_data_names_allocate(decoder->data_names, allocation, decoder->allocation_registers);
    }
    break;
  case FW_RECORD_IDENTITY: {
    FwIdentityRecord identity = {0};

    memcpy(&identity, record, MIN(header.size, sizeof identity));
    fw_machine_set_ids(decoder->machine, identity.pid, identity.tid, identity.uid, identity.gid);
    fw_process_space(fw_machine_process(decoder->machine, identity.pid))->heap_start =
        identity.heap_start;
    break;
  }
  default:
    break;
  }
  return TRUE;
}

/* A hit's instruction is known only in its turn. */
static const struct perf_event_attr *
parse_ahead(gconstpointer decoder, FwRecord record, FwRawSample *raw)
{
  const FwStream *stream = fw_record_header(record).type == PERF_RECORD_SAMPLE
                               ? fw_decoder_stream(decoder, record)
                               : NULL;

  if (!stream || stream->hits || !fw_layout_parse_sample(&stream->attr, record, raw))
    return NULL;
  skip_red_zone(stream, raw);
  return &stream->attr;
}

void
fw_decoder_feed_many(FwDecoder *decoder, const FwRecord *records, guint n_records, guint n_threads)
{
  if (n_threads > 1 && !decoder->unwinder)
    decoder->unwinder =
        fw_parallel_unwinder_new(decoder->machine, decoder->stacks, parse_ahead, decoder);
  if (n_threads > 1)
    fw_parallel_unwinder_unwind(decoder->unwinder, records, n_records, n_threads);
  for (guint i = 0; i < n_records; i++) {
    decoder->turn = n_threads > 1 ? i + 1 : 0;
    fw_decoder_feed(decoder, records[i]);
  }
  decoder->turn = 0;
}
