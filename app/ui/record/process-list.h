/* A searchable list of the running processes, with the user's own and the busiest first. None is
 * selected until the user picks one or searches.
 *
 * It emits "changed" when another process is selected. */
#pragma once

#include "client/plan.h"
#include "ui/common/ui.h"

#define FW_TYPE_PROCESS_LIST (fw_process_list_get_type())
G_DECLARE_FINAL_TYPE(FwProcessList, fw_process_list, FW, PROCESS_LIST, GtkBox)

/* Makes the selected process the plan's target. */
gboolean fw_process_list_fill_plan(FwProcessList *self, FwPlan *plan, GError **error);
