/* The clauses of a filter as chips, on one line that scrolls sideways. Some may be out of sight, so
 * with more than one there is also a menu of them all. Private to this folder.
 *
 * It activates "bar.remove" with the number of a clause, and "bar.clear". */
#pragma once

#include "filter/filter.h"
#include "ui/common/ui.h"

#define FW_TYPE_CHIP_ROW (fw_chip_row_get_type())
G_DECLARE_FINAL_TYPE(FwChipRow, fw_chip_row, FW, CHIP_ROW, GtkBox)

/* @clauses is an array of FwFilter. The row is hidden while there are none. */
void fw_chip_row_set_clauses(FwChipRow *self, const GPtrArray *clauses);
