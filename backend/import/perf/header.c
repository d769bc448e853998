#include "import/perf/header.h"

#include "import/perf/stream.h"
#include "model/generic-events.h"
#include "model/profile.h"
#include "system/cpus.h"

#include <math.h>

enum {
  FEATURE_BUILD_ID = 2,
  FEATURE_HOSTNAME = 3,
  FEATURE_OSRELEASE = 4,
  FEATURE_ARCH = 6,
  FEATURE_CPUDESC = 8,
  FEATURE_CMDLINE = 11,
  FEATURE_EVENT_DESC = 12,
};

enum { UPDATE_UNIT, UPDATE_SCALE, UPDATE_NAME, UPDATE_CPUS };
enum { CPUS_LIST, CPUS_MASK, CPUS_RANGE };

#define MAX_COMMAND_BYTES 4096

gboolean
fw_header_add_event(FwHeader *header, FwCursor bytes, FwCursor ids)
{
  struct perf_event_attr attr = {0};
  g_autofree char *name = NULL;
  FwStream *stream;

  if (fw_decoder_streams(header->decoder)->len >= FW_IMPORT_MAX_EVENTS)
    return FALSE;
  memcpy(&attr, bytes.at, MIN(sizeof attr, (gsize)(bytes.end - bytes.at)));
  name = fw_event_name_for(attr.type, attr.config);
  stream = fw_decoder_add_stream(
      header->decoder, &attr,
      strcmp(name, "dummy") == 0 ? NULL : fw_writer_add_event(header->writer, name));
  while (ids.end - ids.at >= 8)
    fw_decoder_add_id(header->decoder, stream, fw_cursor_u64(&ids));
  return TRUE;
}

/* Empty text leaves a name as it is, and takes a unit away. */
static void
replace_text(char **text, const FwCursor *source, gboolean may_be_empty)
{
  g_autofree char *bytes = fw_cursor_text(source);

  if (*bytes || may_be_empty) {
    g_free(*text);
    *text = *bytes ? g_utf8_make_valid(bytes, -1) : NULL;
  }
}

static FwCursor
take_bytes(FwCursor *cursor, guint64 length)
{
  const guint8 *start = fw_cursor_take(cursor, length, 1);

  return (FwCursor){start ? start : cursor->at, cursor->at};
}

static char *
take_string(FwCursor *cursor)
{
  FwCursor bytes = take_bytes(cursor, fw_cursor_u32(cursor));

  return fw_cursor_text(&bytes);
}

static void
read_event_names(FwHeader *header, FwCursor *cursor)
{
  GPtrArray *streams = fw_decoder_streams(header->decoder);
  guint32 n_events = fw_cursor_u32(cursor), attr_size = fw_cursor_u32(cursor);

  for (guint32 i = 0; i < n_events && fw_cursor_take(cursor, attr_size, 1) && !cursor->overrun;
       i++) {
    guint64 n_ids = fw_cursor_u32(cursor);
    FwCursor name = take_bytes(cursor, fw_cursor_u32(cursor)), ids = take_bytes(cursor, n_ids * 8);
    FwStream *stream = fw_decoder_stream_for_id(header->decoder, fw_cursor_u64(&ids))
                           ?: i < streams->len ? streams->pdata[i]
                                               : NULL;

    if (stream && stream->event && !cursor->overrun)
      replace_text(&stream->event->name, &name, FALSE);
  }
}

