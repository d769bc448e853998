/* Loads the stacks and the samples, on several connections at once. Private to the loader. */
#pragma once

#include "session/scan.h"

/* The profile of @scan must have all its other tables already. */
gboolean fw_columns_load(FwScan *scan, const FwProgress *progress, GError **error);
