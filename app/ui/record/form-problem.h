/* The notice that says why a form was refused. It goes once the user changes the form, because it
 * then speaks of values that are no longer there. Private to this folder. */
#pragma once

#include "ui/common/ui.h"

/* Makes @notice hide itself after a change to an entry, menu, switch or stack within @form. Changes
 * that are made before the notice is first drawn do not count. */
void fw_form_problem_attach(GtkLabel *notice, GtkWidget *form);

/* A NULL @text hides the notice. */
void fw_form_problem_show(GtkLabel *notice, const char *text);
