/* The tables of locks and of single waits, and that of one stack. The first two turn to the waits
 * that match the filter of @selection, whose profile must have some. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* A row for each lock, the longest total wait first. */
FwTable *fw_locks_table(FwSelection *selection);

/* The first row that is known to be of a lock, and not of idle threads; or else 0. */
guint fw_locks_first_held(const FwTable *table);

/* A row for each wait, the longest first. */
FwTable *fw_waits_table(FwSelection *selection);

/* The wait of a row in either. For a lock, it is the one that its releaser held up most, or else
 * the longest. */
static inline guint32
fw_wait_of_row(const FwTable *table, guint row)
{
  return table->samples[row];
}

/* A row for each frame of @stack, which may be 0, from the innermost. */
FwTable *fw_frames_table(FwSelection *selection, guint32 stack);
const FwFrame *fw_frame_of_row(const FwTable *table, guint row);
