/* Tells which misses a core's prefetchers would have seen coming. It fetches nothing, so the
 * caches' contents are those of a CPU without prefetchers.
 *
 * There are two detectors, as in current x86 cores. The first follows each instruction, and
 * predicts a miss whose distance from that instruction's last miss is the same as the time before.
 * The second follows each page, and predicts a miss that continues a run of neighbouring lines,
 * whichever instructions make it. */
#pragma once

#include "simulator/core.h"

#define FW_STRIDE_ENTRIES 256
#define FW_STREAM_ENTRIES 32

/* The last miss of an instruction or of a page, and its distance in lines from the one before. */
typedef struct {
  UWord line;
  Word step;
} FwMissHistory;

/* A zeroed struct has seen nothing. */
typedef struct {
  FwMissHistory by_instruction[FW_STRIDE_ENTRIES];
  FwMissHistory by_page[FW_STREAM_ENTRIES];
} FwPrefetcher;

/* Learns that the instruction at @ip missed @line in L1, and returns whether that was predicted. */
Bool fw_prefetcher_observe(FwPrefetcher *prefetcher, Addr ip, UWord line);
