/* Judges from a program's file whether a preloaded library would see its allocations. Any thread.
 */
#pragma once

#include "base/base.h"

/* A script is judged by its interpreter. A file that cannot be read or understood passes. The error
 * is one sentence with the reason. */
gboolean fw_program_is_preloadable(const char *path, GError **error);
