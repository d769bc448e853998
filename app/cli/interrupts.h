/* Decides which signals stop a recording. One thread, whose default main context must run. */
#pragma once

#include <gio/gio.h>

/* From now on, a signal that asks for the end cancels @stop. One that was ignored stays so. */
void fw_interrupts_connect(GCancellable *stop);

/* Says that a command runs, which gets the terminal's signals itself. */
void fw_interrupts_leave_to_command(void);
