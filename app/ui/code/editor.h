/* Hands a source file to the user's text editor. */
#pragma once

#include <gtk/gtk.h>

/* @path is absolute. Some editors are told the @line too, unless it is 0. A failure is shown in a
 * dialog over @widget. */
void fw_open_in_editor(GtkWidget *widget, const char *path, guint32 line);
