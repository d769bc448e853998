#include "recorder/reader.h"

#define CHUNK_BYTES (256 * 1024UL)
#define MAX_CHUNKS 256
#define MOST_CHUNKS_AT_ONCE 64
#define CHUNKS_FOR_A_THREAD 8
#define RECORD_ROOM (sizeof(FwIdentityRecord) + sizeof(HitRecord) + G_MAXUINT16)
/* Short, so that the files of a short-lived process are looked for while it still runs. */
#define POLL_MS 20

typedef struct {
  struct perf_event_header header;
  guint64 id;
  struct fw_hit hit;
} HitRecord;

typedef struct {
  gsize used;
  gboolean is_last;
  _Alignas(8) guint8 records[CHUNK_BYTES];
} Chunk;

struct FwReader {
  FwCapture *capture;
  FwDecoder *decoder;
  GThread *thread;
  GAsyncQueue *full, *empty;
  gint is_ending;
  guint n_cpus;

  /* The reading thread's own. */
  Chunk *chunk;
  guint n_chunks;
  FwIdentityRecord identity; /* the last one written */
};

static void
hand_over(FwReader *reader)
{
  g_async_queue_push(reader->full, reader->chunk);
  reader->chunk = reader->n_chunks < MAX_CHUNKS ? g_async_queue_try_pop(reader->empty)
                                                : g_async_queue_pop(reader->empty);
  if (!reader->chunk) {
    reader->chunk = g_new(Chunk, 1);
    reader->n_chunks++;
  }
  reader->chunk->used = 0;
  reader->chunk->is_last = FALSE;
}

static void
write_identity(FwReader *reader, FwRecord sample, const struct fw_note *note)
{
  FwCursor body = fw_record_body(sample);
  FwIdentityRecord identity = {{FW_RECORD_IDENTITY, 0, sizeof identity},
                               .uid = note->uid,
                               .gid = note->gid,
                               note->heap_start};

  fw_cursor_take(&body, 2, 8);
  identity.pid = fw_cursor_u32(&body);
  identity.tid = fw_cursor_u32(&body);
  if (memcmp(&identity, &reader->identity, sizeof identity) == 0)
    return;
  reader->identity = identity;
  memcpy(reader->chunk->records + reader->chunk->used, &identity, sizeof identity);
  reader->chunk->used += sizeof identity;
}

static void
enqueue(const guint8 *record, const struct fw_note *note, gpointer data)
{
  FwReader *reader = data;
  const FwStream *stream = fw_decoder_stream(reader->decoder, record);
  FwCursor stack = {note ? note->stack : NULL, note ? note->stack + note->stack_bytes : NULL};

  if (!stream)
    return;
  if (CHUNK_BYTES - reader->chunk->used < RECORD_ROOM)
    hand_over(reader);
  if (note)
    write_identity(reader, record, note);
  if (note && stream->hits) {
    HitRecord hit = {
        {FW_RECORD_HIT, 0, sizeof hit}, fw_layout_id(&stream->attr, record), note->hit};

    memcpy(reader->chunk->records + reader->chunk->used, &hit, sizeof hit);
    reader->chunk->used += sizeof hit;
  }
  reader->chunk->used += fw_layout_copy_compact(&stream->attr, record, note ? &stack : NULL,
                                                reader->chunk->records + reader->chunk->used);
}

static gpointer
run(gpointer data)
{
  FwReader *reader = data;

  while (!g_atomic_int_get(&reader->is_ending)) {
    fw_capture_wait(reader->capture, POLL_MS);
    fw_capture_read(reader->capture, enqueue, reader);
    /* While the decoder is behind, chunks are filled before they are handed over. */
    if (reader->chunk->used > 0 && g_async_queue_length(reader->full) <= 0)
      hand_over(reader);
  }
  fw_capture_read(reader->capture, enqueue, reader);
  reader->chunk->is_last = TRUE;
  g_async_queue_push(reader->full, reader->chunk);
  return NULL;
}

FwReader *
fw_reader_start(FwCapture *capture, FwDecoder *decoder)
{
  FwReader *reader = g_new0(FwReader, 1);

  reader->capture = capture;
  reader->decoder = decoder;
  reader->n_cpus = g_get_num_processors();
  reader->full = g_async_queue_new();
  reader->empty = g_async_queue_new_full(g_free);
  reader->chunk = g_new0(Chunk, 1);
  reader->thread = g_thread_new("reader", run, reader);
  return reader;
}

/* With those that wait behind it. Returns whether more can come. */
static gboolean
feed_chunks(FwReader *reader, Chunk *first)
{
  g_autoptr(GPtrArray) records = g_ptr_array_new();
  Chunk *chunks[MOST_CHUNKS_AT_ONCE] = {first};
  guint n_chunks = 1;
  gboolean is_last;

  while (n_chunks < MOST_CHUNKS_AT_ONCE && (chunks[n_chunks] = g_async_queue_try_pop(reader->full)))
    n_chunks++;
  is_last = chunks[n_chunks - 1]->is_last;
  for (guint i = 0; i < n_chunks; i++)
    for (gsize at = 0; at < chunks[i]->used; at += fw_record_header(chunks[i]->records + at).size)
      g_ptr_array_add(records, chunks[i]->records + at);
  fw_decoder_feed_many(reader->decoder, (const FwRecord *)records->pdata, records->len,
                       MIN(n_chunks / CHUNKS_FOR_A_THREAD, reader->n_cpus));
  for (guint i = 0; i < n_chunks; i++)
    g_async_queue_push_front(reader->empty, chunks[i]);
  return !is_last;
}

void
fw_reader_feed(FwReader *reader, gint64 timeout_us)
{
  Chunk *chunk = g_async_queue_timeout_pop(reader->full, MAX(timeout_us, 0));

  if (chunk)
    feed_chunks(reader, chunk);
}

void
fw_reader_finish(FwReader *reader)
{
  g_atomic_int_set(&reader->is_ending, TRUE);
  while (feed_chunks(reader, g_async_queue_pop(reader->full)))
    continue;
  g_thread_join(reader->thread);
  g_async_queue_unref(reader->full);
  g_async_queue_unref(reader->empty);
  g_free(reader);
}
