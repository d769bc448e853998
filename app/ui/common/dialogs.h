/* The small dialogs. Each belongs to the window that holds @widget. */
#pragma once

#include "ui/common/ui.h"

void fw_show_error(gpointer widget, const char *heading, const GError *error);

typedef void (*FwFileFunc)(gpointer widget, const char *path, const char *detail);

/* Asks for a local file, and calls @func if one is chosen.
 *
 * @name is the name to suggest for a new file, or NULL. @detail is copied and passed on to @func.
 * A dialog that opens a file and has no @detail lists sessions and perf recordings. */
void fw_choose_file(gpointer widget, const char *title, GtkFileChooserAction action,
                    const char *name, FwFileFunc func, const char *detail);
