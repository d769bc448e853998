/* What the window remembers from one run to the next. */
#pragma once

#include "ui/common/ui.h"

/* @part is "window" or "recording". */
GSettings *fw_settings_new(const char *part);

/* Flags for g_settings_bind(). The property starts with the key's value, and from then on only
 * writes to the key. So a change in another window does not reach this one. */
#define FW_BIND_OWN                                                                                \
  (G_SETTINGS_BIND_GET | G_SETTINGS_BIND_GET_NO_CHANGES | G_SETTINGS_BIND_SET |                    \
   G_SETTINGS_BIND_NO_SENSITIVITY)
