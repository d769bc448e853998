/* Runs the real window in this process. */
#pragma once

#include "ui/session/session-page.h"
#include "ui/window.h"

FwWindow *drive_new_window(void);

/* Runs the main loop until all work is done and its results are drawn. */
void drive_settle(gpointer window);

/* The first widget of @type that is in sight under @root, or NULL. */
gpointer drive_find(gpointer root, GType type);

/* Settles @window. The labels that are then in sight, one a line, must fit @glob. */
void drive_assert_says(gpointer window, const char *glob);
