/* The tables of functions, binaries and processes. That of functions has the selected one's details
 * with it and, with a baseline, is the table of changes. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_FUNCTIONS_VIEW (fw_functions_view_get_type())
G_DECLARE_FINAL_TYPE(FwFunctionsView, fw_functions_view, FW, FUNCTIONS_VIEW, AdwBin)

GtkWidget *fw_functions_view_new(FwDocument *document);
gboolean fw_functions_view_hides_inlined(FwFunctionsView *self);
