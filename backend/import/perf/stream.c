/* There are two layers of records. The outer ones are read from the descriptor. Some of those are
 * compressed, and their payloads together form one zstd stream, which holds the inner records. An
 * inner record may start in one outer record and end in the next. Each layer has a buffer, and the
 * next outer record is read only when no whole inner record is left. */
#include "import/perf/stream.h"

#include <zstd.h>

#define BUFFER_BYTES (1024 * 1024UL)
#define HEADER_BYTES sizeof(struct perf_event_header)
/* Far above the kinds of record that exist, and below any that text would spell. */
#define MAX_RECORD_TYPE 255

/* The bytes from @at to @end are waiting to be used. */
typedef struct {
  guint8 *bytes;
  gsize at, end;
} Buffer;

struct FwRecordStream {
  int fd;
  guint64 offset; /* in the file, of the first waiting byte of @outer */
  guint64 unread; /* what is left to read from @fd, or FW_TO_THE_END */
  guint64 payload_to_skip;
  Buffer outer, inner;
  FwEnd end;

  ZSTD_DStream *zstd;
  ZSTD_inBuffer packed;   /* the payload of the last compressed record, in @outer */
  gboolean may_unpack;    /* zstd may give more without new input */
  gboolean packed_is_cut; /* the input ended inside that record */
};

FwRecordStream *
fw_record_stream_new(int fd, guint64 offset, guint64 length)
{
  FwRecordStream *stream = g_new(FwRecordStream, 1);

  *stream = (FwRecordStream){
      .fd = fd,
      .offset = offset,
      .unread = length,
      .outer = {.bytes = g_malloc(BUFFER_BYTES)},
      .inner = {.bytes = g_malloc(BUFFER_BYTES)},
      .zstd = ZSTD_createDStream(),
  };
  return stream;
}

void
fw_record_stream_free(FwRecordStream *stream)
{
  ZSTD_freeDStream(stream->zstd);
  g_free(stream->outer.bytes);
  g_free(stream->inner.bytes);
  g_free(stream);
}

static const guint8 *
waiting_bytes(const Buffer *buffer)
{
  return buffer->bytes + buffer->at;
}

static gsize
waiting_length(const Buffer *buffer)
{
  return buffer->end - buffer->at;
}

static void
move_to_front(Buffer *buffer)
{
  memmove(buffer->bytes, waiting_bytes(buffer), waiting_length(buffer));
  buffer->end -= buffer->at;
  buffer->at = 0;
}

/* The first reason for the end is the one that is kept. */
static void
set_end(FwRecordStream *stream, FwEnd end)
{
  if (stream->end == FW_END_NONE)
    stream->end = end;
}

/* Reads until @wanted bytes wait in the outer buffer, and returns how many of them are there. */
static gsize
fill(FwRecordStream *stream, gsize wanted)
{
  Buffer *outer = &stream->outer;

  while (waiting_length(outer) < wanted && stream->unread > 0) {
    gssize got;

    move_to_front(outer);
    got = TEMP_FAILURE_RETRY(read(stream->fd, outer->bytes + outer->end,
                                  MIN(BUFFER_BYTES - outer->end, stream->unread)));
    if (got < 0)
      set_end(stream, FW_END_UNREADABLE);
    if (got <= 0)
      break;
    outer->end += got;
    if (stream->unread != FW_TO_THE_END)
      stream->unread -= got;
  }
  return MIN(waiting_length(outer), wanted);
}

static void
advance(FwRecordStream *stream, gsize bytes)
{
  stream->outer.at += bytes;
  stream->offset += bytes;
}

static gboolean
is_terminal_text(guint8 byte)
{
  return byte >= ' ' || g_ascii_isspace(byte) || byte == '\033';
}

/* What the rest of the input is, given that it does not start with a record. */
static FwEnd
classify_rest(FwRecordStream *stream)
{
  guint64 start = stream->offset;
  gboolean is_text = TRUE;
  gboolean is_zeros = TRUE;

  while (is_text || is_zeros) {
    gsize length = fill(stream, 4096);
    const guint8 *bytes = waiting_bytes(&stream->outer);

    if (length == 0)
      break;
    for (gsize i = 0; i < length; i++) {
      if (!is_terminal_text(bytes[i]))
        is_text = FALSE;
      if (bytes[i] != 0)
        is_zeros = FALSE;
    }
    advance(stream, length);
  }

  /* Messages name the place where the records stopped. */
  stream->offset = start;
  if (is_text)
    return FW_END_TEXT;
  return is_zeros ? FW_END_ZEROS : FW_END_DAMAGED;
}

static gboolean
is_record(struct perf_event_header header)
{
  return header.type > 0 && header.type <= MAX_RECORD_TYPE && header.size >= HEADER_BYTES;
}

