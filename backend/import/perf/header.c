#include "import/perf/header.h"

#include "import/perf/stream.h"
#include "import/perf/tracing.h"
#include "model/generic-events.h"
#include "model/profile.h"
#include "system/cpus.h"

#include <math.h>

/* What a PERF_RECORD_EVENT_UPDATE changes, and the forms of its list of CPUs. */
enum { UPDATE_UNIT, UPDATE_SCALE, UPDATE_NAME, UPDATE_CPUS };
enum { CPUS_LIST, CPUS_MASK, CPUS_RANGE };

#define ANY_CPU G_MAXUINT16
#define MAX_COMMAND_BYTES 4096

gboolean
fw_header_add_event(FwHeader *header, FwCursor bytes, FwCursor ids)
{
  struct perf_event_attr attr = {0};
  g_autofree char *name = NULL;
  FwEvent *event = NULL;
  FwStream *stream;

  if (fw_decoder_streams(header->decoder)->len >= FW_IMPORT_MAX_EVENTS)
    return FALSE;
  memcpy(&attr, bytes.at, MIN(sizeof attr, (gsize)(bytes.end - bytes.at)));

  /* perf's dummy event only tracks processes, and has no samples. */
  name = fw_event_name_for(attr.type, attr.config);
  if (strcmp(name, "dummy") != 0)
    event = fw_writer_add_event(header->writer, name);
  stream = fw_decoder_add_stream(header->decoder, &attr, event);
  while ((gsize)(ids.end - ids.at) >= sizeof(guint64))
    fw_decoder_add_id(header->decoder, stream, fw_cursor_u64(&ids));
  return TRUE;
}

/* The text at @cursor as UTF-8, or NULL if it is empty. */
static char *
text_or_null(const FwCursor *cursor)
{
  g_autofree char *bytes = fw_cursor_text(cursor);

  return *bytes ? g_utf8_make_valid(bytes, -1) : NULL;
}

/* An empty name changes nothing. */
static void
rename_event(FwEvent *event, const FwCursor *text)
{
  char *name = text_or_null(text);

  if (name) {
    g_free(event->name);
    event->name = name;
  }
}

/* Steps over @length bytes and returns a cursor on them, which is empty if some are missing. */
static FwCursor
take_bytes(FwCursor *cursor, guint64 length)
{
  FwCursor bytes = {.at = cursor->at, .end = cursor->at};

  if (length <= (guint64)(cursor->end - cursor->at))
    bytes.end += length;
  fw_cursor_take(cursor, length, 1);
  return bytes;
}

/* perf writes a string as its length in 32 bits, and then that many bytes, padded with NULs. */
static FwCursor
take_string_bytes(FwCursor *cursor)
{
  guint32 length = fw_cursor_u32(cursor);

  return take_bytes(cursor, length);
}

static char *
take_string(FwCursor *cursor)
{
  FwCursor bytes = take_string_bytes(cursor);

  return fw_cursor_text(&bytes);
}

/* Reads a string, and keeps it in the session under @key unless it is empty. */
static char *
take_meta(FwHeader *header, FwCursor *cursor, const char *key)
{
  char *text = take_string(cursor);

  if (*text)
    fw_writer_set_meta(header->writer, key, "%s", text);
  return text;
}

static void
read_host(FwHeader *header, FwCursor *cursor)
{
  g_free(header->finder->host);
  header->finder->host = take_meta(header, cursor, FW_META_HOST);
}

static void
read_kernel_release(FwHeader *header, FwCursor *cursor)
{
  g_free(header->finder->release);
  header->finder->release = take_meta(header, cursor, FW_META_KERNEL);
}

static void
read_architecture(FwHeader *header, FwCursor *cursor)
{
  g_autofree char *machine = take_meta(header, cursor, FW_META_ARCH);

  fw_stacks_set_arch(fw_decoder_stacks(header->decoder), machine);
}

static void
read_cpu_model(FwHeader *header, FwCursor *cursor)
{
  g_free(take_meta(header, cursor, FW_META_CPU));
}

