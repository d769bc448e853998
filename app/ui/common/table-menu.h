/* The context menu of a row of a table. Main thread only. */
#pragma once

#include "analysis/tables/table.h"
#include "ui/common/place.h"

/* The row's function, if it has one, with its file and line. The texts belong to @table. */
FwPlace fw_row_place(const FwTable *table, guint row);

/* The menu of the function of @place, if it has one, and items to filter by the row and to copy it.
 * @place is from fw_row_place(), with whatever more the caller knows. */
GMenu *fw_row_menu_new(const FwTable *table, guint row, const FwPlace *place);
