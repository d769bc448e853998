/* Finds the waits of threads that have nothing to do. Any thread. */
#pragma once

#include "model/profile.h"

/* A filter clause that leaves out the idle waits of @profile, and no other sample. It is in its
 * printed form. NULL if no wait is idle. */
char *fw_idle_clause(const FwProfile *profile);
