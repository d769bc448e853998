/* The line below a flame graph that explains its colours and marks. */
#pragma once

#include "analysis/calls/tree.h"
#include "render/paint.h"

void fw_flame_paint_legend(const FwTree *tree, FwPen *pen, double width, double middle);

/* The frame around the box of the largest change. */
void fw_flame_paint_frame(FwPen *pen, double x, double y, double width, double height);
