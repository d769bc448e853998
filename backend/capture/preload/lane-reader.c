/* A priority queue has each lane by the time of its next message. Mostly one lane has a long run of
 * messages before any other's, so the current lane stays outside the queue until it is overtaken.
 */
#include "capture/preload/lane-reader.h"

#include "base/base.h"
#include "base/time-queue.h"

/* A lane's tail is in a cache line that its writer reads, and so is not moved for every message. */
#define WORDS_BETWEEN_RELEASES 1024
/* A writer adds a little to the time where the clock is coarse. */
#define CLOCK_SLACK_NS 1000000

typedef struct {
  FwLane *shared;
  const guint64 *words;
  guint64 at, released, head;
  guint64 time; /* of the message at @at */
} Lane;

struct FwLaneReader {
  FwShared *shared;
  guint64 lane_words;
  guint64 start_ns, latest_ns; /* between which every message of this read was written */
  guint64 n_reads, n_damaged;
  Lane *current; /* or NULL */
  FwTimeQueue queue;
  FwMessage message;
  Lane lanes[FW_N_LANES];
};

FwLaneReader *
fw_lane_reader_new(FwShared *shared, guint64 lane_bytes, guint64 start_ns)
{
  FwLaneReader *reader = g_new0(FwLaneReader, 1);
  const guint64 *words = (const guint64 *)((const guint8 *)shared + FW_SHARED_HEADER_BYTES);

  reader->shared = shared;
  reader->lane_words = lane_bytes / sizeof(guint64);
  reader->start_ns = start_ns;
  for (guint i = 0; i < FW_N_LANES; i++)
    reader->lanes[i] = (Lane){.shared = &shared->lanes[i], .words = words + i * reader->lane_words};
  return reader;
}

void
fw_lane_reader_free(FwLaneReader *reader)
{
  fw_time_queue_clear(&reader->queue);
  g_free(reader);
}

static inline guint64
word_at(const FwLaneReader *reader, const Lane *lane, guint64 position)
{
  return __atomic_load_n(&lane->words[position & (reader->lane_words - 1)], __ATOMIC_RELAXED);
}

static void
release(FwLaneReader *reader, Lane *lane)
{
  if (lane->released == lane->at)
    return;
  lane->released = lane->at;
  __atomic_store_n(&lane->shared->tail, lane->at, __ATOMIC_RELEASE);
  __atomic_store_n(&reader->shared->n_reads, ++reader->n_reads, __ATOMIC_RELAXED);
}

/* Nothing says where the next message starts, but the head does lie between two. */
static void
skip_lane(FwLaneReader *reader, Lane *lane)
{
  reader->n_damaged++;
  lane->at = lane->head;
}

/* Finds the time of the lane's next message. Returns FALSE if it has none. */
static inline gboolean
peek(FwLaneReader *reader, Lane *lane)
{
  if (lane->at == lane->head) {
    release(reader, lane);
    return FALSE;
  }
  lane->time = word_at(reader, lane, lane->at + 1);
  /* A message from the future would hold up its lane, so it is taken at once, and dropped. */
  if (lane->time > reader->latest_ns)
    lane->time = 0;
  return TRUE;
}

void
fw_lane_reader_refresh(FwLaneReader *reader)
{
  for (guint i = 0; i < FW_N_LANES; i++) {
    Lane *lane = &reader->lanes[i];

    lane->head = __atomic_load_n(&lane->shared->head, __ATOMIC_ACQUIRE) & ~FW_LANE_IS_TAKEN;
    if (lane->head - lane->at > reader->lane_words)
      skip_lane(reader, lane);
  }
  reader->latest_ns = fw_now_ns() + CLOCK_SLACK_NS;
  reader->current = NULL;
  reader->queue.length = 0;
  for (guint i = 0; i < FW_N_LANES; i++) {
    Lane *lane = &reader->lanes[i];

    if (peek(reader, lane))
      fw_time_queue_push(&reader->queue, lane->time, lane);
  }
}

/* The lane with the earliest message, or NULL. */
static inline Lane *
choose_lane(FwLaneReader *reader)
{
  FwTimeQueue *queue = &reader->queue;
  Lane *lane = reader->current;

  if (queue->length == 0 || (lane && lane->time <= queue->items[0].time))
    return lane;
  if (lane)
    fw_time_queue_push(queue, lane->time, lane);
  reader->current = fw_time_queue_pop(queue).data;
  return reader->current;
}

/* Steps over the lane's next message. Returns whether it was copied. */
static inline gboolean
take_message(FwLaneReader *reader, Lane *lane)
{
  FwMessage *message = &reader->message;
  guint n_body_words;

  message->tag.word = word_at(reader, lane, lane->at);
  message->time = lane->time;
  n_body_words = message->tag.n_body_words;
  if (n_body_words > FW_MAX_BODY_WORDS ||
      FW_MESSAGE_START_WORDS + n_body_words > lane->head - lane->at) {
    skip_lane(reader, lane);
    return FALSE;
  }
  for (guint i = 0; i < n_body_words; i++)
    message->body[i] = word_at(reader, lane, lane->at + FW_MESSAGE_START_WORDS + i);
  lane->at += FW_MESSAGE_START_WORDS + n_body_words;
  if (lane->at - lane->released >= WORDS_BETWEEN_RELEASES)
    release(reader, lane);
  if (message->time >= reader->start_ns)
    return TRUE;
  reader->n_damaged++;
  return FALSE;
}

const FwMessage *
fw_lane_reader_next(FwLaneReader *reader, guint64 time)
{
  while (TRUE) {
    Lane *lane = choose_lane(reader);
    gboolean is_copied;

    if (!lane || lane->time > time)
      return NULL;
    is_copied = take_message(reader, lane);
    if (!peek(reader, lane))
      reader->current = NULL;
    if (is_copied)
      return &reader->message;
  }
}

guint64
fw_lane_reader_count_damage(const FwLaneReader *reader)
{
  return reader->n_damaged;
}
