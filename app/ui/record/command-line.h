/* Turns the text that the user typed for a command into the parts of a plan. Any thread. */
#pragma once

#include "client/plan.h"

/* Sets the plan's words, folder and environment, and checks that the program can be found.
 *
 * The text is split into words as a shell would split it, and a leading "~" is the home folder. If
 * a word is a shell operator, the whole text runs in /bin/sh. @folder and @environment may be
 * NULL. */
gboolean fw_plan_set_typed_command(FwPlan *plan, const char *command, const char *folder,
                                   const char *environment, GError **error);

/* @path as one word of a command, quoted only if it has to be. */
char *fw_command_quote_path(const char *path);
