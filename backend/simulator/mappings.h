/* Tells the recording process what the program maps, as the kernel does for perf events. The
 * kernel's own view would also have Valgrind's memory, and no name for the program's heap or stack.
 */
#pragma once

#include "simulator/core.h"

/* Asks Valgrind to report every new mapping. */
void fw_mappings_follow(void);
