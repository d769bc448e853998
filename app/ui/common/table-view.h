/* Any FwTable, sortable by its headings. Only the rows in sight are made.
 *
 * It emits "row-selected" with a row's number. Activating a row adds its clause to the filter. */
#pragma once

#include "analysis/tables/table.h"
#include "ui/common/ui.h"

#define FW_TYPE_TABLE_VIEW (fw_table_view_get_type())
G_DECLARE_FINAL_TYPE(FwTableView, fw_table_view, FW, TABLE_VIEW, AdwBin)

/* With @max_rows it shows only the first rows, and is as tall as they are. @table may be NULL. */
void fw_table_view_set_table(FwTableView *self, FwTable *table, guint max_rows);
FwTable *fw_table_view_get_table(FwTableView *self);

/* Selects a row, if it is there. */
void fw_table_view_select(FwTableView *self, guint row);
