/* Reading and copying session files, which are untrusted. Both also work on a file that is still
 * being recorded, and see it as of one commit. Any thread. */
#pragma once

#include "model/profile.h"

/* @progress may be NULL. */
FwProfile *fw_session_load(const char *path, const FwProgress *progress, GError **error);

/* Reads only what tells one session from another: its meta, its events, and when it says that it
 * started and ended. The profile has no samples. It takes as long for any size of file. */
FwProfile *fw_session_load_heading(const char *path, GError **error);

/* Whether a part of the session @fd may be in its write-ahead log. */
gboolean fw_session_needs_log(int fd);

/* For the descriptor of a session whose writer has closed it. SQLite removes the log under the name
 * that the file had at first, so after a rename this removes it under the new one. */
void fw_session_remove_spent_log(int fd);

/* Makes @destination a single file in the current format. What it held before stays until the copy
 * is whole. */
gboolean fw_session_copy(const char *source, const char *destination, GError **error);
