/* The CPU vendor's own event names, through libpfm. One thread at a time. */
#pragma once

#include "events/pmu.h"

/* Adds a part to @spec, which has none yet, for each kind of core that has an event called @name.
 * FALSE if none has. */
gboolean fw_add_vendor_parts(FwEventSpec *spec, const char *name, const GPtrArray *pmus);

typedef void (*FwVendorFunc)(const char *name, const char *help, gpointer data);
void fw_vendor_foreach(FwVendorFunc func, gpointer data);
