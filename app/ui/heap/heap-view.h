/* The Heap page: the live bytes over time, above the sites or the flame graph of the selected
 * blocks. */
#pragma once

#include "ui/document/document.h"
#include "views/view.h"

#define FW_TYPE_HEAP_VIEW (fw_heap_view_get_type())
G_DECLARE_FINAL_TYPE(FwHeapView, fw_heap_view, FW, HEAP_VIEW, AdwBin)

GtkWidget *fw_heap_view_new(FwDocument *document);

/* @view is "allocations" or "heap-flame". The chart, which is "heap", is always in sight. */
void fw_heap_view_show(FwHeapView *self, const char *view);

void fw_heap_view_get_options(FwHeapView *self, FwViewOptions *options);
