/* This machine's memory. Any thread. */
#pragma once

#include "base/base.h"

/* The bytes that this process can still get, swap included, within the limits of its control
 * groups. G_MAXUINT64 if that is not known. */
guint64 fw_available_memory(void);
