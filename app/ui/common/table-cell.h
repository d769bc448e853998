/* The widget that shows one cell of a table. Private to this folder. */
#pragma once

#include "analysis/tables/table.h"
#include "ui/common/ui.h"

typedef struct {
  GRegex *highlight; /* or NULL */
  double indent;     /* for each level of a tree, in pixels */
} FwCellStyle;

/* An empty widget for the column with the number @column in tables of @kind. In a tree, a click on
 * a function's arrow activates "tree.toggle" with the id of the row. */
GtkWidget *fw_table_cell_new(const FwTableKind *kind, guint column);

/* Shows the widget's column of @row. @table is of the kind that the widget was made for. */
void fw_table_cell_show(GtkWidget *widget, const FwTable *table, guint row,
                        const FwCellStyle *style);
