/* Paints the time strip. Each thread has a lane of bars, whose heights show its cost over time. The
 * boxes lie over the lanes' names, and their items are the lanes' indexes. */
#pragma once

#include "analysis/tables/activity.h"
#include "render/paint.h"

double fw_strip_height(const FwActivity *activity);

void fw_strip_paint(const FwActivity *activity, FwPen *pen, double width);
