#include "import/order.h"

#include "model/heap.h"

#include "model/output.h"

/* What a waiting record costs beside its own bytes. */
#define OVERHEAD_BYTES 48
#define STAMP_BYTES 16
#define RUN_BUFFER_BYTES (2 * (G_MAXUINT16 + STAMP_BYTES))

/* A sorted stretch of the temporary file. Each record follows its time and its arrival. */
typedef struct {
  guint64 offset, end; /* of what is not buffered */
  gsize at, filled;
  guint8 buffer[RUN_BUFFER_BYTES];
} Run;

struct FwOrder {
  FwHeap records; /* copies */
  FwHeap runs;    /* by their next record */
  gsize bytes, max_bytes;
  FILE *spill;
  gpointer given; /* the last record that was popped */
};

FwOrder *
fw_order_new(gsize memory_bytes)
{
  return g_memdup2(&(FwOrder){.max_bytes = memory_bytes}, sizeof(FwOrder));
}

void
fw_order_free(FwOrder *order)
{
  for (gsize i = 0; i < order->records.length; i++)
    g_free(order->records.items[i].data);
  for (gsize i = 0; i < order->runs.length; i++)
    g_free(order->runs.items[i].data);
  fw_heap_clear(&order->records);
  fw_heap_clear(&order->runs);
  if (order->spill)
    fclose(order->spill);
  g_free(order->given);
  g_free(order);
}

static void
queue_run(FwOrder *order, Run *run)
{
  FwHeapItem item = {.data = run};

  if (run->filled - run->at < RUN_BUFFER_BYTES / 2 && run->offset < run->end) {
    gsize length;

    memmove(run->buffer, run->buffer + run->at, run->filled -= run->at);
    length = MIN(RUN_BUFFER_BYTES - run->filled, run->end - run->offset);
    if (pread(fileno(order->spill), run->buffer + run->filled, length, (off_t)run->offset) !=
        (gssize)length)
      g_error("The temporary file cannot be read back: %s", g_strerror(errno));
    run->at = 0;
    run->filled += length;
    run->offset += length;
  }
  if (run->at == run->filled) {
    g_free(run);
    return;
  }
  memcpy(&item, run->buffer + run->at, STAMP_BYTES);
  fw_heap_push_item(&order->runs, item);
}

static gboolean
spill(FwOrder *order, GError **error)
{
  Run *run;

  if (!order->spill && !(order->spill = fw_open_scratch(error)))
    return FALSE;
  run = g_new0(Run, 1);
  run->offset = ftello(order->spill);
  for (order->bytes = 0; order->records.length > 0;) {
    FwHeapItem item = fw_heap_pop(&order->records);

    fwrite(&item, 1, STAMP_BYTES, order->spill);
    fwrite(item.data, 1, fw_record_header(item.data).size, order->spill);
    g_free(item.data);
  }
  run->end = ftello(order->spill);
  if (fflush(order->spill) != 0 || ferror(order->spill)) {
    g_free(run);
    return fw_fail_scratch(error);
  }
  queue_run(order, run);
  return TRUE;
}

gboolean
fw_order_push(FwOrder *order, guint64 time, FwRecord record, GError **error)
{
  gsize size = fw_record_header(record).size;

  fw_heap_push(&order->records, time, g_memdup2(record, size));
  order->bytes += size + OVERHEAD_BYTES;
  return order->bytes <= order->max_bytes || spill(order, error);
}

FwRecord
fw_order_pop(FwOrder *order, guint64 limit)
{
  /* At equal times a spilled record is first, since it came before all that are in memory. */
  gboolean from_run =
      order->runs.length > 0 &&
      (order->records.length == 0 || order->runs.items[0].time <= order->records.items[0].time);
  FwHeap *heap = from_run ? &order->runs : &order->records;

  g_clear_pointer(&order->given, g_free);
  if (heap->length == 0 || heap->items[0].time > limit)
    return NULL;
  if (from_run) {
    Run *run = fw_heap_pop(heap).data;
    FwRecord record = run->buffer + run->at + STAMP_BYTES;

    order->given = g_memdup2(record, fw_record_header(record).size);
    run->at += STAMP_BYTES + fw_record_header(record).size;
    queue_run(order, run);
  } else {
    order->given = fw_heap_pop(heap).data;
    order->bytes -= fw_record_header(order->given).size + OVERHEAD_BYTES;
  }
  return order->given;
}
