/* The rows of a table in a GtkColumnView: their model, their cells and the selected one. Private to
 * this folder.
 *
 * A "row" is a row of the FwTable, and a "position" is a place in the sorted view. It emits
 * "row-selected" when the user selects a row. */
#pragma once

#include "analysis/tables/table.h"
#include "ui/common/ui.h"

#define FW_NO_ROW GTK_INVALID_LIST_POSITION

#define FW_TYPE_TABLE_ROWS (fw_table_rows_get_type())
G_DECLARE_FINAL_TYPE(FwTableRows, fw_table_rows, FW, TABLE_ROWS, GObject)

/* @view is in a scrolled window. Dispose of the result before it. */
FwTableRows *fw_table_rows_new(GtkColumnView *view);

/* Makes the cells of the column with the number @column in tables of @kind. */
GtkListItemFactory *fw_table_rows_new_factory(FwTableRows *self, const FwTableKind *kind,
                                              guint column);

/* Shows the first @n_rows of @table, which may be NULL, with none selected. It does not scroll. */
void fw_table_rows_set(FwTableRows *self, FwTable *table, guint n_rows);
/* Takes @order, which has the row at each position. The selected row stays selected. */
void fw_table_rows_take_order(FwTableRows *self, guint32 *order);
/* Marks what matches @regex, which may be NULL. */
void fw_table_rows_highlight(FwTableRows *self, GRegex *regex);

guint fw_table_rows_at(FwTableRows *self, guint position);
/* The row that has @widget, or FW_NO_ROW. */
guint fw_table_rows_find(FwTableRows *self, GtkWidget *widget);

/* Returns FALSE, and selects nothing, if @row is not shown. */
gboolean fw_table_rows_select(FwTableRows *self, guint row);
guint fw_table_rows_get_selected(FwTableRows *self);

/* Scrolls to the selected row as soon as that is possible. The row gets the keyboard's focus with
 * @takes_focus, or if another row has it. */
void fw_table_rows_reveal(FwTableRows *self, gboolean takes_focus);
void fw_table_rows_scroll_to_top(FwTableRows *self);
