/* Tells whether a file is the build that a recording names. Any thread. */
#pragma once

#include "base/base.h"

/* Both ids are in hex. @actual may be NULL, for a file that has none. */
gboolean fw_build_ids_agree(const char *recorded, const char *actual);

/* Returns @fd if its file has the build id @recorded. Otherwise it closes @fd and returns -1. @fd
 * may be -1. */
int fw_keep_if_same_build(int fd, const char *recorded);
