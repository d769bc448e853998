/* Walks the calling thread's stack. It takes no lock, allocates nothing, and does not fault on a
 * damaged stack. Any thread, and signal handlers. */
#pragma once

#include "preload/system.h"

/* Where a function continues when its callee returns. */
typedef struct {
  FwWord return_address, sp, fp;
} FwCallSite;

/* That of the caller of the function that uses this, which gets a frame pointer by doing so. */
#define FW_CALL_SITE()                                                                             \
  ((FwCallSite){                                                                                   \
      .return_address = (FwWord)__builtin_return_address(0),                                       \
      .sp = (FwWord)__builtin_dwarf_cfa(),                                                         \
      .fp = *(const FwWord *)__builtin_frame_address(0),                                           \
  })

/* At the start, on the first thread. @stack_top is on its stack, above all frames. */
void fw_unwind_start(FwWord stack_top);

/* Stores up to @room return addresses from @site outwards, without those into the library itself.
 * Returns their count. The recorder sees from the last one whether the stack is whole. */
unsigned fw_unwind(const FwCallSite *site, uint64_t *addresses, unsigned room);

/* After a library was unloaded, because another may take its addresses. */
void fw_unwind_forget(void);
