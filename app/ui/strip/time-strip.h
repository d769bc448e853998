/* The strip above the views, with a lane for each thread. Dragging adds a stretch of time to the
 * filter, and clicking a name adds that thread. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_TIME_STRIP (fw_time_strip_get_type())
G_DECLARE_FINAL_TYPE(FwTimeStrip, fw_time_strip, FW, TIME_STRIP, AdwBin)

GtkWidget *fw_time_strip_new(FwDocument *document);
