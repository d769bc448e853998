/* One hit of a watchpoint: its values, its time and thread, and its stack. Each frame of the stack
 * opens the menu of its function. */
#pragma once

#include "analysis/watch/timeline.h"
#include "ui/common/ui.h"

#define FW_TYPE_HIT_PANE (fw_hit_pane_get_type())
G_DECLARE_FINAL_TYPE(FwHitPane, fw_hit_pane, FW, HIT_PANE, AdwBin)

/* For FW_NO_SAMPLE, it says that there are no hits. @profile must outlive the pane. */
void fw_hit_pane_show(FwHitPane *self, const FwProfile *profile, guint32 sample);
