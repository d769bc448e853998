/* The tree of what ran as a table, with a row for each execution that is in sight. Like any table
 * it never changes: opening or closing a branch gives a new one. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* With every branch open. Only threads that have samples are counted. */
FwTable *fw_processes_table(FwSelection *selection);

/* @id is that of a row's FwBranch. The first opens or closes it, and the second opens its
 * ancestors. */
FwTable *fw_processes_table_toggle(const FwTable *table, guint32 id);
FwTable *fw_processes_table_reveal(const FwTable *table, guint32 id);

/* The row of @id, which must be in sight. */
guint fw_processes_table_row(const FwTable *table, guint32 id);
