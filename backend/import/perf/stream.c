#include "import/perf/stream.h"

#include <zstd.h>

#define BUFFER_BYTES (1024 * 1024UL)
#define HEADER_BYTES sizeof(struct perf_event_header)
/* Far above the kinds of record that exist, and below any that text would spell. */
#define MAX_RECORD_TYPE 255

typedef struct {
  guint8 *bytes;
  gsize at, end;
} Buffer;

struct FwRecordStream {
  int fd;
  guint64 offset, unread;
  Buffer outer, inner;
  FwEnd end, end_after_inner;
  ZSTD_DStream *zstd; /* all compressed records are one stream */
  ZSTD_inBuffer packed;
  gboolean may_unpack;
  guint64 payload; /* to skip before the next record */
};

FwRecordStream *
fw_record_stream_new(int fd, guint64 offset, guint64 length)
{
  FwRecordStream stream = {fd,
                           offset,
                           length,
                           {g_malloc(BUFFER_BYTES)},
                           {g_malloc(BUFFER_BYTES)},
                           .zstd = ZSTD_createDStream()};

  return g_memdup2(&stream, sizeof stream);
}

void
fw_record_stream_free(FwRecordStream *stream)
{
  ZSTD_freeDStream(stream->zstd);
  g_free(stream->outer.bytes);
  g_free(stream->inner.bytes);
  g_free(stream);
}

static void
move_to_front(Buffer *buffer)
{
  memmove(buffer->bytes, buffer->bytes + buffer->at, buffer->end - buffer->at);
  buffer->end -= buffer->at;
  buffer->at = 0;
}

/* Returns how many of the @wanted bytes are there. */
static gsize
fill(FwRecordStream *stream, gsize wanted)
{
  Buffer *outer = &stream->outer;

  while (outer->end - outer->at < wanted && stream->unread > 0) {
    gssize got;

    move_to_front(outer);
    got = TEMP_FAILURE_RETRY(read(stream->fd, outer->bytes + outer->end,
                                  MIN(BUFFER_BYTES - outer->end, stream->unread)));
    if (got < 0)
      stream->end = FW_END_UNREADABLE;
    if (got <= 0)
      break;
    outer->end += got;
    stream->unread -= stream->unread == G_MAXUINT64 ? 0 : got;
  }
  return MIN(outer->end - outer->at, wanted);
}

static void
advance(FwRecordStream *stream, gsize bytes)
{
  stream->outer.at += bytes;
  stream->offset += bytes;
}

static FwRecord
finish(FwRecordStream *stream, FwEnd end)
{
  stream->end = stream->end ? stream->end : end;
  return NULL;
}

/* What the rest is, now that it does not start with a record. */
static FwEnd
classify_rest(FwRecordStream *stream)
{
  gboolean is_text = TRUE, is_zeros = TRUE;
  guint64 offset = stream->offset;

  for (gsize length; (is_text || is_zeros) && (length = fill(stream, 4096)) > 0;
       advance(stream, length)) {
    for (const guint8 *p = stream->outer.bytes + stream->outer.at, *end = p + length; p < end;
         p++) {
      is_text &= *p >= ' ' || g_ascii_isspace(*p) || *p == '\033';
      is_zeros &= *p == 0;
    }
  }
  stream->offset = offset;
  return is_text ? FW_END_TEXT : is_zeros ? FW_END_ZEROS : FW_END_DAMAGED;
}

static gboolean
is_record(struct perf_event_header header)
{
  return header.type > 0 && header.type <= MAX_RECORD_TYPE && header.size >= HEADER_BYTES;
}

static FwRecord
next_inner(FwRecordStream *stream)
{
  Buffer *inner = &stream->inner;

  for (;;) {
    FwRecord record = inner->bytes + inner->at;
    gsize available = inner->end - inner->at;
    ZSTD_outBuffer room;

    if (available >= HEADER_BYTES && !is_record(fw_record_header(record)))
      return finish(stream, FW_END_DAMAGED_ZSTD);
    if (available >= HEADER_BYTES && available >= fw_record_header(record).size) {
      inner->at += fw_record_header(record).size;
      return record;
    }
    if (!stream->may_unpack)
      return NULL;
    move_to_front(inner);
    room = (ZSTD_outBuffer){inner->bytes, BUFFER_BYTES, inner->end};
    if (ZSTD_isError(ZSTD_decompressStream(stream->zstd, &room, &stream->packed)))
      return finish(stream, FW_END_DAMAGED_ZSTD);
    inner->end = room.pos;
    stream->may_unpack = stream->packed.pos < stream->packed.size || room.pos == room.size;
  }
}

/* Whole samples may be inside a record of which only @length bytes are there. */
static void
start_unpacking(FwRecordStream *stream, FwRecord record, gsize length)
{
  FwCursor body = {record + HEADER_BYTES, record + length};
  guint64 size =
      fw_record_header(record).type == FW_PERF_COMPRESSED2 ? fw_cursor_u64(&body) : G_MAXUINT64;

  stream->packed = (ZSTD_inBuffer){body.at, MIN(size, (gsize)(body.end - body.at))};
  stream->may_unpack = TRUE;
}

/* NULL also when it met a compressed record, whose contents come next. */
static FwRecord
next_outer(FwRecordStream *stream)
{
  struct perf_event_header header;
  FwRecord record;
  FwCursor body;
  gsize length;

  for (; stream->payload > 0; stream->payload -= length, advance(stream, length))
    if ((length = fill(stream, MIN(stream->payload, BUFFER_BYTES))) == 0)
      return finish(stream, FW_END_CUT);
  if ((length = fill(stream, HEADER_BYTES)) < HEADER_BYTES)
    return finish(stream, length == 0 && stream->inner.at == stream->inner.end &&
                                  (stream->unread == 0 || stream->unread == G_MAXUINT64)
                              ? FW_END_CLEAN
                              : FW_END_CUT);
  header = fw_record_header(stream->outer.bytes + stream->outer.at);
  if (!is_record(header))
    return finish(stream, classify_rest(stream));
  length = fill(stream, header.size);
  record = stream->outer.bytes + stream->outer.at;
  advance(stream, length);
  if (header.type == FW_PERF_COMPRESSED || header.type == FW_PERF_COMPRESSED2) {
    start_unpacking(stream, record, length);
    stream->end_after_inner = length < header.size ? FW_END_CUT : FW_END_NONE;
    return NULL;
  }
  if (length < header.size)
    return finish(stream, FW_END_CUT);
  body = fw_record_body(record);
  if (header.type == FW_PERF_TRACING_DATA || header.type == FW_PERF_AUXTRACE)
    stream->payload = fw_cursor_number(&body, header.type == FW_PERF_AUXTRACE ? 8 : 4);
  return record;
}

FwRecord
fw_record_stream_next(FwRecordStream *stream)
{
  FwRecord record = NULL;

  while (!record && !stream->end && !(record = next_inner(stream)) && !stream->end)
    record = stream->end_after_inner ? finish(stream, stream->end_after_inner) : next_outer(stream);
  return record;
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
