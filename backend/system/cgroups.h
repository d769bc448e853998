/* This machine's control groups, in the hierarchy that perf events use. Any thread. */
#pragma once

#include "base/base.h"

/* Where that hierarchy is mounted, or NULL. @is_unified says whether it is cgroup v2. */
char *fw_cgroups_mount(gboolean *is_unified);

/* Maps the id of every visible group, held in a pointer, to its path, such as "/user.slice". */
GHashTable *fw_cgroups_scan(void);

/* @path with one slash at its start and none at its end. */
char *fw_cgroup_normalise(const char *path);
