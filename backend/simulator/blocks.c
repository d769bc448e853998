/* A block of S bytes is drawn with the chance p = 1 - exp(-S / mean), as if each of its bytes were
 * drawn by itself, and then stands for S / p bytes. That weight is rounded first, and the chance is
 * then taken from it, so the rounding leaves no bias. */
#include "simulator/blocks.h"

#include "simulator/channel.h"
#include "simulator/identity.h"
#include "simulator/machine.h"
#include "simulator/random.h"

#include <pub_tool_hashtable.h>

/* A block is named by its few innermost callers. */
#define NAMING_STACK_BYTES (16 * 1024UL)
#define EVERY_BLOCK 1
/* From this size on, glibc maps a block by itself. */
#define LEAST_MAPPING_BYTES (128 * 1024UL)
/* A block of so many times the mean is certain to be drawn. */
#define CERTAIN_RATIO 40

/* It starts as a VgHashNode does. */
typedef struct Block {
  struct Block *next;
  Addr address;
  ULong serial;
  Bool is_reported;
} Block;

static FwBlockOptions options;
static VgHashTable *live_blocks;
static ULong last_serial;
static Bool has_reported_mappings;

void
fw_blocks_init(FwBlockOptions given)
{
  options = given;
  live_blocks = VG_(HT_construct)("fw.blocks");
}

/* 1 - exp(-x), without a C library. The series is good for a small x, and each doubling of x turns
 * the result p into p × (2 - p). */
static double
chance_of(double x)
{
  UInt n_doublings = 0;
  double chance;

  for (; x > 1.0 / 256; n_doublings++)
    x /= 2;
  chance = x * (1 - x / 2 * (1 - x / 3));
  for (UInt i = 0; i < n_doublings; i++)
    chance *= 2 - chance;
  return chance;
}

/* Whether a block of @size bytes is a sample, and what it then stands for. */
static Bool
draw(SizeT size, unsigned long long *weight)
{
  *weight = size;
  if (options.mean_bytes == 0)
    return False;
  if (options.mean_bytes == EVERY_BLOCK || size >= CERTAIN_RATIO * options.mean_bytes)
    return True;
  if (size == 0)
    return False;
  *weight = (ULong)((double)size / chance_of((double)size / (double)options.mean_bytes) + 0.5);
  return fw_random_below(*weight) < size;
}

static void
send_block(const FwNewBlock *block, FwAllocationMessage *message)
{
  const FwIdentity *identity = fw_identity();
  SizeT stack_bytes = message->is_sample ? FW_SIMULATED_MAX_STACK_BYTES : NAMING_STACK_BYTES;

  message->uid = identity->uid;
  message->gid = identity->gid;
  VG_(memcpy)(message->thread_name, identity->name, sizeof message->thread_name);
  fw_machine_read_registers(&message->registers, block->ip, block->sp);
  fw_channel_send_with_stack(FW_MESSAGE_ALLOCATION, fw_now(), message, sizeof *message, block->sp,
                             stack_bytes);
}

void
fw_blocks_add(const FwNewBlock *block)
{
  FwAllocationMessage message = {
      .address = block->address,
      .size = block->size,
      .ip = block->ip,
  };
  Block *kept;

  /* Mappings count only for the heap's event. */
  if (block->is_mapping && options.mean_bytes == 0)
    return;
  /* An older block at this address is one that a realloc() has given up, but not yet returned. */
  if (block->is_mapping)
    fw_blocks_unmap(block->address, block->size);
  else
    fw_blocks_free(block->address);

  /* A small mapping is kept all the same, because mremap() may make it large. */
  if (!block->is_mapping || block->size >= LEAST_MAPPING_BYTES) {
    message.is_sample = draw(block->size, &message.weight);
    message.is_named = options.named_bytes > 0 && block->size >= options.named_bytes;
  }
  if (!message.is_sample && !message.is_named && !block->is_mapping)
    return;
  kept = VG_(malloc)("fw.block", sizeof *kept);
  *kept = (Block){
      .address = block->address,
      .serial = ++last_serial,
      .is_reported = message.is_sample || message.is_named,
  };
  VG_(HT_add_node)(live_blocks, kept);
  has_reported_mappings |= block->is_mapping && kept->is_reported;
  if (kept->is_reported)
    send_block(block, &message);
}

void
fw_blocks_free(Addr address)
{
  Block *block = VG_(HT_remove)(live_blocks, address);
  FwFreeMessage message = {.address = address};

  if (block && block->is_reported)
    fw_channel_send(FW_MESSAGE_FREE, &message, sizeof message, NULL, 0);
  if (block)
    VG_(free)(block);
}

ULong
fw_blocks_serial(Addr address)
{
  const Block *block = VG_(HT_lookup)(live_blocks, address);

  return block ? block->serial : 0;
}

/* The recording process knows where the mappings end, and cuts them. */
void
fw_blocks_unmap(Addr start, SizeT length)
{
  FwFreeMessage message = {.address = start, .unmapped_bytes = VG_PGROUNDUP(length)};
  Block *first;

  if (length == 0)
    return;
  first = VG_(HT_remove)(live_blocks, start);
  if (first)
    VG_(free)(first);
  if (has_reported_mappings)
    fw_channel_send(FW_MESSAGE_FREE, &message, sizeof message, NULL, 0);
}
