/* Shows any FwTable. A click on a heading sorts it, Ctrl+F searches it, and each row has a menu.
 * Only the rows in sight are formatted.
 *
 * Its signals name a row by its number in the table, which sorting does not change:
 *
 * - "row-selected", also for a row that the program has selected.
 * - "row-chosen", after that, only for a row that the user has selected.
 * - "row-activated". Unless a handler returns TRUE, the row's clause is added to the filter.
 * - "row-menu". A handler may return a GMenu in place of the usual one (table-menu.h).
 * - "branch-found", with the id of a row, when a search finds it in a tree. The row may be in a
 *   closed branch, so it is for the handler to open that, and to select the row. */
#pragma once

#include "analysis/tables/table.h"
#include "ui/common/ui.h"

#define FW_TYPE_TABLE_VIEW (fw_table_view_get_type())
G_DECLARE_FINAL_TYPE(FwTableView, fw_table_view, FW, TABLE_VIEW, AdwBin)

/* @table may be NULL. If @max_rows is 0, the view scrolls through all rows. Otherwise it shows
 * that many at most, is as tall as they are, and cannot be sorted or searched. */
void fw_table_view_set_table(FwTableView *self, FwTable *table, guint max_rows);
FwTable *fw_table_view_get_table(FwTableView *self);

/* For another table of the same tree. The view neither scrolls nor searches again. */
void fw_table_view_set_branches(FwTableView *self, FwTable *table);

/* A compact view has only the columns that name a row and give its share. */
void fw_table_view_set_compact(FwTableView *self, gboolean is_compact);

/* Selects nothing if the view does not have that row. */
void fw_table_view_select(FwTableView *self, guint row);
/* Greater than any row if none is selected. */
guint fw_table_view_get_selected(FwTableView *self);

/* Scrolls to the selected row. With @takes_focus, that row also gets the keyboard's focus. */
void fw_table_view_reveal(FwTableView *self, gboolean takes_focus);

/* Opens the search of the first table that is in sight in @widget. FALSE if there is none. */
gboolean fw_table_view_search_in(GtkWidget *widget);
