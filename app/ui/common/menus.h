/* Context menus that are built when they are asked for. Main thread only. */
#pragma once

#include <gtk/gtk.h>

/* Appends an item that activates @action with the string @target, which may be any text. */
void fw_menu_add(GMenu *menu, const char *label, const char *action, const char *target);

/* Pops up @menu at a point of @parent. The popover removes itself when it closes. */
void fw_popup_menu(GtkWidget *parent, GMenuModel *menu, double x, double y);

/* Which of a menu's radio items is chosen: the place of the state of @action in @names. */
guint fw_action_get_choice(GActionGroup *actions, const char *action, const char *const *names);
