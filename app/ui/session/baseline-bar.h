/* A bar that names the baseline. It is hidden while the session is not being compared. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_BASELINE_BAR (fw_baseline_bar_get_type())
G_DECLARE_FINAL_TYPE(FwBaselineBar, fw_baseline_bar, FW, BASELINE_BAR, AdwBin)

FwBaselineBar *fw_baseline_bar_new(FwDocument *document);

/* Asks for another session, and compares with that. */
void fw_baseline_bar_choose(FwBaselineBar *self);

/* Makes the session @path the baseline. */
void fw_baseline_bar_open(FwBaselineBar *self, const char *path);
