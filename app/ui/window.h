/* Leads from the welcome page through recording or opening to a session, and sees to it that no
 * recording is lost on the way. Its actions are "win.*". */
#pragma once

#include "ui/common/ui.h"

#define FW_TYPE_WINDOW (fw_window_get_type())
G_DECLARE_FINAL_TYPE(FwWindow, fw_window, FW, WINDOW, AdwApplicationWindow)

void fw_window_open(FwWindow *self, const char *path);
