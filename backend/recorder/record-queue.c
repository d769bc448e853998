/* Records are collected in chunks, which come back empty when they have been decoded.
 *
 * Reading a large debug file holds the decoder up for seconds. With deep stacks, samples meanwhile
 * arrive at over 100 MB a second, which would soon fill the queue. But one stack snapshot is much
 * like the next, so they compress very well. Chunks are therefore packed while the decoder is held
 * up, and unpacked when it takes them. The packed ones form one zstd stream, so that each can refer
 * to those before it.
 *
 * That costs time on both sides. So a decoder that is only a little too slow gets plain chunks,
 * until half of the room is used. */
#include "recorder/record-queue.h"

#include "capture/perf/ring.h"

#include <zstd.h>

#define CHUNK_BYTES (256 * 1024UL)
#define MAX_WAITING_BYTES (512 * 1024 * 1024UL)
/* What is packed must still be decoded after a stop, so its full size has a limit too. */
#define MAX_UNPACKED_BYTES (4ULL * 1024 * 1024 * 1024)
#define MAX_SPARE_CHUNKS 64
/* The decoder counts as held up once so many chunks have come without its taking one. */
#define CHUNKS_UNTIL_HELD_UP 64
#define MAX_PACKED_BYTES ZSTD_COMPRESSBOUND(CHUNK_BYTES)
#define FASTEST_LEVEL 1

struct FwRecordQueue {
  GMutex lock; /* guards this group */
  GCond changed;
  GQueue waiting, spare;
  gsize waiting_bytes;
  guint64 record_bytes; /* the same, when unpacked */
  guint chunks_since_taken;

  /* The writing thread's own. */
  FwChunk *filling;
  ZSTD_CCtx *packer;
  guint8 packed[MAX_PACKED_BYTES];

  ZSTD_DCtx *unpacker; /* the taking thread's own */
};

static FwChunk *
get_empty_chunk(FwRecordQueue *queue)
{
  FwChunk *chunk;

  g_mutex_lock(&queue->lock);
  chunk = g_queue_pop_head(&queue->spare);
  g_mutex_unlock(&queue->lock);
  if (!chunk)
    chunk = g_malloc(sizeof *chunk + CHUNK_BYTES);
  *chunk = (FwChunk){0};
  return chunk;
}

FwRecordQueue *
fw_record_queue_new(void)
{
  FwRecordQueue *queue = g_new0(FwRecordQueue, 1);

  g_mutex_init(&queue->lock);
  g_cond_init(&queue->changed);
  queue->packer = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(queue->packer, ZSTD_c_compressionLevel, FASTEST_LEVEL);
  queue->unpacker = ZSTD_createDCtx();
  queue->filling = get_empty_chunk(queue);
  return queue;
}

void
fw_record_queue_free(FwRecordQueue *queue)
{
  g_queue_clear_full(&queue->spare, g_free);
  ZSTD_freeCCtx(queue->packer);
  ZSTD_freeDCtx(queue->unpacker);
  g_cond_clear(&queue->changed);
  g_mutex_clear(&queue->lock);
  g_free(queue);
}

static gsize
memory_of(const FwChunk *chunk)
{
  return chunk->packed_bytes > 0 ? chunk->packed_bytes : CHUNK_BYTES;
}

static void
push(FwRecordQueue *queue, FwChunk *chunk)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);

  while (queue->waiting_bytes >= MAX_WAITING_BYTES || queue->record_bytes >= MAX_UNPACKED_BYTES)
    g_cond_wait(&queue->changed, &queue->lock);
  g_queue_push_tail(&queue->waiting, chunk);
  queue->waiting_bytes += memory_of(chunk);
  queue->record_bytes += chunk->used;
  queue->chunks_since_taken++;
  g_cond_broadcast(&queue->changed);
}

