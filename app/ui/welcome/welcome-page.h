/* The page that a window shows without a session. It offers to record or to open one, and lists the
 * last runs and the recent sessions. */
#pragma once

#include "ui/common/ui.h"

#define FW_TYPE_WELCOME_PAGE (fw_welcome_page_get_type())
G_DECLARE_FINAL_TYPE(FwWelcomePage, fw_welcome_page, FW, WELCOME_PAGE, GtkBox)

void fw_welcome_page_set_menu(FwWelcomePage *self, GMenuModel *menu);

/* Adds a session or another tool's file to the recent ones. */
void fw_remember_file(const char *path);
