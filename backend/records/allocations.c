/* A block goes to the sink when it is allocated, and is then kept among its process's live blocks,
 * with the number that the sink gave it. When it is freed, the sink is told so by that number, and
 * the block is forgotten. A block that is neither a kept sample nor named is not kept at all.
 *
 * Millions of blocks may arrive each second, but from few stacks. A stack that comes by its number
 * is therefore resolved and named once, and again only when the process's code has changed.
 *
 * A free may have been lost. That shows when its bytes are given out again, and the old block then
 * ends at that time, which is the latest that it can have. */
#include "records/allocations.h"

/* No machine has smaller pages, or more memory. The second also keeps sums from overflowing. */
#define LEAST_PAGE_BYTES 4096
#define MAX_BLOCK_BYTES (1ULL << 48)
/* A larger block may be unmapped when it is freed, and its addresses may then become anything. */
#define MAX_KEPT_FREED_BYTES (128 * 1024UL)

struct FwAllocations {
  FwMachine *machine;
  FwStacks *stacks;
  FwOrigins *origins;
  FwSink *sink;
  FwEvent *event;
  gboolean with_ids;
  gboolean keeps_freed;
  guint64 last_stack_key;

  const FwTypedHeader *header; /* of the record that is being dealt with */
  FwSpace *space;              /* of its process */
};

FwAllocations *
fw_allocations_new(FwMachine *machine, FwStacks *stacks, FwOrigins *origins, FwSink *sink)
{
  FwAllocations *allocations = g_new(FwAllocations, 1);

  *allocations =
      (FwAllocations){.machine = machine, .stacks = stacks, .origins = origins, .sink = sink};
  return allocations;
}

void
fw_allocations_free(FwAllocations *allocations)
{
  g_free(allocations);
}

void
fw_allocations_set_event(FwAllocations *allocations, FwEvent *event, gboolean with_ids)
{
  allocations->event = event;
  allocations->with_ids = with_ids;
}

void
fw_allocations_keep_freed(FwAllocations *allocations)
{
  allocations->keeps_freed = TRUE;
}

static void
enter(FwAllocations *allocations, const FwTypedHeader *header)
{
  FwProcess *process = fw_machine_enter_thread(allocations->machine, header->pid, header->tid);

  allocations->header = header;
  allocations->space = fw_process_space(process);
  fw_stacks_enter_process(allocations->stacks, header->pid, process);
}

static gboolean
is_possible(guint64 address, guint64 size, guint64 weight)
{
  return address != 0 && size <= MAX_BLOCK_BYTES && weight <= MAX_BLOCK_BYTES &&
         address < G_MAXUINT64 - MAX_BLOCK_BYTES;
}

/* If a part of it is unmapped, the rest will need its stack. */
static gboolean
may_be_mapping(const FwBlock *block)
{
  return block->address % LEAST_PAGE_BYTES == 0 && block->size > LEAST_PAGE_BYTES;
}

/* Returns the sink's number for the sample, or 0. */
static guint32
deliver(FwAllocations *allocations, const FwBlock *block, const FwBlockStack *stack)
{
  const FwTypedHeader *header = allocations->header;
  FwSink *sink = allocations->sink;
  FwSample sample = {.event = allocations->event};

  fw_values_set(&sample.values, FW_FIELD_PID, header->pid);
  fw_values_set(&sample.values, FW_FIELD_TID, header->tid);
  fw_values_set(&sample.values, FW_FIELD_TIME, header->time);
  fw_values_set(&sample.values, FW_FIELD_PERIOD, MAX(block->weight, block->size));
  fw_values_set(&sample.values, FW_FIELD_ADDR, block->address);
  fw_values_set(&sample.values, FW_FIELD_SIZE, block->size);
  if (stack->ip)
    fw_values_set(&sample.values, FW_FIELD_IP, stack->ip);
  sample.task = fw_machine_task(allocations->machine, &sample.values, allocations->with_ids);
  sample.frames = stack->frames;
  sample.n_frames = stack->n_frames;
  sample.stack_key = stack->key;
  sample.data = fw_origins_site(allocations->origins, block->origin, block->size);
  if (sink->add_block)
    return sink->add_block(sink, &sample);
  sink->add(sink, &sample);
  return 0;
}

