/* Shows any FwTable. A click on a heading sorts it, and only the rows in sight are formatted.
 *
 * It emits "row-selected" with the row's number in the table, which sorting does not change.
 * Activating a row adds that row's clause to the session's filter. */
#pragma once

#include "analysis/tables/table.h"
#include "ui/common/ui.h"

#define FW_TYPE_TABLE_VIEW (fw_table_view_get_type())
G_DECLARE_FINAL_TYPE(FwTableView, fw_table_view, FW, TABLE_VIEW, AdwBin)

/* @table may be NULL. If @max_rows is 0, the view scrolls through all rows. Otherwise it shows
 * that many at most, is as tall as they are, and cannot be sorted. */
void fw_table_view_set_table(FwTableView *self, FwTable *table, guint max_rows);
FwTable *fw_table_view_get_table(FwTableView *self);

/* Does nothing if the view does not have that row. */
void fw_table_view_select(FwTableView *self, guint row);
