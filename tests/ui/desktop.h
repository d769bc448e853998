/* A real X server with a window manager, for this test program alone. */
#pragma once

#include "tests/support/support.h"

/* After support_init(). */
void desktop_start(void);
