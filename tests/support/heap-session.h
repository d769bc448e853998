/* A session of one second with a heap, of which every block is known. Times are in milliseconds.
 *
 * Process 100 has the threads 100, "server", and 101, "worker". Process 200, "client", ends at 800.
 *
 *   stack                           blocks          allocated             freed
 *   server|main|load_config         1 of 64 KiB     at 1                  never
 *   server|main|serve|remember      900 of 4 KiB    from 50, 1 apart      never: a steady leak
 *   server|main|serve|build_index   100 of 128 KiB  from 400, 1 apart     all at 599.5: the peak
 *   worker|run|handle|parse         4500 of 256 B   from 50.05, 0.2 apart after 0.01: churn
 *   client|main|fetch               10 of 32 KiB    from 100, 10 apart    never
 *   client|main|decode              50 of 1000 B    from 200, 2 apart     after 20 */
#pragma once

#include "tests/support/script.h"

#define HEAP_N_BLOCKS (1 + 900 + 100 + 4500 + 10 + 50)
#define HEAP_CONFIG_BYTES 65536
#define HEAP_LEAK_BYTES (900 * 4096ULL)
#define HEAP_INDEX_BYTES (100 * 131072ULL)
#define HEAP_CHURN_BYTES (4500 * 256ULL)
#define HEAP_FETCH_BYTES (10 * 32768ULL)
#define HEAP_DECODE_BYTES (50 * 1000ULL)

#define HEAP_NEVER_FREED_BYTES (HEAP_CONFIG_BYTES + HEAP_LEAK_BYTES + HEAP_FETCH_BYTES)
#define HEAP_ALLOCATED_BYTES                                                                       \
  (HEAP_NEVER_FREED_BYTES + HEAP_INDEX_BYTES + HEAP_CHURN_BYTES + HEAP_DECODE_BYTES)

/* The first moment of the peak, which has 550 blocks of the leak and one of the churn. */
#define HEAP_PEAK_NS 599050000
#define HEAP_PEAK_BYTES                                                                            \
  (HEAP_CONFIG_BYTES + 550 * 4096ULL + HEAP_INDEX_BYTES + 256 + HEAP_FETCH_BYTES)

#define HEAP_CLIENT_END_NS 800000000

/* For script_held_bytes(). */
extern const ScriptHeap heap_script;

/* With a @mean_bytes of FW_HEAP_EVERY_BLOCK, it is exact. */
void heap_session(const char *path, guint64 mean_bytes);
