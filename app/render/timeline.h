/* Paints the hits of watchpoints over time. The items of its boxes are samples. A column of a lane
 * gives a rare hit if it has one, and otherwise its first. */
#pragma once

#include "analysis/watch/timeline.h"
#include "render/paint.h"

/* What to show of a timeline, and how. */
typedef struct {
  const FwTimeline *timeline;
  double from_ns, to_ns; /* the visible time */
  gboolean by_thread;    /* whether each thread gets a lane too */
  double plot_height;    /* of each plot of values */
} FwTimelineLayout;

double fw_timeline_height(const FwTimelineLayout *layout);

/* Where time begins in a view of this width. It runs to the right edge. */
double fw_timeline_left(double width);

void fw_timeline_paint(const FwTimelineLayout *layout, FwPen *pen, double width);

FwPicture *fw_timeline_picture(FwSelection *selection);
