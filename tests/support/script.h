/* Writes sessions without recording anything, so that a test knows every number in them. */
#pragma once

#include "base/base.h"

/* @lines ends with NULL. Each line is "COUNT thread|root|…|leaf", and adds COUNT samples with that
 * stack. Samples are a millisecond apart, and each costs a millisecond of cpu-clock. Threads are
 * numbered from 100, in the order in which their names first appear. */
void script_session(const char *path, const char *const *lines);

/* Synthetic hardware samples of two events, two processes and many objects, some without an
 * address, a level or a latency. The same @count gives the same samples. */
void script_memory_session(const char *path, guint count);