/* An FwBlockFunc. */
static void
end_block(const FwBlock *block, gpointer data)
{
  FwAllocations *allocations = data;

  if (block->sample)
    allocations->sink->free_block(allocations->sink, block->sample, allocations->header->time);
}

/* An FwBlockFunc. */
static void
forget_block(const FwBlock *block, gpointer data)
{
}

static void
start_block(FwAllocations *allocations, FwBlock *block, gboolean is_sample,
            const FwBlockStack *stack)
{
  FwBlockSet *blocks = &allocations->space->blocks;

  if (allocations->keeps_freed)
    fw_block_set_vacate(&allocations->space->freed_blocks, block->address, block->size,
                        forget_block, NULL);
  block->sample = is_sample && allocations->event ? deliver(allocations, block, stack) : 0;
  if (block->sample || block->is_named)
    fw_block_set_add(blocks, block, end_block, allocations);
  else
    fw_block_set_vacate(blocks, block->address, block->size, end_block, allocations);
}

/* What was just resolved into @sample. It borrows the arrays of the FwStacks. */
static FwBlockStack
resolved_stack(const FwAllocations *allocations, guint64 ip, const FwSample *sample)
{
  return (FwBlockStack){
      .ip = ip,
      .sites = allocations->stacks->sites,
      .n_sites = allocations->stacks->n_sites,
      .frames = sample->frames,
      .n_frames = sample->n_frames,
  };
}

/* Unwinds the allocation's stack as if it were a sample's snapshot. */
static FwBlockStack
unwind(FwAllocations *allocations, const FwTypedAllocation *record)
{
  const guint8 *registers = (const guint8 *)record->registers;
  const guint8 *record_end = (const guint8 *)record + record->header.perf.size;
  struct perf_event_attr attr = {
      .sample_type = PERF_SAMPLE_STACK_USER,
      .sample_regs_user = record->register_mask,
  };
  FwRawSample raw = {
      .ip_is_after = TRUE,
      .regs_abi = PERF_SAMPLE_REGS_ABI_64,
      .regs = {.at = registers, .end = registers + sizeof record->registers},
      .stack = {.at = record->stack, .end = record_end},
  };
  FwSample sample = {0};

  fw_values_set(&raw.values, FW_FIELD_TIME, record->header.time);
  fw_values_set(&raw.values, FW_FIELD_IP, record->ip);
  fw_stacks_resolve(allocations->stacks, &attr, &raw, &sample);
  return resolved_stack(allocations, record->ip, &sample);
}

void
fw_allocations_add_unwound(FwAllocations *allocations, const FwTypedAllocation *record)
{
  FwBlock block = {
      .address = record->address,
      .size = record->size,
      .weight = record->is_sample ? record->weight : 0,
      .is_named = record->is_named != FALSE,
  };
  FwBlockStack stack;

  if (!is_possible(block.address, block.size, block.weight))
    return;
  enter(allocations, &record->header);
  stack = unwind(allocations, record);
  block.origin = fw_origins_intern(allocations->origins, &stack, may_be_mapping(&block));
  start_block(allocations, &block, record->is_sample, &stack);
}

void
fw_allocations_add_callers(FwAllocations *allocations, const FwTypedCallers *record)
{
  enter(allocations, &record->header);
  fw_callers_table_put(&allocations->space->callers, record);
}

static G_GNUC_NO_INLINE void
resolve_callers(FwAllocations *allocations, FwCallers *callers)
{
  FwSample sample = {0};
  FwBlockStack stack;

  fw_stacks_resolve_returns(allocations->stacks, callers->return_addresses, callers->depth,
                            allocations->header->time, &sample);
  stack = resolved_stack(allocations, callers->depth ? callers->return_addresses[0] : 0, &sample);
  stack.key = ++allocations->last_stack_key;

  fw_block_stack_clear(&callers->stack);
  fw_block_stack_copy(&callers->stack, &stack);
  callers->origin = fw_origins_intern(allocations->origins, &stack, FALSE);
  callers->mappings_id = allocations->stacks->mappings_id;
  callers->is_resolved = TRUE;
}

