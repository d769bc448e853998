#include "capture/perf/ring.h"

#include "events/attr.h"

#include <sys/mman.h>

gboolean
fw_ring_open(FwRing *ring, guint cpu, gsize size, gboolean for_bpf)
{
  struct perf_event_attr attr =
      fw_attr_base(PERF_TYPE_SOFTWARE, for_bpf ? PERF_COUNT_SW_BPF_OUTPUT : PERF_COUNT_SW_DUMMY);
  gsize page = getpagesize();
  guint8 *memory;

  attr.watermark = 1;
  attr.wakeup_watermark = size / 8;
  if (for_bpf) {
    attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_RAW;
    attr.sample_period = 1;
    attr.disabled = 0;
  }
  *ring = (FwRing){.fd = fw_perf_open(&attr, for_bpf ? -1 : 0, (int)cpu, -1, 0), .size = size};
  memory = ring->fd >= 0 ? mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0)
                         : MAP_FAILED;
  if (memory == MAP_FAILED) {
    fw_close(&ring->fd);
    return FALSE;
  }
  ring->page = (struct perf_event_mmap_page *)memory;
  ring->data = memory + page;
  return TRUE;
}

void
fw_ring_close(FwRing *ring)
{
  if (ring->page) {
    munmap(ring->page, getpagesize() + ring->size);
    fw_close(&ring->fd);
  }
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
