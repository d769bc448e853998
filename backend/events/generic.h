/* Events that need no description in sysfs: the kernel's generic hardware, software and cache
 * events, and raw ones such as "r21d0". Private to this folder. Any thread. */
#pragma once

#include "events/pmu.h"

gboolean fw_is_generic_event_name(const char *name);

/* Adds the parts of the event @name to @spec, which has none yet. FALSE if it is no such event. */
gboolean fw_add_generic_parts(FwEventSpec *spec, const char *name, const GPtrArray *pmus);
