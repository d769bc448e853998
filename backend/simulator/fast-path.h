/* The table that lets the translated code pass over most hits in L1 without calling the model.
 *
 * It holds lines of the running core's L1, one in each entry, placed by the low bits of their
 * number. An entry has the negated address of its line. Adding an access's address to that gives
 * its offset in the line, so one comparison tells that both its first and its last byte are inside.
 */
#pragma once

#include "simulator/core.h"

#define FW_FAST_ENTRIES 1024

/* No address that a program can use is within a line of this. */
#define FW_FAST_NOTHING (1UL << 63)

typedef struct {
  UWord for_loads;
  UWord for_stores; /* FW_FAST_NOTHING unless the core may write to the line */
} FwFastEntry;

extern FwFastEntry fw_fast_path[FW_FAST_ENTRIES];

void fw_fast_path_empty(void);

static inline void
fw_fast_path_add(UWord line, Bool is_writable)
{
  UWord negated_address = -(line << FW_LINE_SHIFT);

  fw_fast_path[line % FW_FAST_ENTRIES] = (FwFastEntry){
      .for_loads = negated_address,
      .for_stores = is_writable ? negated_address : FW_FAST_NOTHING,
  };
}

static inline void
fw_fast_path_remove(UWord line)
{
  FwFastEntry *entry = &fw_fast_path[line % FW_FAST_ENTRIES];

  if (entry->for_loads == -(line << FW_LINE_SHIFT))
    *entry = (FwFastEntry){.for_loads = FW_FAST_NOTHING, .for_stores = FW_FAST_NOTHING};
}

/* Adds code to @block, and returns the condition that the table does not have the access. */
IRExpr *fw_fast_path_add_test(IRSB *block, IRExpr *address, UInt size, Bool is_store);
