/* Forms and lists that scroll. Main thread only. */
#pragma once

#include <gtk/gtk.h>

/* Makes @scroller, which must have its child, keep the focused widget in sight with up to @margin
 * pixels around it. Unlike GTK's own way, this waits until a new widget has its place, and never
 * scrolls for a widget in a popover or under a pressed button. */
void fw_scroller_follow_focus(GtkScrolledWindow *scroller, int margin);

/* For a scroller that follows the focus. It stays at the top until the focus moves again. */
void fw_scroller_go_to_top(GtkScrolledWindow *scroller);

/* Lets the wheel scroll the form past @button, whose number it would otherwise change unnoticed. */
void fw_spin_button_ignore_wheel(GtkSpinButton *button);

/* Calls @func with @owner, a widget around @scroller, after the scroller or its content has changed
 * its height. It may then scroll, which GTK would overlook while sizes are being given. */
void fw_scroller_after_resize(GtkScrolledWindow *scroller, void (*func)(gpointer owner),
                              gpointer owner);
