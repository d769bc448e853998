/* What the window remembers from run to run. */
#pragma once

#include "ui/common/ui.h"

/* "window" or "recording". */
GSettings *fw_settings_new(const char *part);

/* A property starts from its key and then sets it, whatever another window does. */
#define FW_BIND_OWN                                                                                \
  (G_SETTINGS_BIND_GET | G_SETTINGS_BIND_GET_NO_CHANGES | G_SETTINGS_BIND_SET |                    \
   G_SETTINGS_BIND_NO_SENSITIVITY)
