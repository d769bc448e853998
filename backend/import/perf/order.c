#include "import/perf/order.h"

#include "base/output.h"
#include "base/time-queue.h"

/* Before each record that waits: its time and its arrival, as in an FwTimeQueueItem. */
#define STAMP_BYTES 16
#define MAX_ENTRY_BYTES (STAMP_BYTES + G_MAXUINT16)
#define RUN_BYTES (2UL * MAX_ENTRY_BYTES)
/* What a run costs beside its records. */
#define RUN_OVERHEAD_BYTES 160

/* Records in time order. One CPU's buffer is such a run, so there are far fewer runs than records.
 */
typedef struct {
  GByteArray *entries;
  guint at;
  guint64 offset, end; /* the rest of it, in the temporary file */
} Run;

struct FwOrder {
  FwTimeQueue runs[2]; /* by their next record: those in memory, and those in the file */
  Run *growing;        /* or NULL */
  guint64 latest;      /* in @growing */
  guint64 arrivals;
  Run *popped; /* it holds the record that was given out last */
  FwTimeQueue *popped_from;
  gsize bytes, max_bytes;
  FILE *spill;
};

enum { IN_MEMORY, IN_FILE };

FwOrder *
fw_order_new(gsize memory_bytes)
{
  return g_memdup2(&(FwOrder){.max_bytes = memory_bytes}, sizeof(FwOrder));
}

static void
free_run(Run *run)
{
  g_byte_array_unref(run->entries);
  g_free(run);
}

void
fw_order_free(FwOrder *order)
{
  for (FwTimeQueue *heap = order->runs; heap < order->runs + G_N_ELEMENTS(order->runs); heap++) {
    for (gsize i = 0; i < heap->length; i++)
      free_run(heap->items[i].data);
    fw_time_queue_clear(heap);
  }
  g_clear_pointer(&order->popped, free_run);
  if (order->spill)
    fclose(order->spill);
  g_free(order);
}

static void
queue_run(FwOrder *order, FwTimeQueue *heap, Run *run)
{
  FwTimeQueueItem item = {.data = run};

  if (run->offset < run->end && run->entries->len - run->at < MAX_ENTRY_BYTES) {
    guint kept = g_byte_array_remove_range(run->entries, 0, run->at)->len;
    gsize length = MIN(RUN_BYTES - kept, run->end - run->offset);

    if (pread(fileno(order->spill), g_byte_array_set_size(run->entries, kept + length)->data + kept,
              length, (off_t)run->offset) != (gssize)length)
      g_error("The temporary file cannot be read back: %s", g_strerror(errno));
    run->at = 0;
    run->offset += length;
  }
  if (run->at < run->entries->len) {
    memcpy(&item, run->entries->data + run->at, STAMP_BYTES);
    fw_time_queue_push_item(heap, item);
    return;
  }
  order->bytes -= heap == &order->runs[IN_MEMORY] ? run->entries->len + RUN_OVERHEAD_BYTES : 0;
  order->growing = order->growing == run ? NULL : order->growing;
  free_run(run);
}

static void
return_popped(FwOrder *order)
{
  if (order->popped)
    queue_run(order, order->popped_from, g_steal_pointer(&order->popped));
}

static FwRecord
pop_from(FwOrder *order, FwTimeQueue *heap)
{
  Run *run = order->popped = fw_time_queue_pop(heap).data;
  FwRecord record = run->entries->data + run->at + STAMP_BYTES;

  order->popped_from = heap;
  run->at += STAMP_BYTES + fw_record_header(record).size;
  return record;
}

static gboolean
spill(FwOrder *order, GError **error)
{
  Run run = {0};

  if (!order->spill && !(order->spill = fw_open_scratch(error)))
    return FALSE;
  run.offset = ftello(order->spill);
  for (; order->runs[IN_MEMORY].length > 0; return_popped(order)) {
    FwRecord record = pop_from(order, &order->runs[IN_MEMORY]);

    fwrite(record - STAMP_BYTES, 1, STAMP_BYTES + fw_record_header(record).size, order->spill);
  }
  run.end = ftello(order->spill);
  if (fflush(order->spill) != 0 || ferror(order->spill))
    return fw_fail_scratch(error);
  run.entries = g_byte_array_new();
  queue_run(order, &order->runs[IN_FILE], g_memdup2(&run, sizeof run));
  return TRUE;
}

gboolean
fw_order_push(FwOrder *order, guint64 time, FwRecord record, GError **error)
{
  FwTimeQueueItem item = {time, order->arrivals++};
  guint size = fw_record_header(record).size;

  return_popped(order);
  if (!order->growing || time < order->latest ||
      order->growing->entries->len > RUN_BYTES - MAX_ENTRY_BYTES) {
    item.data = order->growing = g_memdup2(&(Run){g_byte_array_new()}, sizeof(Run));
    order->bytes += RUN_OVERHEAD_BYTES;
    fw_time_queue_push_item(&order->runs[IN_MEMORY], item);
  }
  g_byte_array_append(g_byte_array_append(order->growing->entries, (guint8 *)&item, STAMP_BYTES),
                      record, size);
  order->latest = time;
  order->bytes += STAMP_BYTES + size;
  return order->bytes <= order->max_bytes || spill(order, error);
}

FwRecord
fw_order_pop(FwOrder *order, guint64 limit)
{
  FwTimeQueue *memory = &order->runs[IN_MEMORY], *file = &order->runs[IN_FILE], *heap;

  return_popped(order);
  /* At equal times a record in the file is first, since it came before all that are in memory. */
  heap = file->length > 0 && (memory->length == 0 || file->items[0].time <= memory->items[0].time)
             ? file
             : memory;
  return heap->length > 0 && heap->items[0].time <= limit ? pop_from(order, heap) : NULL;
}
