/* A thread's samples wait until it has left the kernel, which is when their frames come. So each
 * thread has those of one system call at most. */
#include "import/perf/deferred.h"

/* A thread that never leaves the kernel gives up its samples when it has this many. */
#define MAX_WAITING 65536

typedef struct {
  guint64 cookie;
  GPtrArray *records; /* copies */
} Waiting;

struct FwDeferred {
  FwDecoder *decoder;
  GHashTable *threads; /* Waiting, by tid */
};

static void
free_waiting(gpointer data)
{
  Waiting *waiting = data;

  g_ptr_array_unref(waiting->records);
  g_free(waiting);
}

FwDeferred *
fw_deferred_new(FwDecoder *decoder)
{
  FwDeferred *deferred = g_new(FwDeferred, 1);

  deferred->decoder = decoder;
  deferred->threads = g_hash_table_new_full(NULL, NULL, NULL, free_waiting);
  return deferred;
}

void
fw_deferred_free(FwDeferred *deferred)
{
  g_hash_table_unref(deferred->threads);
  g_free(deferred);
}

/* The mark and the cookie are the last two words of the chain. */
static FwCursor
find_mark(const FwRawSample *raw)
{
  FwCursor tail = raw->callchain;

  if (fw_cursor_left(&tail) > 2 * sizeof(guint64))
    tail.at = tail.end - 2 * sizeof(guint64);
  return tail;
}

static void
feed_joined(FwDeferred *deferred, FwRecord record, FwCursor frames)
{
  const FwStream *stream = fw_decoder_stream(deferred->decoder, record);
  const guint64 user = PERF_CONTEXT_USER;
  g_autoptr(GByteArray) chain = g_byte_array_new();
  FwRawSample raw;

  fw_layout_parse_sample(&stream->attr, record, &raw);
  if (frames.at) {
    g_byte_array_append(chain, raw.callchain.at, find_mark(&raw).at - raw.callchain.at);
    g_byte_array_append(chain, (const guint8 *)&user, sizeof user);
    g_byte_array_append(chain, frames.at, fw_cursor_left(&frames));
    raw.callchain = (FwCursor){.at = chain->data, .end = chain->data + chain->len};
  }
  fw_decoder_feed_parsed(deferred->decoder, stream, &raw);
}

static void
release(FwDeferred *deferred, Waiting *waiting, FwCursor frames)
{
  for (guint i = 0; i < waiting->records->len; i++)
    feed_joined(deferred, waiting->records->pdata[i], frames);
  g_ptr_array_set_size(waiting->records, 0);
}

static gboolean
take_sample(FwDeferred *deferred, const FwStream *stream, FwRecord record)
{
  Waiting *waiting;
  FwRawSample raw;
  guint64 cookie;
  gpointer tid;
  FwCursor tail;

  if (!fw_layout_parse_sample(&stream->attr, record, &raw))
    return FALSE;
  tail = find_mark(&raw);
  if (fw_cursor_u64(&tail) != FW_CONTEXT_DEFERRED)
    return FALSE;
  cookie = fw_cursor_u64(&tail);
  tid = GUINT_TO_POINTER(raw.values.slot[FW_FIELD_TID]);
  waiting = g_hash_table_lookup(deferred->threads, tid);
  if (!waiting) {
    waiting = g_new0(Waiting, 1);
    waiting->records = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(deferred->threads, tid, waiting);
  }
  if (waiting->cookie != cookie || waiting->records->len >= MAX_WAITING)
    release(deferred, waiting, (FwCursor){0});
  waiting->cookie = cookie;
  g_ptr_array_add(waiting->records, g_memdup2(record, fw_record_header(record).size));
  return TRUE;
}

static void
take_frames(FwDeferred *deferred, const FwStream *stream, FwRecord record)
{
  FwValues trailer = fw_layout_trailer(&stream->attr, record);
  gpointer tid = GUINT_TO_POINTER(trailer.slot[FW_FIELD_TID]);
  Waiting *waiting = g_hash_table_lookup(deferred->threads, tid);
  FwCursor body = fw_record_body(record);
  guint64 cookie = fw_cursor_u64(&body);
  guint64 n_frames = fw_cursor_u64(&body);
  const guint8 *frames = fw_cursor_take(&body, n_frames, sizeof(guint64));

  if (!waiting || waiting->cookie != cookie || !frames)
    return;
  release(deferred, waiting, (FwCursor){.at = frames, .end = body.at});
  g_hash_table_remove(deferred->threads, tid);
}

gboolean
fw_deferred_take(FwDeferred *deferred, FwRecord record)
{
  struct perf_event_header header = fw_record_header(record);
  const FwStream *stream;

  if (header.type != FW_RECORD_DEFERRED_CHAIN && header.type != PERF_RECORD_SAMPLE)
    return FALSE;
  stream = fw_decoder_stream(deferred->decoder, record);
  if (!stream || !(stream->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
    return FALSE;
  if (header.type == PERF_RECORD_SAMPLE)
    return take_sample(deferred, stream, record);
  take_frames(deferred, stream, record);
  return TRUE;
}

void
fw_deferred_finish(FwDeferred *deferred)
{
  g_autoptr(GList) all = g_hash_table_get_values(deferred->threads);

  for (GList *link = all; link; link = link->next)
    release(deferred, link->data, (FwCursor){0});
}
