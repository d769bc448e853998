/* Paints where a watchpoint was: a stretch for each block that its pointer led to, and stripes
 * where it was not watching. */
#pragma once

#include "analysis/watch/timeline.h"
#include "render/paint.h"
#include "render/time-scale.h"

#define FW_SPAN_LANE_HEIGHT 22
#define FW_GAP_COLOUR 0xe5a50a

void fw_span_lane_paint(const FwProfile *profile, const FwTrack *track, const FwTimeScale *scale,
                        FwPen *pen, double y);
