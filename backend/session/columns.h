/* Loads the stacks and the samples, on several connections at once. Private to the loader. */
#pragma once

#include "session/scan.h"

/* The profile has all other tables. */
gboolean fw_columns_load(FwScan *scan, const FwProgress *progress, GError **error);
