/* Paints a mix of memory levels as one bar, with the nearest level on the left. */
#pragma once

#include "analysis/memory/level-mix.h"
#include "render/paint.h"

/* Every level that has a cost is wide enough to be seen, and is named if it has room for that. */
void fw_level_bar_paint(FwPen *pen, const FwLevelMix *mix, double x, double y, double width,
                        double height);
