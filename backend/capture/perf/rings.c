/* Merging the rings, and joining notes to samples.
 *
 * A sample can be named only after the records of its process's mappings, and those may be in
 * another CPU's ring. Each ring is in time order, so a priority queue of each ring's next record
 * merges them. One read takes only the records that are no later than the time at which it began.
 * Whatever caused such a record was written before that time, and so is in this read or an earlier
 * one. Later records stay in their rings. With R rings, a record costs O(log R), and is copied only
 * if it lies across the end of its buffer.
 *
 * The sampler writes a note just before each sample, to the same ring. The two are not always
 * adjacent, because another event's interrupt can come between them. So each ring remembers the
 * position of every event's latest note, and gives it to that event's next sample. If a sample was
 * lost, its note is replaced by the next one. A note is not copied while it waits; the ring is only
 * not released to the kernel. */
#include "capture/perf/rings.h"

#include "base/time-queue.h"

#include <poll.h>
#include <sys/ioctl.h>

#define SMALLEST_RING (64 * 1024UL)
#define SMALLEST_SAMPLE_RING (2 * SMALLEST_RING)
#define LARGEST_TRACKING_RING (1024 * 1024UL)
/* A ring for samples is this many times as large as one for tracking. */
#define SAMPLES_TO_TRACKING 8
/* A note that is this far behind has lost its sample, and must not hold up the ring. */
#define MAX_NOTE_DISTANCE (2 * FW_MAX_RECORD_BYTES)

/* What a BPF program writes arrives as a raw sample of the ring's owner. */
typedef struct {
  struct perf_event_header header;
  guint64 id;
  struct fw_ring_header payload;
} BpfRecord;

typedef struct {
  FwRing ring;
  guint cpu;
  FwRingUse use;
  guint64 owner_id;
  guint64 *notes; /* by event: 1 + the position of the note that awaits its sample, or 0 */
} Input;

struct FwRings {
  const GArray *cpus;
  Input *inputs; /* FW_N_RING_USES for each CPU */
  struct pollfd *polled;
  guint n_inputs, n_events;
  FwTimeQueue queue; /* of inputs, by the time of their next record */
  _Alignas(8) guint8 spare_record[FW_MAX_RECORD_BYTES];
  _Alignas(8) guint8 spare_note[FW_MAX_RECORD_BYTES];
};

/* Sets errno. */
static gboolean
open_all(FwRings *rings, gsize sample_bytes, gboolean for_bpf)
{
  gsize tracking_bytes =
      CLAMP(sample_bytes / SAMPLES_TO_TRACKING, SMALLEST_RING, LARGEST_TRACKING_RING);

  /* An earlier attempt may still hold locked memory. */
  for (guint i = 0; i < rings->n_inputs; i++)
    fw_ring_close(&rings->inputs[i].ring);
  for (guint i = 0; i < rings->n_inputs; i++) {
    Input *input = &rings->inputs[i];
    gboolean is_for_samples = input->use == FW_RING_FOR_SAMPLES;
    gsize size = is_for_samples ? sample_bytes : tracking_bytes;

    if (!fw_ring_open(&input->ring, input->cpu, size, for_bpf && is_for_samples))
      return FALSE;
    ioctl(input->ring.fd, PERF_EVENT_IOC_ID, &input->owner_id);
    rings->polled[i] = (struct pollfd){.fd = input->ring.fd, .events = POLLIN};
  }
  return TRUE;
}

FwRings *
fw_rings_new(const GArray *cpus, gsize sample_bytes, guint n_events, gboolean for_bpf,
             GError **error)
{
  FwRings *rings = g_new0(FwRings, 1);

  rings->cpus = cpus;
  rings->n_inputs = FW_N_RING_USES * cpus->len;
  rings->n_events = n_events;
  rings->inputs = g_new0(Input, rings->n_inputs);
  rings->polled = g_new0(struct pollfd, rings->n_inputs);
  for (guint i = 0; i < rings->n_inputs; i++) {
    rings->inputs[i].cpu = g_array_index(cpus, guint, i / FW_N_RING_USES);
    rings->inputs[i].use = i % FW_N_RING_USES;
    rings->inputs[i].notes = g_new0(guint64, n_events);
  }
  for (gsize size = sample_bytes; size >= SMALLEST_SAMPLE_RING; size /= 2)
    if (open_all(rings, size, for_bpf))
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
  for (guint i = 0; i < rings->n_inputs; i++) {
    fw_ring_close(&rings->inputs[i].ring);
    g_free(rings->inputs[i].notes);
  }
  fw_time_queue_clear(&rings->queue);
  g_free(rings->inputs);
  g_free(rings->polled);
  g_free(rings);
}

const GArray *
fw_rings_cpus(const FwRings *rings)
{
  return rings->cpus;
}

int
fw_rings_fd(const FwRings *rings, guint cpu_index, FwRingUse use)
{
  return rings->inputs[cpu_index * FW_N_RING_USES + use].ring.fd;
}

