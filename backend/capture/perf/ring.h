/* One perf ring buffer, which all events of a CPU write to. Private to this folder. One thread. */
#pragma once

#include "base/base.h"
#include "model/perf-abi.h"

typedef struct {
  int fd; /* of the event that owns the buffer */
  struct perf_event_mmap_page *page;
  guint8 *data;
  guint64 size;
  guint64 at, head; /* what is being read */
  guint64 released; /* before this, the kernel may write again */
} FwRing;

/* With @for_bpf, its owner is an event that BPF programs can write to. @size is a power of two.
 * Sets errno. */
gboolean fw_ring_open(FwRing *ring, guint cpu, gsize size, gboolean for_bpf);
void fw_ring_close(FwRing *ring);

static inline void
fw_ring_refresh(FwRing *ring)
{
  ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static inline void
fw_ring_release(FwRing *ring)
{
  ring->released = ring->at;
  __atomic_store_n(&ring->page->data_tail, ring->at, __ATOMIC_RELEASE);
}

/* Records are aligned, so no word lies across the buffer's end. */
static inline gconstpointer
fw_ring_word(const FwRing *ring, guint64 position)
{
  return ring->data + (position & (ring->size - 1));
}

/* The record at @position, in one piece: in the ring, or in the 64 KiB at @spare. */
const guint8 *fw_ring_record(const FwRing *ring, guint64 position, guint8 *spare);
