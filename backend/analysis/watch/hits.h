/* The tables of a watchpoint's hits, and the words for one hit. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* Code is rare if it makes at most one hit in this many. */
#define FW_RARITY 200

gboolean fw_profile_has_watchpoints(const FwProfile *profile);

/* The same filter on another event. */
FwSelection *fw_selection_for_event(FwSelection *selection, const FwEvent *event);

/* The same filter on the first watchpoint that has matches, or else on the first watchpoint. If
 * @selection is of a watchpoint already, or the profile has none, it is returned as it is. */
FwSelection *fw_selection_for_watchpoint(FwSelection *selection);

/* FALSE for the kernel, for system libraries, and for their code that was compiled into a user. */
gboolean fw_frame_is_program_code(const FwFrame *frame);

/* A filter for the hits that are blamed on the same code as @stack is. NULL if @stack is 0. */
char *fw_writer_clause(const FwProfile *profile, guint32 stack);

/* The frame to blame for a hit: the innermost that is not in the kernel or a system library. For a
 * write by memcpy(), that is the call of memcpy(). @stack must not be 0. */
const FwFrame *fw_blamed_frame(const FwProfile *profile, guint32 stack);

/* A row for each hit. */
FwTable *fw_hits_table(FwSelection *selection);

/* A row for each source line that is blamed for hits. The first table starts with the most frequent
 * line, and the second with the rarest. */
FwTable *fw_writers_table(FwSelection *selection);
FwTable *fw_rare_writers_table(FwSelection *selection);

/* These two are for any of the three tables. The first gives the row that counts the hit @sample,
 * or -1. The second gives the row's hit, which for a writer is its last. */
int fw_hits_find_row(const FwTable *table, guint32 sample);
guint32 fw_hits_sample_of_row(const FwTable *table, guint row);

/* The last hit of @selection that blames @function, at @line unless that is 0. FALSE if none does.
 */
gboolean fw_hits_find_writer(const FwSelection *selection, const FwSymbol *function, guint32 line,
                             guint32 *sample);

/* Printable lines: a hit's values, then its time and thread, then the blamed frame if it has one.
 */
char *fw_hit_explain(const FwProfile *profile, guint32 sample);
