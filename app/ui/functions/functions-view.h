/* The table of functions, with the selected one's callers, callees and source lines. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_FUNCTIONS_VIEW (fw_functions_view_get_type())
G_DECLARE_FINAL_TYPE(FwFunctionsView, fw_functions_view, FW, FUNCTIONS_VIEW, AdwBin)

GtkWidget *fw_functions_view_new(FwDocument *document);
