/* The chart of the heap, on the document's time axis. A click or a key makes a moment a part of the
 * filter. It emits "site-chosen" with the name of a site that the user has clicked in the legend.
 */
#pragma once

#include "render/heap.h"
#include "ui/document/document.h"

#define FW_TYPE_HEAP_AREA (fw_heap_area_get_type())
G_DECLARE_FINAL_TYPE(FwHeapArea, fw_heap_area, FW, HEAP_AREA, AdwBin)

void fw_heap_area_set_document(FwHeapArea *self, FwDocument *document);

/* Marks @moment, and pans to it if it is new. No site is chosen afterwards. */
void fw_heap_area_show(FwHeapArea *self, FwLiveBytes *live, FwMoment moment);

/* @site is one of those of the live bytes that it shows, or NULL. */
void fw_heap_area_set_site(FwHeapArea *self, const FwHeapSite *site);

/* What it shows. The live bytes are NULL until it has been given some. */
FwHeapChart fw_heap_area_get_chart(FwHeapArea *self);

/* Takes the user to @moment. */
void fw_heap_area_go_to(FwHeapArea *self, FwMoment moment);
