/* The chart of the heap during a recording. It shows all of the time so far, and is hidden until it
 * has something to show. */
#pragma once

#include "analysis/heap/live-bytes.h"
#include "ui/common/ui.h"

#define FW_TYPE_HEAP_PREVIEW (fw_heap_preview_get_type())
G_DECLARE_FINAL_TYPE(FwHeapPreview, fw_heap_preview, FW, HEAP_PREVIEW, AdwBin)

/* @live may be NULL. */
void fw_heap_preview_show(FwHeapPreview *self, FwLiveBytes *live);
