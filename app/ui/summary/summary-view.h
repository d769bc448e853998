/* What a recording shows; what was recorded, where and how; and the hottest functions and data. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_SUMMARY_VIEW (fw_summary_view_get_type())
G_DECLARE_FINAL_TYPE(FwSummaryView, fw_summary_view, FW, SUMMARY_VIEW, AdwBin)

/* @output is what a recorded command printed, or NULL. */
GtkWidget *fw_summary_view_new(FwDocument *document, const char *output);
