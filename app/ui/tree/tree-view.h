/* The call tree as a table whose branches open and close, top-down or inverted. */
#pragma once

#include "analysis/calls/outline.h"
#include "ui/document/document.h"

#define FW_TYPE_TREE_VIEW (fw_tree_view_get_type())
G_DECLARE_FINAL_TYPE(FwTreeView, fw_tree_view, FW, TREE_VIEW, AdwBin)

GtkWidget *fw_tree_view_new(FwDocument *document);
FwOutlineOptions fw_tree_view_get_options(FwTreeView *self);
