/* The reading thread copies records into the queue, without the unused room of their stack
 * snapshots. The main thread takes them from there in chunks. */
#include "recorder/reader.h"

#include "recorder/record-queue.h"

/* A backlog is decoded in batches, with one unwinding thread for every few chunks. */
#define MAX_CHUNKS_IN_BATCH 64
#define CHUNKS_FOR_A_THREAD 8
/* Short, so that the files of a short-lived process are looked for while it still runs. */
#define POLL_MS 20

struct FwReader {
  FwCapture *capture;
  FwDecoder *decoder;
  GThread *thread;
  FwRecordQueue *queue;
  gint is_ending;
  guint n_cpus;

  GMutex lock; /* guards these three, which are 0 until they are known */
  GSocket *helper;
  guint64 deadline_ns, end_ns;
};

/* Returns the size of the @copy, which is 0 for a sample of no known stream. */
static gsize
copy_sample(const FwReader *reader, FwRecord record, const FwStackCopy *stack, guint8 *copy)
{
  const FwStream *stream = fw_decoder_stream(reader->decoder, record);
  FwCursor snapshot = {0};

  if (!stream)
    return 0;
  if (!stream->stack_comes_apart)
    return fw_layout_copy_compact(&stream->attr, record, copy);
  if (stack && stack->bytes)
    snapshot = (FwCursor){.at = stack->bytes, .end = stack->bytes + stack->length};
  return fw_layout_copy_with_stack(&stream->attr, record, snapshot, copy);
}

static void
enqueue(const guint8 *record, const FwStackCopy *stack, gpointer data)
{
  FwReader *reader = data;
  struct perf_event_header header = fw_record_header(record);
  guint8 *copy = fw_record_queue_room(reader->queue);
  gsize size = header.size;

  if (header.type == PERF_RECORD_SAMPLE)
    size = copy_sample(reader, record, stack, copy);
  else
    memcpy(copy, record, size);
  fw_record_queue_advance(reader->queue, size);
}

void
fw_reader_watch_for_end(FwReader *reader, GSocket *helper, guint64 start_ns, guint64 duration_ns)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->lock);

  reader->helper = helper;
  if (duration_ns > 0)
    reader->deadline_ns = start_ns + MIN(duration_ns, G_MAXINT64);
}

guint64
fw_reader_stop_capture(FwReader *reader)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->lock);

  if (reader->end_ns == 0) {
    fw_capture_stop(reader->capture);
    reader->end_ns = fw_now_ns();
  }
  return reader->end_ns;
}

static gboolean
is_time_to_stop(FwReader *reader)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->lock);

  if (reader->deadline_ns != 0 && fw_now_ns() >= reader->deadline_ns)
    return TRUE;
  /* All that the helper ever says is to stop. Its message is left for the main thread. */
  return reader->helper && g_socket_condition_check(reader->helper, G_IO_IN | G_IO_HUP);
}

static gpointer
read_until_ended(gpointer data)
{
  FwReader *reader = data;
  const FwRecordOutput output = {.write = enqueue, .data = reader};

  while (!g_atomic_int_get(&reader->is_ending)) {
    fw_capture_wait(reader->capture, POLL_MS);
    if (is_time_to_stop(reader))
      fw_reader_stop_capture(reader);
    fw_capture_read(reader->capture, &output);
    fw_record_queue_flush_if_empty(reader->queue);
  }
  fw_capture_read_rest(reader->capture, &output);
  fw_record_queue_close(reader->queue);
  return NULL;
}

FwReader *
fw_reader_start(FwCapture *capture, FwDecoder *decoder)
{
  FwReader *reader = g_new0(FwReader, 1);

  reader->capture = capture;
  reader->decoder = decoder;
  reader->n_cpus = g_get_num_processors();
  g_mutex_init(&reader->lock);
  reader->queue = fw_record_queue_new();
  reader->thread = g_thread_new("reader", read_until_ended, reader);
  return reader;
}

static void
list_records(FwChunk *chunk, GPtrArray *records)
{
  gsize at = 0;

  while (at < chunk->used) {
    guint8 *record = chunk->records + at;

    g_ptr_array_add(records, record);
    at += fw_record_header(record).size;
  }
}

/* Decodes @first, and the chunks that wait behind it. Returns whether more can come. */
static gboolean
feed_batch(FwReader *reader, FwChunk *first)
{
  g_autoptr(GPtrArray) records = g_ptr_array_new();
  FwChunk *chunks[MAX_CHUNKS_IN_BATCH] = {first};
  guint n_chunks = 1;
  gboolean is_last;
  guint n_threads;

  while (n_chunks < MAX_CHUNKS_IN_BATCH) {
    FwChunk *next = fw_record_queue_take(reader->queue, 0);

    if (!next)
      break;
    chunks[n_chunks++] = next;
  }
  is_last = chunks[n_chunks - 1]->is_last;
  for (guint i = 0; i < n_chunks; i++)
    list_records(chunks[i], records);

  n_threads = MIN(n_chunks / CHUNKS_FOR_A_THREAD, reader->n_cpus);
  fw_decoder_feed_many(reader->decoder, (const FwRecord *)records->pdata, records->len, n_threads);
  for (guint i = 0; i < n_chunks; i++)
    fw_record_queue_give_back(reader->queue, chunks[i]);
  return !is_last;
}

void
fw_reader_feed(FwReader *reader, gint64 timeout_us)
{
  FwChunk *chunk = fw_record_queue_take(reader->queue, timeout_us);

  if (chunk)
    feed_batch(reader, chunk);
}

void
fw_reader_finish(FwReader *reader)
{
  gboolean has_more = TRUE;

  g_atomic_int_set(&reader->is_ending, TRUE);
  while (has_more) {
    FwChunk *chunk = fw_record_queue_take(reader->queue, G_USEC_PER_SEC);

    if (chunk)
      has_more = feed_batch(reader, chunk);
  }
  g_thread_join(reader->thread);
  fw_record_queue_free(reader->queue);
  g_mutex_clear(&reader->lock);
  g_free(reader);
}
