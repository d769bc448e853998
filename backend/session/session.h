/* Reading and copying session files, which are untrusted. Both also work on a file that is still
 * being recorded, and see it as of one commit. Any thread. */
#pragma once

#include "model/profile.h"

/* @progress may be NULL. A session that is too large for the available memory fails at once, with
 * FW_ERROR_TOO_LARGE. */
FwProfile *fw_session_load(const char *path, const FwProgress *progress, GError **error);

typedef struct {
  /* Returns a new array with a bit for each sample of @piece. */
  guint64 *(*match)(const FwProfile *piece, gconstpointer filter);
  gconstpointer filter;
  const char *filter_text;
} FwSessionPart;

/* Loads only the samples that match. It takes longer, and needs memory only for those and for a
 * list of the stacks. */
FwProfile *fw_session_load_part(const char *path, const FwSessionPart *part,
                                const FwProgress *progress, GError **error);

#define FW_PREVIEW_SAMPLES 32768

/* Loads no more than about FW_PREVIEW_SAMPLES, from all over the session. If that leaves some out,
 * @one_in is above 1, and costs are estimates. */
FwProfile *fw_session_load_preview(const char *path, guint *one_in, GError **error);

/* It takes as long for any size of file. 0 if that cannot be read. */
guint32 fw_session_count_samples(const char *path);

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
