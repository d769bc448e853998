/* Shows the data that was accessed. It has a page for the heatmap, one for a layout, and one for
 * each table: objects, shared cache lines and levels. */
#pragma once

#include "analysis/memory/heatmap.h"
#include "analysis/memory/layout.h"
#include "ui/document/document.h"

#define FW_TYPE_MEMORY_VIEW (fw_memory_view_get_type())
G_DECLARE_FINAL_TYPE(FwMemoryView, fw_memory_view, FW, MEMORY_VIEW, AdwBin)

FwMemoryView *fw_memory_view_new(FwDocument *document);
FwHeatOptions fw_memory_view_get_options(FwMemoryView *self);
FwLayoutOptions fw_memory_view_get_layout_options(FwMemoryView *self);

/* @page is the name of its view: "heatmap", "objects", "layout", "cachelines" or "levels". */
void fw_memory_view_show(FwMemoryView *self, const char *page);
