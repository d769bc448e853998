/* The Code page: one function's source beside its instructions. Choosing in either marks the other.
 */
#pragma once

#include "analysis/code/listing-table.h"
#include "ui/document/document.h"

#define FW_TYPE_CODE_VIEW (fw_code_view_get_type())
G_DECLARE_FINAL_TYPE(FwCodeView, fw_code_view, FW, CODE_VIEW, AdwBin)

GtkWidget *fw_code_view_new(FwDocument *document);

/* What makes an exported table match the page. */
FwCodeViewOptions fw_code_view_get_options(FwCodeView *self);
