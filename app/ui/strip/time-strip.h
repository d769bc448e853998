/* A lane for each thread. Dragging selects a time, and clicking a name selects a thread. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_TIME_STRIP (fw_time_strip_get_type())
G_DECLARE_FINAL_TYPE(FwTimeStrip, fw_time_strip, FW, TIME_STRIP, AdwBin)

GtkWidget *fw_time_strip_new(FwDocument *document);
