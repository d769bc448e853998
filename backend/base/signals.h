/* What this program does with signals must not show in a command that it starts, and a signal that
 * ends it must leave no temporary file. */
#pragma once

#include "base/base.h"

/* Call it first in main(). It notes which signals are ignored and blocked, and has those that end
 * the program remove its temporary files. */
void fw_signals_init(void);

gboolean fw_signal_was_ignored(int number);

/* Puts the signals back as they were before fw_signals_init(). It is safe after a fork. */
void fw_signals_restore(void);

/* Ends the program as the signal @number would, but without its temporary files. It is safe in a
 * signal's handler. */
void fw_end_by_signal(int number);

/* @path must stay valid until it is forgotten. Any thread. */
void fw_temporary_remember(const char *path);
void fw_temporary_forget(const char *path);
