/* Makes a menu button open the menu of a function (function-menu.h) that was seen in a stack. Its
 * links lead to that very line and path. Main thread only. */
#pragma once

#include "model/profile.h"

#include <gtk/gtk.h>

/* The function is the innermost of @stack, in samples of @event. If @stack is 0, the button is
 * disabled. @filter is as in FwPlace. It and @profile must outlive the button. */
void fw_menu_button_set_stack(GtkMenuButton *button, const FwProfile *profile, const FwEvent *event,
                              const char *filter, guint32 stack);

/* The same menu, without a button. @stack must not be 0. */
GMenu *fw_stack_menu_new(const FwProfile *profile, const FwEvent *event, const char *filter,
                         guint32 stack);
