/* Runs the real window in this process. */
#pragma once

#include "ui/session/session-page.h"
#include "ui/window.h"

FwWindow *drive_new_window(void);

/* Until all work is done and its result is drawn. */
void drive_settle(gpointer window);

/* The first widget of @type that is in sight under @root, or NULL. */
gpointer drive_find(gpointer root, GType type);
