/* Paints the time strip. Each lane has bars, whose heights show its cost over time. With waits, a
 * bar is divided between running and the reasons for waiting. The boxes lie over the lanes' names,
 * and their items are the lanes' indexes. */
#pragma once

#include "analysis/tables/activity.h"
#include "render/paint.h"

/* The box over the arrow of a process has this bit in its item too. */
#define FW_STRIP_ARROW (1U << 16)

/* Which lanes to paint, from the top down. */
typedef struct {
  const FwActivity *activity;
  double from_ns, to_ns;     /* the visible time, which the activity may not have caught up with */
  const gboolean *is_folded; /* for each lane, whether the threads of that process are hidden */
  guint n_rows;
  guint8 lanes[FW_MAX_LANES_WITH_SUMS];
} FwStripLayout;

/* Each of these sets the rows. The first lists only the lane of all threads, and the second all the
 * other lanes. If the recording has one thread, its lane takes the place of the lane of all. */
void fw_strip_list_total(FwStripLayout *layout);
void fw_strip_list_threads(FwStripLayout *layout);

/* Where @row begins, or where the last one ends. */
double fw_strip_row_top(const FwStripLayout *layout, guint row);

/* The row to scroll to, so that a thread that the filter has chosen is between @top and @bottom. It
 * is -1 if one is there already, or if none is chosen. */
int fw_strip_row_to_reveal(const FwStripLayout *layout, double top, double bottom);

void fw_strip_paint(const FwStripLayout *layout, FwPen *pen, double width);
