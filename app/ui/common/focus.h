/* Keeps a window's keys working after a menu has closed. Main thread only. */
#pragma once

#include <gtk/gtk.h>

/* A menu that closes on a submenu turns back to its first page, and GTK moves the focus there,
 * although the menu is hidden by then. Keys that go to a hidden widget are dropped, and so are the
 * window's shortcuts. After this call, @window hands such a focus to the menu's owner. */
void fw_keep_focus_in_sight(GtkWindow *window);
