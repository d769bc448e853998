/* The label that shows one cell of a table. Private to this folder. */
#pragma once

#include "analysis/tables/table.h"
#include "ui/common/ui.h"

/* An empty label for the column with the number @column in tables of @kind. */
GtkWidget *fw_table_cell_new(const FwTableKind *kind, guint column);

/* Shows the label's column of @row. @table is of the kind that the label was made for. */
void fw_table_cell_show(GtkLabel *label, const FwTable *table, guint row);
