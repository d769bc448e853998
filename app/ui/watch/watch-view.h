/* Shows the watchpoints: their timeline, the code that hit them, and the selected hit. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_WATCH_VIEW (fw_watch_view_get_type())
G_DECLARE_FINAL_TYPE(FwWatchView, fw_watch_view, FW, WATCH_VIEW, AdwBin)

GtkWidget *fw_watch_view_new(FwDocument *document);
