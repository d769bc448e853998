/* The strip above the views: its lanes, the ruler, and a grip that resizes it. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_TIME_STRIP (fw_time_strip_get_type())
G_DECLARE_FINAL_TYPE(FwTimeStrip, fw_time_strip, FW, TIME_STRIP, GtkBox)

GtkWidget *fw_time_strip_new(FwDocument *document);
