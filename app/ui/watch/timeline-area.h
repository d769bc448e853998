/* The timeline of the watchpoints. It can be zoomed and panned, and stepped through hit by hit.
 * Dragging adds a stretch of time to the filter.
 *
 * It emits "hit-selected" with a sample, or with FW_NO_SAMPLE if there are no hits. */
#pragma once

#include "analysis/watch/timeline.h"
#include "ui/common/ui.h"

#define FW_TYPE_TIMELINE_AREA (fw_timeline_area_get_type())
G_DECLARE_FINAL_TYPE(FwTimelineArea, fw_timeline_area, FW, TIMELINE_AREA, GtkBox)

/* Shows @timeline, which must be of the same session as the last, and keeps the zoom. It selects
 * the first rare hit, or the first hit if none is rare. */
void fw_timeline_area_take(FwTimelineArea *self, FwTimeline *timeline);
