/* Leaves a recorder only the system calls for files, memory, threads and the descriptors that it
 * has. If a hostile binary takes the recorder over, it still cannot start a program, open a socket,
 * signal or trace another process, or change what an event records. Where Landlock can be used, it
 * cannot open another process's memory either. It keeps its user's access to ordinary files. */
#pragma once

#include "base/base.h"

/* It cannot be undone, and holds for every thread that is started later. @further_calls is NULL,
 * except in a build that checks for leaks. */
gboolean fw_confine(const char *const *further_calls, GError **error);
