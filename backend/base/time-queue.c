#include "base/time-queue.h"

/* The queue is a binary heap in an array: no item is earlier than its parent. */

static gsize
parent_of(gsize index)
{
  return (index - 1) / 2;
}

static gsize
first_child_of(gsize index)
{
  return 2 * index + 1;
}

static gboolean
is_earlier(const FwTimeQueueItem *a, const FwTimeQueueItem *b)
{
  if (a->time != b->time)
    return a->time < b->time;
  return a->arrival < b->arrival;
}

void
fw_time_queue_push_item(FwTimeQueue *queue, FwTimeQueueItem item)
{
  gsize hole = queue->length++;

  if (queue->length > queue->capacity) {
    queue->capacity = MAX(queue->capacity * 2, 16);
    queue->items = g_renew(FwTimeQueueItem, queue->items, queue->capacity);
  }
  while (hole > 0 && is_earlier(&item, &queue->items[parent_of(hole)])) {
    queue->items[hole] = queue->items[parent_of(hole)];
    hole = parent_of(hole);
  }
  queue->items[hole] = item;
}

void
fw_time_queue_push(FwTimeQueue *queue, guint64 time, gpointer data)
{
  FwTimeQueueItem item = {.time = time, .arrival = queue->arrivals++, .data = data};

  fw_time_queue_push_item(queue, item);
}

FwTimeQueueItem
fw_time_queue_pop(FwTimeQueue *queue)
{
  FwTimeQueueItem first = queue->items[0];
  FwTimeQueueItem last = queue->items[--queue->length];
  gsize hole = 0;

  while (first_child_of(hole) < queue->length) {
    gsize child = first_child_of(hole);

    if (child + 1 < queue->length && is_earlier(&queue->items[child + 1], &queue->items[child]))
      child++;
    if (!is_earlier(&queue->items[child], &last))
      break;
    queue->items[hole] = queue->items[child];
    hole = child;
  }
  queue->items[hole] = last;
  return first;
}

void
fw_time_queue_clear(FwTimeQueue *queue)
{
  g_free(queue->items);
  *queue = (FwTimeQueue){0};
}
