/* A file that appears whole or not at all. It is written under another name in the same folder, and
 * freeing it uncommitted leaves everything as it was. Any thread. */
#pragma once

#include "base/base.h"

#include <stdio.h>

typedef enum {
  FW_OUTPUT_REPLACE = 1 << 0, /* an existing file may be replaced */
  FW_OUTPUT_SESSION = 1 << 1, /* private to the user, with SQLite's files beside it */
} FwOutputFlags;

typedef struct {
  char *path;      /* absolute, with links followed */
  char *temporary; /* an empty file to write to */
  FwOutputFlags flags;
} FwOutput;

FwOutput *fw_output_new(const char *path, FwOutputFlags flags, GError **error);
/* Refuses an output that would replace @input. */
gboolean fw_output_spares(const FwOutput *output, const char *input, GError **error);
/* Whether its name is still free, or has a file that may be replaced. */
gboolean fw_output_may_commit(const FwOutput *output);
gboolean fw_output_commit(FwOutput *output, GError **error);
/* Gives up its temporary file, which is then not removed. */
void fw_output_keep_temporary(FwOutput *output);
void fw_output_free(FwOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwOutput, fw_output_free)

/* Reports errno as a failure to write @path. */
gboolean fw_fail_output(const char *path, GError **error);

/* These treat a session and the files that SQLite keeps beside it as one. */
gboolean fw_session_rename(const char *from, const char *to);
void fw_session_remove(const char *path);
/* The same for those files alone. */
void fw_session_move_companions(const char *from, const char *to);
void fw_session_remove_companions(const char *path);

/* No output replaces the file of @fd, until every copy of that descriptor is closed. */
void fw_session_mark_live(int fd);
void fw_session_unmark_live(int fd);
/* Shows that a live session's client is still there, until the returned descriptor is closed. */
int fw_session_mark_attended(const char *path);

/* The name that the file of @fd has now, or NULL if it has none that we can reach. */
char *fw_current_path(int fd);

/* A file without a name, for more than should be in memory. /tmp often is memory, so it is in
 * $TMPDIR or /var/tmp. The second reports errno as a failure to write one. */
FILE *fw_open_scratch(GError **error);
gboolean fw_fail_scratch(GError **error);
