/* Leaves a recorder only the system calls for files, memory, threads and the descriptors that it
 * has. If a hostile binary takes the recorder over, it still cannot start a program, open a socket,
 * reach another process, or change what an event records. */
#pragma once

#include "base/base.h"

/* It cannot be undone, and holds for every thread that is started later. */
gboolean fw_confine(GError **error);
