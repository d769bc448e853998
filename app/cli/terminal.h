/* Messages and progress on standard error. Only the main thread. */
#pragma once

#include "base/base.h"

/* Prints one line, with any control characters in it escaped. */
void fw_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, after "Note:" or "Warning:". */
void fw_say_note(const char *text);
void fw_say_warning(const char *text);

/* Shows a line that the next one replaces, and only on a terminal. NULL removes it. */
void fw_show_progress(const char *text);

/* Shows @title and a percentage in that way. From now on, Ctrl-C cancels the work that reports to
 * the result. */
FwProgress fw_terminal_progress(const char *title);
