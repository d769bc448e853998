/* The lanes of the time strip: one for all threads, and below it the processes and threads, which
 * scroll. Dragging picks a stretch of time, and clicking a name picks those threads. */
#pragma once

#include "ui/document/document.h"

#define FW_TYPE_LANES_AREA (fw_lanes_area_get_type())
G_DECLARE_FINAL_TYPE(FwLanesArea, fw_lanes_area, FW, LANES_AREA, GtkBox)

GtkWidget *fw_lanes_area_new(FwDocument *document);

/* Gives the threads @pixels more than they have now, or fewer. The next window starts with that. */
void fw_lanes_area_grow(FwLanesArea *self, int pixels);