static void
read_command(FwHeader *header, FwCursor *cursor)
{
  g_autoptr(GString) command = g_string_new(NULL);

  for (guint32 n = fw_cursor_u32(cursor);
       n > 0 && !cursor->overrun && command->len < MAX_COMMAND_BYTES; n--) {
    g_autofree char *word = take_string(cursor);

    g_string_append_printf(command, "%s%s", command->len ? " " : "", word);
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

static const char *
meta_key_of(guint64 feature)
{
  return feature == FEATURE_HOSTNAME    ? FW_META_HOST
         : feature == FEATURE_OSRELEASE ? FW_META_KERNEL
         : feature == FEATURE_ARCH      ? FW_META_ARCH
         : feature == FEATURE_CPUDESC   ? FW_META_CPU
                                        : NULL;
}

gboolean
fw_header_wants_feature(guint64 number)
{
  return meta_key_of(number) || number == FEATURE_BUILD_ID || number == FEATURE_CMDLINE ||
         number == FEATURE_EVENT_DESC;
}

void
fw_header_add_feature(FwHeader *header, guint64 number, FwCursor contents)
{
  g_autofree char *text = meta_key_of(number) ? take_string(&contents) : NULL;
  char **machine = number == FEATURE_HOSTNAME    ? &header->finder->host
                   : number == FEATURE_OSRELEASE ? &header->finder->release
                                                 : NULL;

  if (text && *text)
    fw_writer_set_meta(header->writer, meta_key_of(number), "%s", text);
  if (text && machine) {
    g_free(*machine);
    *machine = g_steal_pointer(&text);
  } else if (text && number == FEATURE_ARCH) {
    fw_stacks_set_arch(fw_decoder_stacks(header->decoder), text);
  } else if (number == FEATURE_BUILD_ID) {
    read_build_ids(header, &contents);
  } else if (number == FEATURE_CMDLINE) {
    read_command(header, &contents);
  } else if (number == FEATURE_EVENT_DESC) {
    read_event_names(header, &contents);
  }
}

void
fw_header_add_event_type(FwHeader *header, FwCursor entry)
{
  GPtrArray *streams = fw_decoder_streams(header->decoder);
  guint64 config = fw_cursor_u64(&entry);

  /* It is keyed by the config alone, which only a tracepoint has to itself. */
  for (guint i = 0; i < streams->len; i++) {
    FwStream *stream = streams->pdata[i];

    if (stream->attr.type == PERF_TYPE_TRACEPOINT && stream->attr.config == config)
      replace_text(&stream->event->name, &entry, FALSE);
  }
}

/* NULL for "any CPU". */
static char *
read_cpus(FwCursor *body)
{
  g_autoptr(GString) list = g_string_new(NULL);
  g_autoptr(GArray) cpus = NULL;
  guint form = fw_cursor_u16(body), count = fw_cursor_u16(body);

  if (form == CPUS_RANGE) {
    guint first = fw_cursor_u16(body);

    g_string_printf(list, ",%u-%u", first, fw_cursor_u16(body));
  } else if (form == CPUS_MASK) {
    guint word_bytes = fw_cursor_u16(body);

    fw_cursor_take(body, word_bytes == 8, 4);
    for (guint byte = 0; byte < count * word_bytes && !body->overrun; byte++)
      for (guint bits = fw_cursor_number(body, 1); bits; bits &= bits - 1)
        g_string_append_printf(list, ",%u", byte * 8 + __builtin_ctz(bits));
  }
  for (guint cpu; form == CPUS_LIST && count-- > 0 && !body->overrun;)
    if ((cpu = fw_cursor_u16(body)) != G_MAXUINT16)
      g_string_append_printf(list, ",%u", cpu);
  cpus = list->len && !body->overrun ? fw_cpus_parse(list->str + 1, NULL) : NULL;
  return cpus ? fw_cpus_format(cpus) : NULL;
}

static void
update_event(FwHeader *header, FwCursor *body)
{
  GPtrArray *streams = fw_decoder_streams(header->decoder);
  guint64 kind = fw_cursor_u64(body), id = fw_cursor_u64(body);
  FwStream *stream = fw_decoder_stream_for_id(header->decoder, id);
  FwEvent *event;
  double scale = 0;

  /* A lone event may have no ids at all. */
  if (!stream && streams->len == 1 && !fw_decoder_has_ids(header->decoder))
    stream = streams->pdata[0];
  if (!stream || !(event = stream->event) || body->overrun)
    return;
  if (kind == UPDATE_UNIT || kind == UPDATE_NAME) {
    replace_text(kind == UPDATE_UNIT ? &event->unit : &event->name, body, kind == UPDATE_UNIT);
  } else if (kind == UPDATE_SCALE) {
    memcpy(&scale, &(guint64){fw_cursor_u64(body)}, sizeof scale);
    event->scale = isfinite(scale) && scale > 0 ? scale : event->scale;
  } else if (kind == UPDATE_CPUS) {
    g_free(event->cpus);
    event->cpus = read_cpus(body);
  }
}

gboolean
fw_header_add_record(FwHeader *header, FwRecord record)
{
  FwCursor body = fw_record_body(record), peek = body, attr;
  guint64 first = fw_cursor_u64(&peek);

  switch (fw_record_header(record).type) {
  case FW_PERF_ATTR:
    attr = take_bytes(&body, first >> 32 ?: PERF_ATTR_SIZE_VER0);
    return attr.end - attr.at >= PERF_ATTR_SIZE_VER0 && fw_header_add_event(header, attr, body);
  case FW_PERF_EVENT_TYPE:
    fw_header_add_event_type(header, body);
    break;
  case FW_PERF_BUILD_ID:
    fw_finder_add_build_id(header->finder, record);
    break;
  case FW_PERF_EVENT_UPDATE:
    update_event(header, &body);
    break;
  case FW_PERF_FEATURE:
    fw_header_add_feature(header, first, peek);
    break;
  default:
    break;
  }
  return TRUE;
}
