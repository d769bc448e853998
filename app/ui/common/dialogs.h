/* The small dialogs. Each belongs to the window of @widget. */
#pragma once

#include "ui/common/ui.h"

void fw_show_error(gpointer widget, const char *heading, const GError *error);

typedef void (*FwFileFunc)(gpointer widget, const char *path, const char *detail);

/* @func is called if a file was chosen. @name is the suggestion for a file to write, or NULL.
 * @detail is copied and passed on. */
void fw_choose_file(gpointer widget, const char *title, GtkFileChooserAction action,
                    const char *name, FwFileFunc func, const char *detail);
