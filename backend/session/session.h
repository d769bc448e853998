/* Reading and copying session files, which are untrusted. Both also work on a file that is still
 * being recorded, and see it as of one commit. Any thread. */
#pragma once

#include "model/profile.h"

/* @progress may be NULL. */
FwProfile *fw_session_load(const char *path, const FwProgress *progress, GError **error);

/* Makes @destination a single file in the current format. What it held before stays until the copy
 * is whole. */
gboolean fw_session_copy(const char *source, const char *destination, GError **error);
