/* Which code answers for what a stack did: the program's own, and not the library that it called.
 * Any thread. */
#pragma once

#include "model/profile.h"

/* Code is rare if it makes at most one hit in this many. */
#define FW_RARITY 200

/* FALSE for the kernel, for system libraries, and for their code that was compiled into a user. */
gboolean fw_frame_is_program_code(const FwFrame *frame);

/* A filter for the hits that are blamed on the same code as @stack is. NULL if @stack is 0. */
char *fw_writer_clause(const FwProfile *profile, guint32 stack);

/* The frame to blame for a hit: the innermost that is not in the kernel or a system library. For a
 * write by memcpy(), that is the call of memcpy(). @stack must not be 0. */
const FwFrame *fw_blamed_frame(const FwProfile *profile, guint32 stack);
