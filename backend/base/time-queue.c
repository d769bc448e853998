#include "base/time-queue.h"

static gboolean
before(const FwTimeQueueItem *a, const FwTimeQueueItem *b)
{
  return a->time != b->time ? a->time < b->time : a->arrival < b->arrival;
}

void
fw_time_queue_push_item(FwTimeQueue *heap, FwTimeQueueItem item)
{
  gsize at = heap->length++;

  if (heap->length > heap->capacity) {
    heap->capacity = MAX(heap->capacity * 2, 16);
    heap->items = g_renew(FwTimeQueueItem, heap->items, heap->capacity);
  }
  for (; at > 0 && before(&item, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
    heap->items[at] = heap->items[(at - 1) / 2];
  heap->items[at] = item;
}

void
fw_time_queue_push(FwTimeQueue *heap, guint64 time, gpointer data)
{
  fw_time_queue_push_item(heap, (FwTimeQueueItem){time, heap->arrivals++, data});
}

FwTimeQueueItem
fw_time_queue_pop(FwTimeQueue *heap)
{
  FwTimeQueueItem first = heap->items[0], last = heap->items[--heap->length];
  gsize at = 0;

  for (gsize child = 1; child < heap->length; child = 2 * at + 1) {
    if (child + 1 < heap->length && before(&heap->items[child + 1], &heap->items[child]))
      child++;
    if (!before(&heap->items[child], &last))
      break;
    heap->items[at] = heap->items[child];
    at = child;
  }
  heap->items[at] = last;
  return first;
}

void
fw_time_queue_clear(FwTimeQueue *heap)
{
  g_free(heap->items);
  *heap = (FwTimeQueue){0};
}
