/* The tables of a watchpoint's hits. Any thread. */
#pragma once

#include "analysis/tables/table.h"

typedef struct {
  gboolean of_all_watchpoints;
  gboolean with_stacks;  /* in text, below each row. Each stack is then a writer of its own */
  gboolean rarest_first; /* of the writers */
} FwHitOptions;

/* A row for each hit. */
FwTable *fw_hits_table(FwSelection *selection, FwHitOptions options);

/* A row for each source line that is blamed for hits, the most frequent first. */
FwTable *fw_writers_table(FwSelection *selection, FwHitOptions options);

/* These two are for either table. The first gives the row that counts the hit @sample,
 * or -1. The second gives the row's hit, which for a writer is its last. */
int fw_hits_find_row(const FwTable *table, guint32 sample);
guint32 fw_hits_sample_of_row(const FwTable *table, guint row);

/* The last hit of @selection that blames @function, at @line unless that is 0. FALSE if none does.
 */
gboolean fw_hits_find_writer(const FwSelection *selection, const FwSymbol *function, guint32 line,
                             guint32 *sample);

/* The hits in a row of a table of writers. */
guint64 fw_writers_count_hits(const FwTable *table, guint row);
