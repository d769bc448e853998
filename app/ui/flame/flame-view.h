/* The Flame Graph page: the graph of the selection, with its options, a search, a breadcrumb of the
 * zoom, and a legend. */
#pragma once

#include "analysis/calls/tree.h"
#include "ui/document/document.h"

#define FW_TYPE_FLAME_VIEW (fw_flame_view_get_type())
G_DECLARE_FINAL_TYPE(FwFlameView, fw_flame_view, FW, FLAME_VIEW, GtkBox)

FwFlameView *fw_flame_view_new(FwDocument *document);
FwTreeOptions fw_flame_view_get_options(FwFlameView *self);
void fw_flame_view_focus_search(FwFlameView *self);