static void
read_event_names(FwHeader *header, FwCursor *cursor)
{
  GPtrArray *streams = fw_decoder_streams(header->decoder);
  guint32 n_events = fw_cursor_u32(cursor);
  guint32 attr_size = fw_cursor_u32(cursor);

  for (guint32 i = 0; i < n_events; i++) {
    FwCursor name, ids;
    FwStream *stream;
    guint64 n_ids;

    fw_cursor_take(cursor, attr_size, 1);
    n_ids = fw_cursor_u32(cursor);
    name = take_string_bytes(cursor);
    ids = take_bytes(cursor, n_ids * sizeof(guint64));
    if (cursor->overrun)
      return;

    /* An event without ids is known by its place in the list. */
    stream = fw_decoder_stream_for_id(header->decoder, fw_cursor_u64(&ids));
    if (!stream && i < streams->len)
      stream = streams->pdata[i];
    if (stream && stream->event)
      rename_event(stream->event, &name);
  }
}

static void
read_command(FwHeader *header, FwCursor *cursor)
{
  g_autoptr(GString) command = g_string_new(NULL);
  guint32 n_words = fw_cursor_u32(cursor);

  for (guint32 i = 0; i < n_words && !cursor->overrun && command->len < MAX_COMMAND_BYTES; i++) {
    g_autofree char *word = take_string(cursor);

    if (command->len > 0)
      g_string_append_c(command, ' ');
    g_string_append(command, word);
  }
  fw_writer_set_meta(header->writer, FW_META_TARGET, "%.*s", MAX_COMMAND_BYTES, command->str);
}

static void
read_build_ids(FwHeader *header, FwCursor *cursor)
{
  while ((gsize)(cursor->end - cursor->at) >= sizeof(struct perf_event_header)) {
    FwRecord record = cursor->at;
    gsize size = fw_record_header(record).size;

    if (size < sizeof(struct perf_event_header) || !fw_cursor_take(cursor, size, 1))
      return;
    fw_finder_add_build_id(header->finder, record);
  }
}

static void
read_tracing_data(FwHeader *header, FwCursor *cursor)
{
  fw_tracing_read_formats(*cursor, header->switches.formats);
}

/* The number of possible CPUs comes first. */
static void
read_cpu_counts(FwHeader *header, FwCursor *cursor)
{
  fw_cursor_take(cursor, 1, sizeof(guint32));
  header->n_cpus = fw_cursor_u32(cursor);
}

/* The features that we read, by perf's numbers. */
static void (*const feature_readers[])(FwHeader *header, FwCursor *contents) = {
    [FW_FEATURE_TRACING_DATA] = read_tracing_data,
    [2] = read_build_ids,
    [3] = read_host,
    [4] = read_kernel_release,
    [6] = read_architecture,
    [7] = read_cpu_counts,
    [8] = read_cpu_model,
    [11] = read_command,
    [12] = read_event_names,
};

gboolean
fw_header_wants_feature(guint64 number)
{
  return number < G_N_ELEMENTS(feature_readers) && feature_readers[number];
}

void
fw_header_add_feature(FwHeader *header, guint64 number, FwCursor contents)
{
  if (fw_header_wants_feature(number))
    feature_readers[number](header, &contents);
}

void
fw_header_add_event_type(FwHeader *header, FwCursor entry)
{
  GPtrArray *streams = fw_decoder_streams(header->decoder);
  guint64 config = fw_cursor_u64(&entry);

  /* An entry names only a config and no type, which is enough only for a tracepoint. */
  for (guint i = 0; i < streams->len; i++) {
    FwStream *stream = streams->pdata[i];

    if (stream->attr.type == PERF_TYPE_TRACEPOINT && stream->attr.config == config)
      rename_event(stream->event, &entry);
  }
}

/* Each of the next three appends CPUs to @list, with a comma before each item. */
static void
read_cpu_list(FwCursor *body, GString *list)
{
  guint count = fw_cursor_u16(body);

  for (guint i = 0; i < count && !body->overrun; i++) {
    guint cpu = fw_cursor_u16(body);

    if (cpu != ANY_CPU)
      g_string_append_printf(list, ",%u", cpu);
  }
}

static void
read_cpu_mask(FwCursor *body, GString *list)
{
  guint n_words = fw_cursor_u16(body);
  guint word_bytes = fw_cursor_u16(body);

  /* Words of eight bytes come after four bytes of padding. */
  if (word_bytes == 8)
    fw_cursor_take(body, 4, 1);
  for (guint byte = 0; byte < n_words * word_bytes && !body->overrun; byte++) {
    guint bits = fw_cursor_number(body, 1);

    for (guint bit = 0; bit < 8; bit++)
      if (bits & 1U << bit)
        g_string_append_printf(list, ",%u", byte * 8 + bit);
  }
}

