/* One wait: who waited for what, the waiter's stack beside the waker's, and links to their code and
 * to the wait's place in time. */
#pragma once

#include "analysis/tables/table.h"
#include "ui/common/ui.h"

#define FW_TYPE_WAIT_DETAILS (fw_wait_details_get_type())
G_DECLARE_FINAL_TYPE(FwWaitDetails, fw_wait_details, FW, WAIT_DETAILS, AdwBin)

/* @sample is one of @waits. With @is_example, it is introduced as one of several. */
void fw_wait_details_show(FwWaitDetails *self, FwSelection *waits, guint32 sample,
                          gboolean is_example);
