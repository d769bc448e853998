/* Arrays with an item for each sample, and passes over them on several cores. Any thread. */
#pragma once

#include "base/base.h"

/* The array is zeroed, and is freed with g_free(). A large one gets huge pages, because faulting in
 * small ones would take longer than most passes over it. */
gpointer fw_bulk_alloc(gsize n_items, gsize item_bytes);
#define fw_bulk_new(Type, n_items) ((Type *)fw_bulk_alloc(n_items, sizeof(Type)))

/* The new items are not zeroed. */
gpointer fw_bulk_resize(gpointer items, gsize n_items, gsize item_bytes);

#define FW_MAX_PARTS 8

/* How many parts a pass over @n_items is worth. */
guint fw_bulk_parts(gsize n_items);

/* Cuts the items into @n_parts, calls @func for all parts in parallel, and waits for them. Part 0
 * runs on this thread. If fw_bulk_parts() gave @n_parts, each part starts at a multiple of
 * FW_PART_ALIGNMENT, so that no two share a word of a bit set or a segment of a column. */
#define FW_PART_ALIGNMENT 1024
typedef void (*FwPartFunc)(gpointer data, guint part, gsize from, gsize to);
void fw_bulk_run(gsize n_items, guint n_parts, FwPartFunc func, gpointer data);

static inline void
fw_bulk_pass(gsize n_items, FwPartFunc func, gpointer data)
{
  fw_bulk_run(n_items, fw_bulk_parts(n_items), func, data);
}
