/* The folder in which a session's command ran. Only the client knows it, so it adds it after the
 * recorder has finished. Any thread. */
#pragma once

/* A key of a profile's meta. It has an absolute path, if the session has FW_META_COMMAND. */
#define FW_META_FOLDER "folder"

/* @path is a finished session of our own. @folder may be relative, or NULL for the current one.
 * The session is complete without it, so a failure is not reported. */
void fw_session_add_folder(const char *path, const char *folder);