static void
read_cpu_range(FwCursor *body, GString *list)
{
  guint first, last;

  /* A flag for "any CPU too", and padding. */
  fw_cursor_take(body, 2, 1);
  first = fw_cursor_u16(body);
  last = fw_cursor_u16(body);
  g_string_append_printf(list, ",%u-%u", first, last);
}

/* NULL for "any CPU". */
static char *
read_cpus(FwCursor *body)
{
  g_autoptr(GString) list = g_string_new(NULL);
  g_autoptr(GArray) cpus = NULL;

  switch (fw_cursor_u16(body)) {
  case CPUS_LIST:
    read_cpu_list(body, list);
    break;
  case CPUS_MASK:
    read_cpu_mask(body, list);
    break;
  case CPUS_RANGE:
    read_cpu_range(body, list);
    break;
  default:
    break;
  }
  if (list->len == 0 || body->overrun)
    return NULL;
  cpus = fw_cpus_parse(list->str + strlen(","), NULL);
  return cpus ? fw_cpus_format(cpus) : NULL;
}

static void
update_scale(FwEvent *event, FwCursor *body)
{
  guint64 bits = fw_cursor_u64(body);
  double scale;

  memcpy(&scale, &bits, sizeof scale);
  if (isfinite(scale) && scale > 0)
    event->scale = scale;
}

static void
update_event(FwHeader *header, FwCursor *body)
{
  GPtrArray *streams = fw_decoder_streams(header->decoder);
  guint64 kind = fw_cursor_u64(body);
  FwStream *stream = fw_decoder_stream_for_id(header->decoder, fw_cursor_u64(body));
  FwEvent *event;

  /* A lone event may have no ids at all. */
  if (!stream && streams->len == 1 && !fw_decoder_has_ids(header->decoder))
    stream = streams->pdata[0];
  if (!stream || !stream->event || body->overrun)
    return;

  event = stream->event;
  switch (kind) {
  case UPDATE_UNIT:
    g_free(event->unit);
    event->unit = text_or_null(body);
    break;
  case UPDATE_SCALE:
    update_scale(event, body);
    break;
  case UPDATE_NAME:
    rename_event(event, body);
    break;
  case UPDATE_CPUS:
    g_free(event->cpus);
    event->cpus = read_cpus(body);
    break;
  default:
    break;
  }
}

/* The record holds the attributes, which state their own size after their type, and then ids. */
static gboolean
add_event_record(FwHeader *header, FwCursor body)
{
  FwCursor peek = body;
  guint32 attr_size;
  FwCursor attr;

  fw_cursor_take(&peek, 1, sizeof(guint32));
  attr_size = fw_cursor_u32(&peek);
  if (attr_size == 0)
    attr_size = PERF_ATTR_SIZE_VER0;
  attr = take_bytes(&body, attr_size);
  if (attr.end - attr.at < PERF_ATTR_SIZE_VER0)
    return FALSE;
  return fw_header_add_event(header, attr, body);
}

/* A recording of CPUs has one entry, for the thread -1. */
static void
read_thread_map(FwHeader *header, FwCursor body)
{
  guint64 n_threads = fw_cursor_u64(&body);

  header->has_threads = n_threads > 0 && (gint32)fw_cursor_u32(&body) > 0;
}

gboolean
fw_header_add_record(FwHeader *header, FwRecord record)
{
  FwCursor body = fw_record_body(record);
  guint64 feature;

  switch (fw_record_header(record).type) {
  case FW_PERF_ATTR:
    return add_event_record(header, body);
  case FW_PERF_EVENT_TYPE:
    fw_header_add_event_type(header, body);
    break;
  case FW_PERF_BUILD_ID:
    fw_finder_add_build_id(header->finder, record);
    break;
  case FW_PERF_THREAD_MAP:
    read_thread_map(header, body);
    break;
  case FW_PERF_EVENT_UPDATE:
    update_event(header, &body);
    break;
  case FW_PERF_FEATURE:
    feature = fw_cursor_u64(&body);
    fw_header_add_feature(header, feature, body);
    break;
  default:
    break;
  }
  return TRUE;
}
