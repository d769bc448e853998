/* One finding, as a row of a list: its figure, its sentence and its evidence. */
#pragma once

#include "analysis/findings/finding.h"
#include "ui/common/ui.h"

#define FW_TYPE_FINDING_ROW (fw_finding_row_get_type())
G_DECLARE_FINAL_TYPE(FwFindingRow, fw_finding_row, FW, FINDING_ROW, GtkListBoxRow)

/* Activating the row goes to the place that proves @finding, and its context menu is that of the
 * finding's function. It keeps nothing of @finding. */
GtkWidget *fw_finding_row_new(const FwFinding *finding);
