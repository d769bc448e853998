/* A recording while it runs: its time, its counts, its flame graph so far, and what its command
 * prints.
 *
 * It emits "finished" with two arguments. The first is the session's path, or NULL if the recording
 * never started. The second is a GError, or NULL. */
#pragma once

#include "client/plan.h"
#include "ui/common/ui.h"

#define FW_TYPE_LIVE_PAGE (fw_live_page_get_type())
G_DECLARE_FINAL_TYPE(FwLivePage, fw_live_page, FW, LIVE_PAGE, GtkBox)

/* Takes over @plan, which must have an output. */
void fw_live_page_start(FwLivePage *self, FwPlan *plan);
void fw_live_page_stop(FwLivePage *self);

/* The end of what the last command printed. */
const char *fw_live_page_get_output(FwLivePage *self);
/* The last command, if it did not end when it was asked to; otherwise 0. */
int fw_live_page_get_running_pid(FwLivePage *self);
