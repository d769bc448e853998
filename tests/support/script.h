/* Writes a session whose every number is known. */
#pragma once

#include "base/base.h"

/* Each line is "COUNT comm|root|…|leaf", until a NULL. Samples are a millisecond apart, and each
 * costs a millisecond of cpu-clock. Each name is a thread, numbered from 100. */
void script_session(const char *path, const char *const *lines);

/* Synthetic hardware samples of two events, two processes and many objects, some without an
 * address, a level or a latency. The same @count gives the same samples. */
void script_memory_session(const char *path, guint count);
