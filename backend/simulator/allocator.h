/* Follows the program's own allocator, so that heap blocks can be sampled, and named by where they
 * were made. The allocator is watched and not replaced: the program's data stays where it would be.
 */
#pragma once

#include "simulator/blocks.h"

/* Without this call, the rest does nothing. */
void fw_allocator_init(FwBlockOptions options);
Bool fw_allocator_is_followed(void);

void fw_allocator_switch_to(ThreadId thread);
void fw_allocator_end_thread(ThreadId thread);

/* For the start of a block of code at @address, and the end of one that returns. */
void fw_allocator_instrument_entry(IRSB *block, Addr address);
void fw_allocator_instrument_return(IRSB *block, const VexGuestLayout *layout);
