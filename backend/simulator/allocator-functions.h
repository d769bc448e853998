/* Knows the functions of allocators by their symbols, and what their arguments mean. */
#pragma once

#include "simulator/core.h"

typedef enum {
  FW_CALL_ALLOCATES, /* and frees the old block, if it is given one */
  FW_CALL_FREES,
  FW_CALL_MAPS,
  FW_CALL_REMAPS,
  FW_CALL_UNMAPS,
} FwCallKind;

/* The members after the name and the kind are numbers of arguments, from 1; or 0 for none. */
typedef struct {
  const HChar *name;
  FwCallKind kind;
  UChar size, count; /* the block has their product */
  UChar old_block, old_size;
  UChar result_pointer; /* where it puts the block, if it does not return it */
} FwAllocatorFunction;

/* The function that starts at @address, or NULL. */
const FwAllocatorFunction *fw_allocator_function_at(Addr address);

/* Whether the code at @address is of the C library, the loader or an allocator's library. Their
 * mappings are not the program's own. */
Bool fw_is_runtime_code(Addr address);
