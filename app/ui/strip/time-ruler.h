/* The row below the lanes of the time strip: the times, the time at the pointer, and the buttons
 * and the scrollbar that zoom and pan every view. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_TIME_RULER (fw_time_ruler_get_type())
G_DECLARE_FINAL_TYPE(FwTimeRuler, fw_time_ruler, FW, TIME_RULER, AdwBin)

GtkWidget *fw_time_ruler_new(FwDocument *document);
