/* Connects an FwViewport to GTK, so that every view with a time axis answers the wheel, a scrollbar
 * and a drag in the same way. Main thread. */
#pragma once

#include "ui/common/ui.h"
#include "ui/time-axis/viewport.h"

/* How far one press of Shift and an arrow key pans, in lengths of the viewport. */
#define FW_KEY_PAN 0.25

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
void fw_time_axis_follow_wheel(GtkWidget *widget, FwWheelFunc func, gpointer owner);

/* Makes a scrollbar's @adjustment show @viewport. When the user moves the scrollbar, pass the
 * adjustment's value to fw_viewport_move_to(). */
void fw_time_axis_update_adjustment(const FwViewport *viewport, GtkAdjustment *adjustment);

/* The part of the viewport that is at @x, if the axis runs from @left to the right edge of @widget.
 */
double fw_time_axis_part_at(GtkWidget *widget, double left, double x);

/* Adds the time between two parts of @viewport to the session's filter. The viewport must count
 * nanoseconds from the start of the recording. If no time lies between them, as after a click, this
 * does nothing and returns FALSE. */
gboolean fw_time_axis_narrow(GtkWidget *widget, const FwViewport *viewport, double from, double to);
