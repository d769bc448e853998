/* Leaves a recorder only the system calls for files, memory, threads and the descriptors that it
 * has. So a binary that takes it over can start no program, reach no socket and no other process,
 * and give no event more than it has. */
#pragma once

#include "base/base.h"

/* For good, and for every later thread. */
gboolean fw_confine(GError **error);
