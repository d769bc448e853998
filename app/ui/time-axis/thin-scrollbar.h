/* A scrollbar that lies over a margin, so that it never takes width from a view with a time axis.
 * It shows whenever there is something to scroll. Main thread. */
#pragma once

#include <gtk/gtk.h>

/* @label is its name for screen readers. */
GtkWidget *fw_thin_scrollbar_new(GtkOrientation orientation, GtkAdjustment *adjustment,
                                 const char *label);

/* Gives @scroller, which is the child of @overlay, such a scrollbar at its right edge. */
void fw_thin_scrollbar_add(GtkOverlay *overlay, GtkScrolledWindow *scroller, const char *label);