/* A stack whose record was lost is only the mark of a cut. */
static const FwCallers *
find_callers(FwAllocations *allocations, guint64 number)
{
  FwCallers *callers = fw_callers_table_get(&allocations->space->callers, number);

  if (G_UNLIKELY(!callers)) {
    FwTypedCallers empty = {.header.perf.size = sizeof empty, .number = number};

    fw_callers_table_put(&allocations->space->callers, &empty);
    callers = fw_callers_table_get(&allocations->space->callers, number);
  }
  if (G_UNLIKELY(!callers->is_resolved || callers->mappings_id != allocations->stacks->mappings_id))
    resolve_callers(allocations, callers);
  return callers;
}

void
fw_allocations_add_block(FwAllocations *allocations, const FwTypedBlock *record)
{
  FwBlock block = {
      .address = record->address,
      .size = record->size,
      .weight = record->is_sample ? record->weight : 0,
      .is_named = record->is_named != FALSE,
  };
  const FwCallers *callers;

  if (!is_possible(block.address, block.size, block.weight))
    return;
  enter(allocations, &record->header);
  /* This record comes from inside the process, and so it will from a copy of that. */
  allocations->space->children_are_followed = TRUE;
  callers = find_callers(allocations, record->callers);
  block.origin = callers->origin;
  if (may_be_mapping(&block))
    block.origin = fw_origins_intern(allocations->origins, &callers->stack, TRUE);
  start_block(allocations, &block, record->is_sample, &callers->stack);
}

/* Only the lowest and the highest block in an unmapped range can reach out of it. */
typedef struct {
  FwAllocations *allocations;
  guint64 start, end;
  FwBlock below, above; /* what is left of those; the size is 0 if nothing is */
} Unmapping;

/* It had the same chance of being drawn as the whole. */
static FwBlock
part_of(FwBlock block, guint64 start, guint64 end)
{
  block.weight = (guint64)((double)block.weight / (double)block.size * (double)(end - start));
  block.address = start;
  block.size = end - start;
  return block;
}

/* An FwBlockFunc. */
static void
cut_block(const FwBlock *block, gpointer data)
{
  Unmapping *unmapping = data;
  guint64 end = block->address + block->size;

  end_block(block, unmapping->allocations);
  if (block->address < unmapping->start)
    unmapping->below = part_of(*block, block->address, unmapping->start);
  if (end > unmapping->end)
    unmapping->above = part_of(*block, unmapping->end, end);
}

static void
restart_block(FwAllocations *allocations, FwBlock *rest)
{
  const FwOrigin *origin;

  if (rest->size == 0)
    return;
  origin = fw_origins_get(allocations->origins, rest->origin);
  if (origin->is_whole)
    start_block(allocations, rest, rest->sample != 0, &origin->stack);
}

static void
unmap(FwAllocations *allocations, guint64 address, guint64 size)
{
  Unmapping unmapping = {.allocations = allocations, .start = address, .end = address + size};

  fw_block_set_vacate(&allocations->space->blocks, address, size, cut_block, &unmapping);
  restart_block(allocations, &unmapping.below);
  restart_block(allocations, &unmapping.above);
}

static void
keep_freed(FwAllocations *allocations, FwBlock block, const FwTypedRelease *record)
{
  block.weight = record->header.time;
  block.sample = 0;
  if (record->callers)
    block.sample = fw_origins_intern(allocations->origins,
                                     &find_callers(allocations, record->callers)->stack, TRUE);
  fw_block_set_add(&allocations->space->freed_blocks, &block, forget_block, NULL);
}

void
fw_allocations_release(FwAllocations *allocations, const FwTypedRelease *record)
{
  FwBlock block;

  if (!is_possible(record->address, record->unmapped_bytes, 0))
    return;
  enter(allocations, &record->header);
  if (record->unmapped_bytes > 0) {
    unmap(allocations, record->address, record->unmapped_bytes);
  } else if (fw_block_set_take(&allocations->space->blocks, record->address, &block)) {
    end_block(&block, allocations);
    if (allocations->keeps_freed && block.size < MAX_KEPT_FREED_BYTES)
      keep_freed(allocations, block, record);
  }
}
