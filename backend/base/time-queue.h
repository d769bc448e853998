/* A priority queue for merging records by time. Equal times leave in the order of arrival. A zeroed
 * struct is an empty heap. One thread at a time. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 time;
  guint64 arrival;
  gpointer data;
} FwTimeQueueItem;

typedef struct {
  FwTimeQueueItem *items; /* the earliest is first */
  gsize length, capacity;
  guint64 arrivals;
} FwTimeQueue;

void fw_time_queue_push(FwTimeQueue *heap, guint64 time, gpointer data);
/* For an item that was in a heap before, and keeps its place among equals. */
void fw_time_queue_push_item(FwTimeQueue *heap, FwTimeQueueItem item);
FwTimeQueueItem fw_time_queue_pop(FwTimeQueue *heap);
void fw_time_queue_clear(FwTimeQueue *heap);
