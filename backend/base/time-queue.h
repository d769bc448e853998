/* A priority queue for merging records by time. Equal times leave in the order of arrival. A zeroed
 * struct is an empty heap. One thread at a time. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 time;
  guint64 arrival;
  gpointer data;
} FwHeapItem;

typedef struct {
  FwHeapItem *items; /* the earliest is first */
  gsize length, capacity;
  guint64 arrivals;
} FwHeap;

void fw_heap_push(FwHeap *heap, guint64 time, gpointer data);
/* For an item that was in a heap before, and keeps its place among equals. */
void fw_heap_push_item(FwHeap *heap, FwHeapItem item);
FwHeapItem fw_heap_pop(FwHeap *heap);
void fw_heap_clear(FwHeap *heap);
