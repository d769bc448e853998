/* Turns the wheel and the touchpad into steps of zooming and panning. Main thread. */
#pragma once

#include "ui/common/ui.h"

/* What one turn of the wheel or one swipe asks for. With Ctrl it zooms, with Shift it pans
 * sideways, and otherwise it pans in its own direction. */
typedef struct {
  gboolean is_zoom;
  double factor;       /* of a zoom, for fw_viewport_zoom() */
  double across, down; /* of a pan, for fw_viewport_pan() */
  double x, y;         /* where the pointer is in the widget */
} FwWheelStep;

/* Returns FALSE to leave the step to the widgets around, such as a scrolled window. */
typedef gboolean (*FwWheelFunc)(gpointer owner, const FwWheelStep *step);

/* Calls @func for each step over @widget. @owner must live as long as the widget. */
void fw_wheel_follow(GtkWidget *widget, FwWheelFunc func, gpointer owner);
