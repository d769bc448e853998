/* The bar that shows a table's cell of FW_CELL_LEVELS. Private to this folder. */
#pragma once

#include "analysis/tables/table.h"
#include "ui/common/ui.h"

GtkWidget *fw_level_cell_new(void);

/* The widget copies what it needs of @cell. The cell's text is its tooltip and accessible label. */
void fw_level_cell_show(GtkWidget *widget, const FwCell *cell);
