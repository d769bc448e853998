/* The stacks that one process has sent as FwTypedCallers, by their numbers. A zeroed struct has
 * none. One thread at a time. */
#pragma once

#include "model/typed-records.h"
#include "symbols/sites/sites.h"

/* The stack of an allocation, from the allocator's caller outwards. */
typedef struct {
  guint64 ip; /* where the allocator returned to */
  FwSite **sites;
  FwFrame **frames; /* of those sites, and perhaps the mark of a cut */
  guint n_sites, n_frames;
  guint64 key; /* as FwSample's `stack_key` */
} FwBlockStack;

/* Gives @copy arrays of its own. */
void fw_block_stack_copy(FwBlockStack *copy, const FwBlockStack *stack);
void fw_block_stack_clear(FwBlockStack *stack);

typedef struct {
  guint64 *return_addresses;
  guint depth;

  /* What they mean under the mappings with this id. It is worked out when a block needs it. */
  gboolean is_resolved;
  guint64 mappings_id;
  FwBlockStack stack;
  guint32 origin; /* see origins.h */
} FwCallers;

typedef struct {
  FwIntMap places; /* from a number to 1 + an index in @all */
  GArray *all;
  gsize n_addresses;
} FwCallersTable;

void fw_callers_table_clear(FwCallersTable *table);

/* It replaces any stack with that number. */
void fw_callers_table_put(FwCallersTable *table, const FwTypedCallers *record);

/* NULL if there is none. It is valid until the table changes. */
static inline FwCallers *
fw_callers_table_get(const FwCallersTable *table, guint64 number)
{
  guint32 place = fw_int_map_get(&table->places, number);

  return place ? &g_array_index(table->all, FwCallers, place - 1) : NULL;
}
