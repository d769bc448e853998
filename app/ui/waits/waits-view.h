/* The Waits page: the table of locks or that of single waits, above the selected row's wait. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_WAITS_VIEW (fw_waits_view_get_type())
G_DECLARE_FINAL_TYPE(FwWaitsView, fw_waits_view, FW, WAITS_VIEW, AdwBin)

GtkWidget *fw_waits_view_new(FwDocument *document);

/* @view is "locks" or "waits". */
void fw_waits_view_show(FwWaitsView *self, const char *view);
