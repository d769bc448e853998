/* A priority queue for merging records by time. Equal times leave in the order of arrival. A zeroed
 * struct is an empty queue. One thread at a time. */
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

void fw_time_queue_push(FwTimeQueue *queue, guint64 time, gpointer data);
/* For an item that was in a queue before, and keeps its place among equals. */
void fw_time_queue_push_item(FwTimeQueue *queue, FwTimeQueueItem item);
/* The queue must not be empty. */
FwTimeQueueItem fw_time_queue_pop(FwTimeQueue *queue);
void fw_time_queue_clear(FwTimeQueue *queue);