void
fw_rings_wait(FwRings *rings, int timeout_ms)
{
  poll(rings->polled, rings->n_inputs, timeout_ms);
}

/* The word at @offset in the ring's next record. */
static guint64
next_word(const FwRing *ring, gsize offset)
{
  return *(const guint64 *)fw_ring_word(ring, ring->at + offset);
}

static const struct perf_event_header *
next_header(const FwRing *ring)
{
  return fw_ring_word(ring, ring->at);
}

static gboolean
next_is_from_bpf(const Input *input)
{
  return next_header(&input->ring)->type == PERF_RECORD_SAMPLE &&
         next_word(&input->ring, offsetof(BpfRecord, id)) == input->owner_id;
}

static guint64
time_of_perf_record(const FwRing *ring)
{
  const struct perf_event_header *header = next_header(ring);

  switch (header->type) {
  case PERF_RECORD_SAMPLE:
    return next_word(ring, offsetof(FwSampleStart, time));
  case PERF_RECORD_LOST:
    /* A loss may be reported through the ring's owner, whose records have no time. */
    return 0;
  default:
    return next_word(ring,
                     header->size - sizeof(FwRecordTrailer) + offsetof(FwRecordTrailer, time));
  }
}

/* Steps over notes, and gives the time of the record after them. FALSE if there is none yet. */
static gboolean
peek(const FwRings *rings, Input *input, guint64 *time)
{
  FwRing *ring = &input->ring;

  while (ring->at < ring->head) {
    const struct fw_ring_header *payload;

    if (!next_is_from_bpf(input)) {
      *time = time_of_perf_record(ring);
      return TRUE;
    }
    /* Only its first word can be read in place. The time may be past the buffer's end. */
    payload = fw_ring_word(ring, ring->at + offsetof(BpfRecord, payload));
    if (payload->type != FW_RING_NOTE) {
      *time = next_word(ring, offsetof(BpfRecord, payload.time));
      return TRUE;
    }
    if (payload->event < rings->n_events)
      input->notes[payload->event] = ring->at + 1;
    ring->at += next_header(ring)->size;
  }
  return FALSE;
}

/* A note that was released may have been overwritten, and so no longer counts. */
static gboolean
has_note(const Input *input, guint event)
{
  return input->notes[event] > input->ring.released;
}

static const struct fw_ring_header *
take_note(FwRings *rings, Input *input, int event)
{
  const guint8 *record;

  if (event == FW_NO_EVENT || !has_note(input, event))
    return NULL;
  record = fw_ring_record(&input->ring, input->notes[event] - 1, rings->spare_note);
  input->notes[event] = 0;
  return &((const BpfRecord *)record)->payload;
}

/* Whether a note is waiting for a sample that may be among the records that are still unread. */
static gboolean
must_keep_notes(const FwRings *rings, const Input *input)
{
  if (input->ring.at >= input->ring.head)
    return FALSE;
  for (guint event = 0; event < rings->n_events; event++)
    if (has_note(input, event) && input->ring.at - input->notes[event] < MAX_NOTE_DISTANCE)
      return TRUE;
  return FALSE;
}

static void
consume(FwRings *rings, Input *input, guint64 time, const FwRingsReader *reader, gpointer data)
{
  FwRing *ring = &input->ring;
  const struct perf_event_header *header = next_header(ring);
  const guint8 *record = fw_ring_record(ring, ring->at, rings->spare_record);
  gboolean is_from_bpf = next_is_from_bpf(input);

  reader->advance(time, is_from_bpf ? NULL : record, data);
  if (is_from_bpf) {
    reader->probe_record(&((const BpfRecord *)record)->payload, data);
  } else if (header->type == PERF_RECORD_SAMPLE) {
    int event = reader->event_of(((const FwSampleStart *)record)->id, data);

    reader->perf_record(record, event, take_note(rings, input, event), data);
  } else {
    reader->perf_record(record, FW_NO_EVENT, NULL, data);
  }
  ring->at += header->size;
}

static void
enqueue_if_due(FwRings *rings, Input *input, guint64 limit)
{
  guint64 time;

  if (peek(rings, input, &time) && time <= limit)
    fw_time_queue_push(&rings->queue, time, input);
}

gboolean
fw_rings_read(FwRings *rings, guint64 limit, const FwRingsReader *reader, gpointer data)
{
  gboolean was_full = FALSE;

  for (guint i = 0; i < rings->n_inputs; i++) {
    Input *input = &rings->inputs[i];

    fw_ring_refresh(&input->ring);
    enqueue_if_due(rings, input, limit);
  }
  while (rings->queue.length > 0) {
    FwTimeQueueItem next = fw_time_queue_pop(&rings->queue);
    Input *input = next.data;

    consume(rings, input, next.time, reader, data);
    if (!must_keep_notes(rings, input)) {
      gboolean was_nearly_full = fw_ring_release(&input->ring);

      was_full |= was_nearly_full && input->use == FW_RING_FOR_SAMPLES;
    }
    enqueue_if_due(rings, input, limit);
  }
  return was_full;
}
