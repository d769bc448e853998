/* Tables of a watchpoint's hits. Any thread. */
#pragma once

#include "analysis/tables/table.h"

gboolean fw_profile_has_watchpoints(const FwProfile *profile);

/* The same filter on another event. */
FwSelection *fw_selection_for_event(FwSelection *selection, const FwEvent *event);

/* @selection if it is of a watchpoint, or if there is none; else the same for the first watchpoint
 * that has matches. */
FwSelection *fw_selection_for_watchpoint(FwSelection *selection);

/* The frame to blame for a hit: the innermost that is not in the kernel or a system library, such
 * as the call of memcpy(). @stack must not be 0. */
const FwFrame *fw_blamed_frame(const FwProfile *profile, guint32 stack);

FwTable *fw_hits_table(FwSelection *selection);

/* The hits by blamed source line, the most frequent first. */
FwTable *fw_writers_table(FwSelection *selection);
FwTable *fw_rare_writers_table(FwSelection *selection);

/* Printable lines: its time, thread and values, and with @with_stack that too. */
char *fw_hit_explain(const FwProfile *profile, guint32 sample, gboolean with_stack);
