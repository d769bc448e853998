/* Paints the hits of watchpoints over time. The items of its boxes are samples. A column of a lane
 * gives a marked hit if it has one, and otherwise its first. */
#pragma once

#include "analysis/watch/timeline.h"
#include "render/paint.h"

/* What to show of a timeline, and how. */
typedef struct {
  const FwTimeline *timeline;
  double from_ns, to_ns; /* the visible time */
  gboolean by_thread;    /* whether each thread gets a lane too */
  gboolean has_ticks;    /* whether it has its own ruler, as an export does */
  double plot_height;    /* of each plot of values */
} FwTimelineLayout;

double fw_timeline_height(const FwTimelineLayout *layout);

/* Where the track at @index begins, or where the last one ends. */
double fw_timeline_track_top(const FwTimelineLayout *layout, guint index);

/* Sets the plots' height so that the timeline fills @height. If that is too tight
 * to read a plot, the timeline stays taller than @height. */
void fw_timeline_fit(FwTimelineLayout *layout, double height);

void fw_timeline_paint(const FwTimelineLayout *layout, FwPen *pen, double width);

FwPicture *fw_timeline_picture(FwSelection *selection);
