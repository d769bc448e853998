/* The functions that the program would have called without the library. Any thread, and signal
 * handlers; one thread calls those that say "at the start". */
#pragma once

#include "preload/function-table.h"
#include "preload/system.h"

/* Every function has at most six arguments in integer registers. On both architectures, a function
 * may be called with more arguments than it takes, so one type serves for all. */
typedef FwWord (*FwRealFunction)(FwWord a, FwWord b, FwWord c, FwWord d, ...);

extern FW_INTERNAL FwRealFunction fw_real_functions[FW_N_FUNCTIONS];
FwRealFunction fw_real_find(FwFunction function);

static inline FwRealFunction
fw_real(FwFunction function)
{
  FwRealFunction real = fw_real_functions[function];

  return FW_LIKELY(real) ? real : fw_real_find(function);
}

/* At the start. Returns whether this program's allocations can be followed. */
bool fw_real_start(void);

/* At the start. Takes the library out of the way of the functions that are not followed, which are
 * all of them unless it @is_following. */
void fw_real_withdraw(bool is_following);

/* False for a C++ operator that is not an allocator's own. Its call of malloc() or free() is
 * followed instead. */
bool fw_real_is_followed(FwFunction function);

/* Whether the call that returns to @address was made by the allocator, for a block or a mapping. */
bool fw_real_allocates_within(FwWord address);
bool fw_real_maps_within(FwWord address);
