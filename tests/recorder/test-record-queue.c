/* The queue between the rings and the decoder gives back what it was given, however long the
 * decoder is held up. */
#include "recorder/record-queue.h"
#include "tests/support/support.h"

#define RECORD_BYTES (40 * 1024UL)
#define RECORD_WORDS (RECORD_BYTES / sizeof(guint64))

typedef struct {
  FwRecordQueue *queue;
  guint64 n_records;
  gboolean are_alike; /* as the snapshots of one stack are, which differ only at their top */
} Stream;

static void
make_record(const Stream *stream, guint64 number, guint64 *words)
{
  const guint64 multiplier = 6364136223846793005ULL;
  guint64 state = stream->are_alike ? 1 : number + 1;

  words[0] = number;
  for (gsize i = 1; i < RECORD_WORDS; i++) {
    state = state * multiplier + 1;
    words[i] = state;
  }
}

static gpointer
write_records(gpointer data)
{
  Stream *stream = data;

  for (guint64 number = 0; number < stream->n_records; number++) {
    make_record(stream, number, (guint64 *)fw_record_queue_room(stream->queue));
    fw_record_queue_advance(stream->queue, RECORD_BYTES);
  }
  fw_record_queue_close(stream->queue);
  return NULL;
}

static void
assert_gives_all(const Stream *stream)
{
  static guint64 expected[RECORD_WORDS];
  gboolean has_more = TRUE;
  guint64 number = 0;

  while (has_more) {
    FwChunk *chunk = fw_record_queue_take(stream->queue, G_TIME_SPAN_MINUTE);

    g_assert_nonnull(chunk);
    for (gsize at = 0; at < chunk->used; at += RECORD_BYTES) {
      make_record(stream, number++, expected);
      g_assert_cmpmem(chunk->records + at, RECORD_BYTES, expected, RECORD_BYTES);
    }
    has_more = !chunk->is_last;
    fw_record_queue_give_back(stream->queue, chunk);
  }
  g_assert_cmpuint(number, ==, stream->n_records);
}

/* All is written before anything is taken, so a queue that got full would wait for ever. */
static void
test_more_than_its_room(void)
{
  Stream stream = {.queue = fw_record_queue_new(), .n_records = 20000, .are_alike = TRUE};

  write_records(&stream);
  assert_gives_all(&stream);
  fw_record_queue_free(stream.queue);
}

static void
test_records_that_do_not_pack(void)
{
  Stream stream = {.queue = fw_record_queue_new(), .n_records = 1000};

  write_records(&stream);
  assert_gives_all(&stream);
  fw_record_queue_free(stream.queue);
}

static void
test_two_threads(void)
{
  Stream stream = {.queue = fw_record_queue_new(), .n_records = 5000, .are_alike = TRUE};
  GThread *writer = g_thread_new("writer", write_records, &stream);

  assert_gives_all(&stream);
  g_thread_join(writer);
  g_assert_null(fw_record_queue_take(stream.queue, 0));
  fw_record_queue_free(stream.queue);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/record-queue/more-than-its-room", test_more_than_its_room);
  g_test_add_func("/record-queue/records-that-do-not-pack", test_records_that_do_not_pack);
  g_test_add_func("/record-queue/two-threads", test_two_threads);
  return support_run(NULL);
}
