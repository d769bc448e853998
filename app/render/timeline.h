/* Paints watchpoints' hits over time. The items of its boxes are samples: in each column of a lane,
 * a rare hit if there is one, else the first. */
#pragma once

#include "analysis/watch/timeline.h"
#include "render/paint.h"

typedef struct {
  const FwTimeline *timeline;
  double from_ns, to_ns; /* what is in sight */
  gboolean by_thread;
  double plot_height; /* of each value plot */
} FwTimelineSight;

double fw_timeline_height(const FwTimelineSight *sight);

/* Where time begins. It runs to the right edge. */
double fw_timeline_left(double width);

void fw_timeline_paint(const FwTimelineSight *sight, FwPen *pen, double width);

FwPicture *fw_timeline_picture(FwSelection *selection);
