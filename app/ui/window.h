/* The main window. It shows the welcome page, a recording in progress, a file being loaded, or a
 * session. What it records stays as a run (runs/runs.h), so it never asks to save.
 * Its actions are "win.*". */
#pragma once

#include "ui/common/ui.h"

#define FW_TYPE_WINDOW (fw_window_get_type())
G_DECLARE_FINAL_TYPE(FwWindow, fw_window, FW, WINDOW, AdwApplicationWindow)

void fw_window_open(FwWindow *self, const char *path);
