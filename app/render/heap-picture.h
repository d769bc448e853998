/* A chart of the heap as a picture, with a ruler of its own. Any thread. */
#pragma once

#include "analysis/select/selection.h"
#include "render/paint.h"

/* It shows the time between @from_ns and @to_ns since the start, or all if both are 0. A moment in
 * the filter is marked, and hides no blocks. The profile must have a heap. */
FwPicture *fw_heap_picture(FwSelection *selection, double from_ns, double to_ns);
