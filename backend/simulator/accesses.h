/* What the instrumented program calls for those loads and stores that are not in the fast path. */
#pragma once

#include "simulator/core.h"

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
void fw_accesses_init(UInt n_l1_ways, SizeT stack_bytes);

/* Starts the counts afresh, in a forked child. */
void fw_accesses_restart(void);

/* Called whenever Valgrind lets a thread run, which is at least every 100,000 blocks. */
void fw_accesses_resume(ThreadId thread);

void fw_accesses_send_totals(void);

/* Called by the translated code. The last is for an access that it has not counted. */
void fw_on_alarm(UWord n_segment_accesses);
void fw_on_load(Addr address, UWord site);
void fw_on_store(Addr address, UWord site);
void fw_on_uncounted_access(Addr address, UWord site);
