/* The runs: what the window has recorded. Each is a session in the cache folder, where it stays
 * without being saved until newer ones push it out. All windows and processes share them. Any
 * thread. */
#pragma once

#include "model/profile.h"

/* The last runs stay whatever their size, since they are the ones to compare. */
#define FW_RUNS_ALWAYS_KEPT 2
#define FW_RUNS_MOST 30
#define FW_RUNS_MOST_BYTES G_GUINT64_CONSTANT(2000000000) /* of those before the last ones */

typedef struct {
  char *path;
  FwProfile *heading; /* see fw_session_load_heading() */
  guint64 bytes;
  gint64 modified_ns;
} FwRun;

/* The cache folder, and a name for a new file in it. The second creates the folder. */
char *fw_cache_folder(void);
char *fw_cache_new_path(const char *prefix);

char *fw_run_new_path(void);
gboolean fw_is_run(const char *path);

/* Of FwRun, with the newest first. A file that cannot be read is not listed, and never removed. */
GPtrArray *fw_runs_list(void);

/* The run to compare @profile with, or NULL. It is the last that was finished before, and has the
 * same first event. One with the same target comes before any other. */
const FwRun *fw_runs_find_previous(const GPtrArray *runs, const FwProfile *profile);

/* Removes the runs that exceed the limits, unless they are held. */
void fw_runs_trim(guint most, guint64 most_bytes);

/* Keeps every process from removing the run @path, which need not exist yet, until the returned
 * descriptor is closed. Returns -1 if @path is no run, or if that cannot be arranged. */
int fw_run_hold(const char *path);
gboolean fw_run_is_held(const char *path);

/* It fails if the run is held. */
gboolean fw_run_remove(const char *path, GError **error);

/* These take a run's heading, or its whole profile. */
gboolean fw_run_is_finished(const FwProfile *profile);
/* As in "Run at 14:32:05". */
char *fw_run_name(const FwProfile *profile);
