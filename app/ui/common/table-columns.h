/* The columns of a table in a GtkColumnView, their headings, and the order that those show. Private
 * to this folder. */
#pragma once

#include "analysis/tables/table-order.h"
#include "ui/common/table-rows.h"

/* Those that people see. With @is_compact, only the ones that name a row and give its share. */
FwShownColumns fw_table_columns_choose(const FwTable *table, gboolean is_compact);

/* Gives @view the columns @shown of @table in place of its own, with cells from @rows. */
void fw_table_columns_replace(GtkColumnView *view, FwTableRows *rows, const FwTable *table,
                              const FwShownColumns *shown, gboolean can_sort);

/* Its column is a key, which is never freed; or NULL if no heading has been clicked. */
FwSort fw_table_columns_get_sort(GtkColumnView *view);
/* Does nothing if @view has no column with that key. */
void fw_table_columns_set_sort(GtkColumnView *view, FwSort sort);
