#include "capture/perf/rings.h"

#include "base/time-queue.h"

#include <poll.h>
#include <sys/ioctl.h>

#define SMALLEST_RING (64 * 1024UL)
#define LARGEST_TRACKING_RING (1024 * 1024UL)

/* Where fw_attr_base() puts things: in a sample, a note and the trailer of any other record. */
#define ID_OFFSET 8
#define TIME_OFFSET 32
#define NOTE_OFFSET 16
#define TIME_FROM_END 24

typedef struct {
  FwRing ring;
  guint64 owner_id;
  guint64 *notes; /* for each event, 1 + the position of the note that awaits its sample */
} Lane;

struct FwRings {
  Lane *lanes; /* a CPU's tracking ring, then its sample ring */
  struct pollfd *polled;
  guint n_lanes, n_events;
  FwTimeQueue heap;
  _Alignas(8) guint8 spare_record[G_MAXUINT16 + 1], spare_note[G_MAXUINT16 + 1];
};

static gboolean
open_all(FwRings *rings, const GArray *cpus, gsize size, gboolean for_bpf)
{
  for (guint i = 0; i < rings->n_lanes; i++)
    fw_ring_close(&rings->lanes[i].ring);
  for (guint i = 0; i < rings->n_lanes; i++) {
    Lane *lane = &rings->lanes[i];
    gsize bytes = i % 2 ? size : CLAMP(size / 8, SMALLEST_RING, LARGEST_TRACKING_RING);

    if (!fw_ring_open(&lane->ring, g_array_index(cpus, guint, i / 2), bytes, for_bpf && i % 2))
      return FALSE;
    ioctl(lane->ring.fd, PERF_EVENT_IOC_ID, &lane->owner_id);
    rings->polled[i] = (struct pollfd){lane->ring.fd, POLLIN};
  }
  return TRUE;
}

FwRings *
fw_rings_new(const GArray *cpus, gsize sample_bytes, guint n_events, gboolean for_bpf,
             GError **error)
{
  FwRings *rings = g_new0(FwRings, 1);

  rings->n_lanes = 2 * cpus->len;
  rings->n_events = n_events;
  rings->lanes = g_new0(Lane, rings->n_lanes);
  rings->polled = g_new0(struct pollfd, rings->n_lanes);
  for (guint i = 0; i < rings->n_lanes; i++)
    rings->lanes[i].notes = g_new0(guint64, n_events);
  for (; sample_bytes >= 2 * SMALLEST_RING; sample_bytes /= 2)
    if (open_all(rings, cpus, sample_bytes, for_bpf))
      return rings;
  g_set_error(error, FW_ERROR, FW_ERROR_LIMIT,
              _("The ring buffers cannot be made: %s. End other recordings, or raise "
                "kernel.perf_event_mlock_kb."),
              g_strerror(errno));
  fw_rings_free(rings);
  return NULL;
}

void
fw_rings_free(FwRings *rings)
{
  for (guint i = 0; i < rings->n_lanes; i++) {
    fw_ring_close(&rings->lanes[i].ring);
    g_free(rings->lanes[i].notes);
  }
  fw_time_queue_clear(&rings->heap);
  g_free(rings->lanes);
  g_free(rings->polled);
  g_free(rings);
}

int
fw_rings_fd(const FwRings *rings, guint index, gboolean for_samples)
{
  return rings->lanes[2 * index + (for_samples != 0)].ring.fd;
}

void
fw_rings_wait(FwRings *rings, int timeout_ms)
{
  poll(rings->polled, rings->n_lanes, timeout_ms);
}

static guint64
word(const FwRing *ring, guint offset)
{
  return *(const guint64 *)fw_ring_word(ring, ring->at + offset);
}

/* Steps over notes, and gives the time of the record after them. FALSE if there is none yet. */
static gboolean
peek(const FwRings *rings, Lane *lane, guint64 *time)
{
  FwRing *ring = &lane->ring;

  while (ring->at < ring->head) {
    const struct perf_event_header *header = fw_ring_word(ring, ring->at);
    const struct fw_note *note = fw_ring_word(ring, ring->at + NOTE_OFFSET);

    if (header->type != PERF_RECORD_SAMPLE) {
      /* A loss may be reported through the ring's owner, which has no time. */
      *time = header->type == PERF_RECORD_LOST ? 0 : word(ring, header->size - TIME_FROM_END);
      return TRUE;
    }
    if (word(ring, ID_OFFSET) != lane->owner_id) {
      *time = word(ring, TIME_OFFSET);
      return TRUE;
    }
    if (note->event == FW_ALLOCATION_EVENT) {
      *time = word(ring, NOTE_OFFSET + offsetof(struct fw_allocation, time));
      return TRUE;
    }
    if (note->event < rings->n_events)
      lane->notes[note->event] = ring->at + 1;
    ring->at += header->size;
  }
  return FALSE;
}

static const guint8 *
next_record(FwRings *rings, const Lane *lane)
{
  const guint8 *record = fw_ring_record(&lane->ring, lane->ring.at, rings->spare_record);
  struct perf_event_header header = *(const struct perf_event_header *)record;

  if (header.type != PERF_RECORD_SAMPLE || word(&lane->ring, ID_OFFSET) != lane->owner_id)
    return record;
  header = (struct perf_event_header){FW_RECORD_ALLOCATION, 0,
                                      header.size - NOTE_OFFSET + sizeof header};
  memmove(rings->spare_record + sizeof header, record + NOTE_OFFSET, header.size - sizeof header);
  return memcpy(rings->spare_record, &header, sizeof header);
}

static void
consume(FwRings *rings, Lane *lane, const FwRingsReader *reader, gpointer data)
{
  FwRing *ring = &lane->ring;
  const struct perf_event_header *header = fw_ring_word(ring, ring->at);
  int event =
      header->type == PERF_RECORD_SAMPLE ? reader->event_of(word(ring, ID_OFFSET), data) : -1;
  const struct fw_note *note = NULL;

  if (event >= 0 && lane->notes[event] > ring->released) {
    note =
        (const struct fw_note *)(fw_ring_record(ring, lane->notes[event] - 1, rings->spare_note) +
                                 NOTE_OFFSET);
    lane->notes[event] = 0;
  }
  reader->record(next_record(rings, lane), event, note, data);
  ring->at += header->size;
  /* A counter's interrupt can come between another event's note and its sample. */
  for (guint i = 0; i < rings->n_events; i++)
    if (lane->notes[i] > ring->released &&
        ring->at - lane->notes[i] < 2 * sizeof rings->spare_note && ring->at < ring->head)
      return;
  fw_ring_release(ring);
}

gboolean
fw_rings_read(FwRings *rings, const FwRingsReader *reader, gpointer data)
{
  /* Read before the heads, so that whatever caused a record that is taken is in its ring too. */
  guint64 limit = fw_now_ns(), time;
  gboolean was_full = FALSE;

  for (guint i = 0; i < rings->n_lanes; i++) {
    FwRing *ring = &rings->lanes[i].ring;

    fw_ring_refresh(ring);
    was_full |= i % 2 && ring->size - (ring->head - ring->released) <= G_MAXUINT16;
    if (peek(rings, &rings->lanes[i], &time) && time <= limit)
      fw_time_queue_push(&rings->heap, time, &rings->lanes[i]);
  }
  while (rings->heap.length > 0) {
    Lane *lane = fw_time_queue_pop(&rings->heap).data;

    consume(rings, lane, reader, data);
    if (peek(rings, lane, &time) && time <= limit)
      fw_time_queue_push(&rings->heap, time, lane);
  }
  return was_full;
}
