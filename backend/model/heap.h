/* What a sample of the `heap` event says. Such a sample is one block that a program allocated: its
 * time is when the allocator returned, its address and size are the block's, its stack starts at
 * the allocator's caller, and its period is the bytes that it stands for. Its data is named after
 * that stack, as the accesses to the block are.
 *
 * The event's own period is the mean number of bytes between samples. If it is 1, every block is a
 * sample and stands for its own size. Otherwise blocks are drawn by chance, and all sums are
 * estimates. A sample then stands for period / size blocks.
 *
 * A block that was never freed has no FW_FIELD_FREED, and is "live". It is held until its program
 * ends, or else the recording. A forked child's copy of a block is not another block.
 *
 * If a part of a mapping is unmapped, the mapping ends, and what is left of it is a new block with
 * the same stack, as after realloc().
 *
 * BPF programs and the preloaded library include this file, so it includes nothing. */
#pragma once

/* The name of the event. Its unit is FW_HEAP_UNIT. */
#define FW_HEAP "heap"
#define FW_HEAP_UNIT "bytes"

#define FW_HEAP_EVERY_BLOCK 1
#define FW_HEAP_DEFAULT_MEAN_BYTES (128 * 1024ULL)
#define FW_HEAP_MAX_MEAN_BYTES (1024 * 1024 * 1024ULL)

/* A measurement of how much of one process's memory was in RAM. */
typedef struct FwResidentSize {
  unsigned long long time_ns;
  unsigned long long bytes;
  unsigned int pid;
} FwResidentSize;
