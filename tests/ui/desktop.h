/* A real X server with a window manager, for this test program alone. */
#pragma once

#include "tests/support/support.h"

/* After support_init(). */
void desktop_start(void);

/* Until the window with this title has the focus, and takes keys. */
void desktop_await(const char *title);
void desktop_choose_file(const char *title, const char *name);
/* Fills in the record dialog of the window that has the focus. */
void desktop_record(const char *command);
