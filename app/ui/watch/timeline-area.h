/* The timeline of the watchpoints, on the document's time axis. Its plots share its height. It can
 * be stepped through hit by hit, and dragging picks a stretch of time.
 *
 * It emits "hit-chosen" with the sample that the user has clicked or stepped to. */
#pragma once

#include "analysis/watch/timeline.h"
#include "ui/document/document.h"

#define FW_TYPE_TIMELINE_AREA (fw_timeline_area_get_type())
G_DECLARE_FINAL_TYPE(FwTimelineArea, fw_timeline_area, FW, TIMELINE_AREA, AdwBin)

/* Call it once, before the others. */
void fw_timeline_area_set_document(FwTimelineArea *self, FwDocument *document);

void fw_timeline_area_take(FwTimelineArea *self, FwTimeline *timeline);
/* NULL until it has taken one. */
const FwTimeline *fw_timeline_area_get_timeline(FwTimelineArea *self);

void fw_timeline_area_set_by_thread(FwTimelineArea *self, gboolean by_thread);

/* Marks the hit @sample, which may be FW_NO_SAMPLE, and scrolls to its track. */
void fw_timeline_area_mark(FwTimelineArea *self, guint32 sample);

/* Chooses the hit after the marked one for a @direction of 1, or the one before it for -1. */
void fw_timeline_area_step(FwTimelineArea *self, int direction);
