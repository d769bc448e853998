/* Decides which heap blocks are samples and which are named, and reports their starts and ends.
 * model/heap.h says what a sample is. */
#pragma once

#include "simulator/core.h"

typedef struct {
  SizeT named_bytes; /* the least size of a block that is named, or 0 if none are */
  SizeT mean_bytes;  /* between samples, or 0 if there are none */
} FwBlockOptions;

void fw_blocks_init(FwBlockOptions options);

/* A block that a call has just returned to @ip, with the stack pointer @sp. */
typedef struct {
  Addr address;
  SizeT size;
  Bool is_mapping;
  Addr ip, sp;
} FwNewBlock;

void fw_blocks_add(const FwNewBlock *block);
void fw_blocks_free(Addr address);

/* A number that no other block has had. It is 0 if no block at @address is followed; but a mapping
 * that was added has one even if it was not reported. */
ULong fw_blocks_serial(Addr address);

/* Ends those parts of mappings that lie in the range. */
void fw_blocks_unmap(Addr start, SizeT length);
