/* The watchpoints' timeline, to be zoomed, panned and stepped through. Dragging selects a time.
 *
 * It emits "hit-selected" with a sample. */
#pragma once

#include "analysis/watch/timeline.h"
#include "ui/common/ui.h"

#define FW_TYPE_TIMELINE_AREA (fw_timeline_area_get_type())
G_DECLARE_FINAL_TYPE(FwTimelineArea, fw_timeline_area, FW, TIMELINE_AREA, GtkBox)

/* The zoom carries over. It selects the first rare hit, or else the first. */
void fw_timeline_area_take(FwTimelineArea *self, FwTimeline *timeline);
