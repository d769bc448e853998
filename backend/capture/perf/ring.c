#include "capture/perf/ring.h"

#include "events/attr.h"

#include <sys/mman.h>

/* The reader is woken when one part in this many is filled. */
#define WAKEUP_FRACTION 8

/* A buffer needs an event that owns it. This one takes no samples of its own. */
static int
open_owner(guint cpu, gsize size, gboolean for_bpf)
{
  struct perf_event_attr attr = fw_attr_base(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  int pid = FW_THIS_THREAD;

  attr.watermark = 1;
  attr.wakeup_watermark = size / WAKEUP_FRACTION;
  if (for_bpf) {
    attr.config = PERF_COUNT_SW_BPF_OUTPUT;
    attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_RAW;
    attr.sample_period = 1;
    attr.disabled = 0;
    pid = FW_EVERY_THREAD;
  }
  return fw_perf_open(&attr, pid, (int)cpu, FW_NO_GROUP, 0);
}

gboolean
fw_ring_open(FwRing *ring, guint cpu, gsize size, gboolean for_bpf)
{
  fw_autofd int fd = open_owner(cpu, size, for_bpf);
  gsize page = getpagesize();
  guint8 *memory;

  if (fd < 0)
    return FALSE;
  memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (memory == MAP_FAILED)
    return FALSE;
  *ring = (FwRing){
      .fd = fw_steal_fd(&fd),
      .page = (struct perf_event_mmap_page *)memory,
      .data = memory + page,
      .size = size,
  };
  return TRUE;
}

void
fw_ring_close(FwRing *ring)
{
  if (!ring->page)
    return;
  munmap(ring->page, getpagesize() + ring->size);
  fw_close(&ring->fd);
  ring->page = NULL;
}

const guint8 *
fw_ring_record(const FwRing *ring, guint64 position, guint8 *spare)
{
  const struct perf_event_header *header = fw_ring_word(ring, position);
  gsize until_end = ring->size - (position & (ring->size - 1));

  if (G_LIKELY(header->size <= until_end))
    return (const guint8 *)header;
  memcpy(spare, header, until_end);
  memcpy(spare + until_end, ring->data, header->size - until_end);
  return spare;
}