static void
unpack_more(FwRecordStream *stream)
{
  Buffer *inner = &stream->inner;
  ZSTD_outBuffer room;

  move_to_front(inner);
  room = (ZSTD_outBuffer){.dst = inner->bytes, .size = BUFFER_BYTES, .pos = inner->end};
  if (ZSTD_isError(ZSTD_decompressStream(stream->zstd, &room, &stream->packed))) {
    set_end(stream, FW_END_DAMAGED_ZSTD);
    return;
  }
  inner->end = room.pos;
  stream->may_unpack = stream->packed.pos < stream->packed.size || room.pos == room.size;
}

/* NULL unless a whole record waits in the inner buffer. */
static FwRecord
take_inner(FwRecordStream *stream)
{
  Buffer *inner = &stream->inner;
  FwRecord record = waiting_bytes(inner);
  struct perf_event_header header;

  if (waiting_length(inner) < HEADER_BYTES)
    return NULL;
  header = fw_record_header(record);
  if (!is_record(header)) {
    set_end(stream, FW_END_DAMAGED_ZSTD);
    return NULL;
  }
  if (waiting_length(inner) < header.size)
    return NULL;
  inner->at += header.size;
  return record;
}

/* Only @length bytes of @record may be there. They can still hold whole samples. */
static void
start_unpacking(FwRecordStream *stream, FwRecord record, gsize length)
{
  struct perf_event_header header = fw_record_header(record);
  FwCursor body = {.at = record + HEADER_BYTES, .end = record + length};
  guint64 size = G_MAXUINT64;

  /* The newer form is padded, so it states its payload's size. */
  if (header.type == FW_PERF_COMPRESSED2)
    size = fw_cursor_u64(&body);
  stream->packed = (ZSTD_inBuffer){.src = body.at, .size = MIN(size, (gsize)(body.end - body.at))};
  stream->may_unpack = TRUE;
  stream->packed_is_cut = length < header.size;
}

/* Two kinds of record are followed by a payload that their header's size does not count. */
static guint64
payload_after(FwRecord record)
{
  FwCursor body = fw_record_body(record);

  switch (fw_record_header(record).type) {
  case FW_PERF_TRACING_DATA:
    return fw_cursor_u32(&body);
  case FW_PERF_AUXTRACE:
    return fw_cursor_u64(&body);
  default:
    return 0;
  }
}

static gboolean
skip_payload(FwRecordStream *stream)
{
  while (stream->payload_to_skip > 0) {
    gsize length = fill(stream, MIN(stream->payload_to_skip, BUFFER_BYTES));

    if (length == 0)
      return FALSE;
    advance(stream, length);
    stream->payload_to_skip -= length;
  }
  return TRUE;
}

/* At the end of the input: whether all that was promised came, with no part of a record left. */
static gboolean
ends_cleanly(const FwRecordStream *stream)
{
  gboolean is_all_read = stream->unread == 0 || stream->unread == FW_TO_THE_END;

  return is_all_read && waiting_length(&stream->outer) == 0 && waiting_length(&stream->inner) == 0;
}

/* NULL at the end, and for a compressed record, whose contents come next. */
static FwRecord
take_outer(FwRecordStream *stream)
{
  struct perf_event_header header;
  FwRecord record;
  gsize length;

  if (stream->packed_is_cut || !skip_payload(stream)) {
    set_end(stream, FW_END_CUT);
    return NULL;
  }
  if (fill(stream, HEADER_BYTES) < HEADER_BYTES) {
    set_end(stream, ends_cleanly(stream) ? FW_END_CLEAN : FW_END_CUT);
    return NULL;
  }
  header = fw_record_header(waiting_bytes(&stream->outer));
  if (!is_record(header)) {
    set_end(stream, classify_rest(stream));
    return NULL;
  }

  length = fill(stream, header.size);
  record = waiting_bytes(&stream->outer);
  advance(stream, length);
  if (header.type == FW_PERF_COMPRESSED || header.type == FW_PERF_COMPRESSED2) {
    start_unpacking(stream, record, length);
    return NULL;
  }
  if (length < header.size) {
    set_end(stream, FW_END_CUT);
    return NULL;
  }
  stream->payload_to_skip = payload_after(record);
  return record;
}

FwRecord
fw_record_stream_next(FwRecordStream *stream)
{
  while (stream->end == FW_END_NONE) {
    FwRecord record = take_inner(stream);

    if (record || stream->end != FW_END_NONE)
      return record;
    if (stream->may_unpack) {
      unpack_more(stream);
      continue;
    }
    record = take_outer(stream);
    if (record)
      return record;
  }
  return NULL;
}

FwCursor
fw_record_stream_payload(FwRecordStream *stream)
{
  gsize length = fill(stream, MIN(stream->payload_to_skip, BUFFER_BYTES));
  const guint8 *start = waiting_bytes(&stream->outer);

  return (FwCursor){.at = start, .end = start + length};
}

FwEnd
fw_record_stream_end(const FwRecordStream *stream)
{
  return stream->end;
}

guint64
fw_record_stream_offset(const FwRecordStream *stream)
{
  return stream->offset;
}
