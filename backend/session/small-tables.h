/* Reads the tables whose rows the samples refer to, apart from the stacks, into the profile of an
 * open scan. Private to the loader. */
#pragma once

#include "session/scan.h"

gboolean fw_small_tables_read(FwScan *scan, GError **error);

/* Only the meta and the events. */
gboolean fw_small_tables_read_heading(FwScan *scan, GError **error);
