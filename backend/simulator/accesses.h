/* What the instrumented program calls for its loads and stores, and the tables that let it skip the
 * call for most of them. */
#pragma once

#include "simulator/cache.h"

#define FW_MAX_L1_SETS 1024
/* No block of translated code makes more accesses than this between two checks. */
#define FW_MAX_BLOCK_ACCESSES 256

/* The translated code reads and writes this directly. */
typedef struct {
  ULong n_accesses; /* up to the last exit from a block that the program passed */
  ULong check_at;   /* a block that could take @n_accesses beyond this calls fw_on_block() first */

  /* For each set of the running core's L1, the line that a load or a store may use with no effect
   * on the model. That is the most recently used one, if the core may write to it. */
  UWord loadable[FW_MAX_L1_SETS];
  UWord storable[FW_MAX_L1_SETS];
} FwFastPath;

extern FwFastPath fw_fast_path;

/* An instruction's access, packed so that it is one argument. */
typedef union {
  struct {
    UWord ip : 48;
    UWord size : 8;
    UWord pushed_bytes : 6; /* by which the instruction has already lowered the stack pointer */
    UWord is_store : 1;
    UWord is_locked : 1;
  };
  UWord packed;
} FwAccessSite;

/* A sample has up to @stack_bytes of its thread's stack. */
void fw_accesses_init(UInt n_l1_sets, SizeT stack_bytes);

/* Starts the counts afresh, in a forked child. */
void fw_accesses_restart(void);

/* Called whenever Valgrind lets a thread run, which is at least every 100,000 blocks. */
void fw_accesses_resume(ThreadId thread);

void fw_accesses_send_totals(void);

/* Called by the translated code. The last is for an access that it has not counted. */
void fw_on_block(void);
void fw_on_load(Addr address, UWord site);
void fw_on_store(Addr address, UWord site);
void fw_on_uncounted_access(Addr address, UWord site);
