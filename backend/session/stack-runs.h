/* Reads a session's stacks into its profile, whose frames are read already. Private to the loader.
 */
#pragma once

#include "session/scan.h"

/* Each stack keeps the number that it has in the file. */
gboolean fw_stack_runs_read_all(FwScan *scan, const FwScanTable *table, GError **error);

/* Reads only the stacks that the profile's samples have, and gives them new numbers there. The time
 * follows the number of those stacks, and not the size of the file. */
gboolean fw_stack_runs_read_sampled(FwScan *scan, const FwScanTable *table, GError **error);
