/* One perf ring buffer, which all events of a CPU write to.
 *
 * A position counts bytes since the ring was made, and so never wraps round. Always
 * released <= at <= head. One thread. */
#pragma once

#include "base/base.h"
#include "capture/perf/abi.h"

/* A record's header has 16 bits for its size. */
#define FW_MAX_RECORD_BYTES (G_MAXUINT16 + 1UL)

typedef struct {
  int fd; /* of the event that owns the buffer */
  struct perf_event_mmap_page *page;
  guint8 *data;
  guint64 size;
  guint64 released; /* the kernel may overwrite what is before this */
  guint64 at;       /* the next record to read */
  guint64 head;     /* the end of what the kernel had written at the last refresh */
} FwRing;

/* With @for_bpf, its owner is an event that BPF programs can write to. @size is a power of two.
 * Sets errno. */
gboolean fw_ring_open(FwRing *ring, guint cpu, gsize size, gboolean for_bpf);
/* It does nothing to a ring that is zeroed or closed. */
void fw_ring_close(FwRing *ring);

static inline void
fw_ring_refresh(FwRing *ring)
{
  ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

/* Gives all that has been read back to the kernel, and returns whether the ring was nearly full
 * until then. Only a release makes room, so no overflow goes unnoticed, wherever the reader was
 * held up. */
static inline gboolean
fw_ring_release(FwRing *ring)
{
  guint64 used;

  __atomic_store_n(&ring->page->data_tail, ring->at, __ATOMIC_RELEASE);
  used = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) - ring->released;
  ring->released = ring->at;
  return used + FW_MAX_RECORD_BYTES > ring->size;
}

/* The 8 bytes at @position. Records are aligned, so no word lies across the buffer's end. */
static inline gconstpointer
fw_ring_word(const FwRing *ring, guint64 position)
{
  return ring->data + (position & (ring->size - 1));
}

/* The record at @position, in one piece. If it lies across the buffer's end, it is copied to
 * @spare, which has FW_MAX_RECORD_BYTES. */
const guint8 *fw_ring_record(const FwRing *ring, guint64 position, guint8 *spare);
