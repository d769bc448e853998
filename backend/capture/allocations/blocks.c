/* Most records only change their form here. The work is in realloc(), whose old block ends at some
 * unknown moment within the call, or not at all. Another thread may be given that address before
 * the call has returned, and an end that is reported only then would hit the wrong block.
 *
 * So the call is announced before the allocator runs, and its block is then "resizing". It ends at
 * the first of two records: the call's successful return, or any new block at its address. If the
 * call fails, no such block can have come, and the old one lives on. */
#include "capture/allocations/blocks.h"

#include "bpf/allocations/allocations.h"
#include "capture/allocations/mappings.h"
#include "isa/isa.h"

#define MAX_STACK_BYTES ((gsize)FW_ALLOCATION_MAX_STACK)

G_STATIC_ASSERT(FW_ALLOCATION_REGISTERS == FW_TYPED_MAX_REGISTERS);
G_STATIC_ASSERT(sizeof(FwTypedAllocation) + MAX_STACK_BYTES <= G_MAXUINT16);

struct FwProbedBlocks {
  guint64 mean_bytes;
  guint64 program;      /* as in the records */
  GHashTable *resizing; /* the thread that is in realloc(), by the address of its block */
  FwProbedMappings *mappings;
  FwTypedAllocation *typed; /* where each is built, with room for the longest stack */
};

FwProbedBlocks *
fw_probed_blocks_new(guint64 mean_bytes)
{
  FwProbedBlocks *blocks = g_new0(FwProbedBlocks, 1);

  blocks->mean_bytes = mean_bytes;
  blocks->resizing = g_hash_table_new(NULL, NULL);
  blocks->mappings = fw_probed_mappings_new();
  blocks->typed = g_malloc0(sizeof *blocks->typed + MAX_STACK_BYTES);
  return blocks;
}

void
fw_probed_blocks_free(FwProbedBlocks *blocks)
{
  g_hash_table_unref(blocks->resizing);
  fw_probed_mappings_free(blocks->mappings);
  g_free(blocks->typed);
  g_free(blocks);
}

static FwTypedHeader
typed_header(const struct fw_block_event *event, FwTypedKind kind, gsize size)
{
  return (FwTypedHeader){
      .perf = {.type = kind, .size = size},
      .time = event->header.time,
      .pid = event->pid,
      .tid = event->tid,
  };
}

static FwTypedRelease
make_release(const struct fw_block_event *event)
{
  return (FwTypedRelease){
      .header = typed_header(event, FW_TYPED_RELEASE, sizeof(FwTypedRelease)),
      .address = event->address,
  };
}

static void
write_release(const struct fw_block_event *event, const FwRecordOutput *output)
{
  FwTypedRelease release = make_release(event);

  fw_output_typed(output, &release.header);
}

/* See draw() in the program. A mapping is always a sample, and so stands only for itself. */
static guint64
weight_of(const FwProbedBlocks *blocks, const struct fw_block_event *event)
{
  if (event->header.type != FW_RING_ALLOCATION)
    return event->size;
  return MAX(event->size, blocks->mean_bytes);
}

/* @event is the start of a struct fw_allocation. The result is valid until the next call. */
static const FwTypedAllocation *
make_allocation(FwProbedBlocks *blocks, const struct fw_block_event *event)
{
  const struct fw_allocation *record = (const struct fw_allocation *)event;
  gsize stack_words = MIN(record->stack_bytes, MAX_STACK_BYTES) / sizeof(guint64);
  gsize stack_bytes = stack_words * sizeof(guint64);
  FwTypedAllocation *typed = blocks->typed;

  typed->header = typed_header(event, FW_TYPED_ALLOCATION, sizeof *typed + stack_bytes);
  typed->address = event->address;
  typed->size = event->size;
  typed->weight = record->is_sample ? weight_of(blocks, event) : 0;
  typed->is_sample = record->is_sample != 0;
  typed->is_named = record->is_named != 0;
  typed->ip = record->ip;
  typed->register_mask = fw_isa_host()->sampled_registers;
  memcpy(typed->registers, record->registers, sizeof typed->registers);
  memcpy(typed->stack, record->stack, stack_bytes);
  return typed;
}

static void
allocate(FwProbedBlocks *blocks, const struct fw_block_event *event, const FwRecordOutput *output)
{
  if (g_hash_table_remove(blocks->resizing, GSIZE_TO_POINTER(event->address)))
    write_release(event, output);
  fw_output_typed(output, &make_allocation(blocks, event)->header);
}

/* Returns FALSE if the block has ended already. Its successor may be resizing in another thread. */
static gboolean
stop_resizing(FwProbedBlocks *blocks, const struct fw_block_event *event)
{
  gpointer address = GSIZE_TO_POINTER(event->address);

  if (g_hash_table_lookup(blocks->resizing, address) != GUINT_TO_POINTER(event->tid))
    return FALSE;
  return g_hash_table_remove(blocks->resizing, address);
}

/* An exec ends all blocks, which the decoder knows by itself. */
static void
follow_exec(FwProbedBlocks *blocks, const struct fw_block_event *event)
{
  if (event->program == blocks->program)
    return;
  blocks->program = event->program;
  g_hash_table_remove_all(blocks->resizing);
  fw_probed_mappings_free(blocks->mappings);
  blocks->mappings = fw_probed_mappings_new();
}

void
fw_probed_blocks_translate(FwProbedBlocks *blocks, const struct fw_ring_header *record,
                           const FwRecordOutput *output)
{
  const struct fw_block_event *event = (const struct fw_block_event *)record;
  FwTypedRelease start = make_release(event);

  follow_exec(blocks, event);
  switch (record->type) {
  case FW_RING_ALLOCATION:
    allocate(blocks, event, output);
    break;
  case FW_RING_RELEASE:
    write_release(event, output);
    break;
  case FW_RING_RESIZING:
    g_hash_table_insert(blocks->resizing, GSIZE_TO_POINTER(event->address),
                        GUINT_TO_POINTER(event->tid));
    break;
  case FW_RING_RESIZED:
    if (stop_resizing(blocks, event))
      write_release(event, output);
    break;
  case FW_RING_NOT_RESIZED:
    stop_resizing(blocks, event);
    break;
  case FW_RING_MAPPING:
    fw_probed_mappings_add(blocks->mappings, make_allocation(blocks, event), output);
    break;
  case FW_RING_UNMAPPING:
    fw_probed_mappings_remove(blocks->mappings, &start, event->size, output);
    break;
  case FW_RING_REMAPPING:
    fw_probed_mappings_begin_move(blocks->mappings, &start, event->size);
    break;
  case FW_RING_MOVED_MAPPING:
    fw_probed_mappings_end_move(blocks->mappings, make_allocation(blocks, event), output);
    break;
  default:
    break;
  }
}
