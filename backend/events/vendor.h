/* The CPU vendor's own event names, through libpfm. One thread at a time. */
#pragma once

#include "model/event.h"

/* FALSE if this CPU has no event called @name. */
gboolean fw_vendor_encode(const char *name, FwEventPart *part);

typedef void (*FwVendorFunc)(const char *name, const char *help, gpointer data);
void fw_vendor_foreach(FwVendorFunc func, gpointer data);