static gboolean
should_pack(FwRecordQueue *queue)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);

  return queue->chunks_since_taken >= CHUNKS_UNTIL_HELD_UP ||
         queue->waiting_bytes >= MAX_WAITING_BYTES / 2;
}

/* Returns a packed copy of @chunk. */
static FwChunk *
pack(FwRecordQueue *queue, const FwChunk *chunk)
{
  ZSTD_inBuffer in = {.src = chunk->records, .size = chunk->used};
  ZSTD_outBuffer out = {.dst = queue->packed, .size = MAX_PACKED_BYTES};
  gsize bytes_left = ZSTD_compressStream2(queue->packer, &out, &in, ZSTD_e_flush);
  FwChunk *copy = g_malloc(sizeof *copy + out.pos);

  g_assert(bytes_left == 0);
  *copy = (FwChunk){.used = chunk->used, .packed_bytes = out.pos};
  memcpy(copy->records, queue->packed, out.pos);
  return copy;
}

/* Frees @packed. */
static FwChunk *
unpack(FwRecordQueue *queue, FwChunk *packed)
{
  FwChunk *chunk = get_empty_chunk(queue);
  ZSTD_inBuffer in = {.src = packed->records, .size = packed->packed_bytes};
  ZSTD_outBuffer out = {.dst = chunk->records, .size = CHUNK_BYTES};

  ZSTD_decompressStream(queue->unpacker, &out, &in);
  g_assert(in.pos == in.size && out.pos == packed->used);
  chunk->used = out.pos;
  g_free(packed);
  return chunk;
}

static void
hand_over(FwRecordQueue *queue)
{
  if (should_pack(queue)) {
    push(queue, pack(queue, queue->filling));
    queue->filling->used = 0;
  } else {
    push(queue, queue->filling);
    queue->filling = get_empty_chunk(queue);
  }
}

guint8 *
fw_record_queue_room(FwRecordQueue *queue)
{
  if (CHUNK_BYTES - queue->filling->used < FW_MAX_RECORD_BYTES)
    hand_over(queue);
  return queue->filling->records + queue->filling->used;
}

void
fw_record_queue_advance(FwRecordQueue *queue, gsize bytes)
{
  queue->filling->used += bytes;
}

void
fw_record_queue_flush_if_empty(FwRecordQueue *queue)
{
  gboolean is_empty;

  g_mutex_lock(&queue->lock);
  is_empty = g_queue_is_empty(&queue->waiting);
  g_mutex_unlock(&queue->lock);
  if (is_empty && queue->filling->used > 0)
    hand_over(queue);
}

void
fw_record_queue_close(FwRecordQueue *queue)
{
  queue->filling->is_last = TRUE;
  push(queue, g_steal_pointer(&queue->filling));
}

static FwChunk *
pop(FwRecordQueue *queue, gint64 timeout_us)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
  gint64 deadline = g_get_monotonic_time() + timeout_us;
  FwChunk *chunk;

  while (g_queue_is_empty(&queue->waiting)) {
    if (timeout_us <= 0 || !g_cond_wait_until(&queue->changed, &queue->lock, deadline))
      return NULL;
  }
  chunk = g_queue_pop_head(&queue->waiting);
  queue->waiting_bytes -= memory_of(chunk);
  queue->record_bytes -= chunk->used;
  queue->chunks_since_taken = 0;
  g_cond_broadcast(&queue->changed);
  return chunk;
}

FwChunk *
fw_record_queue_take(FwRecordQueue *queue, gint64 timeout_us)
{
  FwChunk *chunk = pop(queue, timeout_us);

  return chunk && chunk->packed_bytes > 0 ? unpack(queue, chunk) : chunk;
}

void
fw_record_queue_give_back(FwRecordQueue *queue, FwChunk *chunk)
{
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);

  /* At the front, so that chunks that are still in the cache are used first. */
  if (queue->spare.length < MAX_SPARE_CHUNKS)
    g_queue_push_head(&queue->spare, chunk);
  else
    g_free(chunk);
}
