/* Files by build id, from the debuginfod servers that the user has named. Any thread. */
#pragma once

#include "base/base.h"

/* As in $DEBUGINFOD_URLS; NULL and an error if there are none. */
const char *fw_download_servers(GError **error);

/* A descriptor for the debug file, or for the binary itself; -1 if no server gave it. */
int fw_download(const char *build_id, gboolean is_debug, const FwProgress *progress);
