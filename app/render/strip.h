/* Paints the time strip: a lane for each thread, whose height shows its activity. The items of its
 * boxes, which lie over the lanes' names, are the lanes. */
#pragma once

#include "analysis/tables/activity.h"
#include "render/paint.h"

double fw_strip_height(const FwActivity *activity);

/* Where time begins. It runs to the right edge. */
double fw_strip_left(double width);

void fw_strip_paint(const FwActivity *activity, FwPen *pen, double width);
