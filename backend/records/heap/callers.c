#include "records/heap/callers.h"

/* A process that sends more than this is not keeping to a table of its own. All its stacks are then
 * forgotten, so that it cannot use up the recorder's memory. */
#define MAX_STACKS (1U << 20)
#define MAX_ADDRESSES (1U << 24)

void
fw_block_stack_copy(FwBlockStack *copy, const FwBlockStack *stack)
{
  *copy = *stack;
  copy->sites = g_memdup2(stack->sites, stack->n_sites * sizeof(FwSite *));
  copy->frames = g_memdup2(stack->frames, stack->n_frames * sizeof(FwFrame *));
}

void
fw_block_stack_clear(FwBlockStack *stack)
{
  g_free(stack->sites);
  g_free(stack->frames);
  *stack = (FwBlockStack){0};
}

static void
clear_callers(gpointer data)
{
  FwCallers *callers = data;

  g_free(callers->return_addresses);
  fw_block_stack_clear(&callers->stack);
}

void
fw_callers_table_clear(FwCallersTable *table)
{
  fw_int_map_clear(&table->places);
  g_clear_pointer(&table->all, g_array_unref);
  *table = (FwCallersTable){0};
}

void
fw_callers_table_put(FwCallersTable *table, const FwTypedCallers *record)
{
  guint depth = (record->header.perf.size - sizeof *record) / sizeof(guint64);
  FwCallers *callers;
  guint32 place;

  if (table->places.used >= MAX_STACKS || table->n_addresses >= MAX_ADDRESSES)
    fw_callers_table_clear(table);
  if (!table->all) {
    table->all = g_array_new(FALSE, TRUE, sizeof(FwCallers));
    g_array_set_clear_func(table->all, clear_callers);
  }
  place = fw_int_map_intern(&table->places, record->number, table->all->len + 1);
  if (place > table->all->len)
    g_array_set_size(table->all, place);

  callers = &g_array_index(table->all, FwCallers, place - 1);
  table->n_addresses = table->n_addresses - callers->depth + depth;
  clear_callers(callers);
  *callers = (FwCallers){
      .return_addresses = g_memdup2(record->return_addresses, depth * sizeof(guint64)),
      .depth = depth,
  };
}
