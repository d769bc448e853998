/* The window that lists the keys. GTK's own is wider than a small screen, and does not scroll. */
#pragma once

#include <gtk/gtk.h>

void fw_show_shortcuts(GtkWindow *parent);
