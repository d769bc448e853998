/* Chooses the caches that the simulator models. Any thread. */
#pragma once

#include "system/caches.h"

/* The caches of @text, as for --caches. With NULL, those of the CPU whose sysfs folder is given.
 * Afterwards every level has its ways, and a whole number of sets that the simulator can use. */
gboolean fw_geometry_choose(const char *text, const char *sysfs_folder, FwCaches *caches,
                            GError **error);

static inline guint
fw_geometry_sets(FwCacheLevel level)
{
  return level.bytes / FW_CACHE_LINE_BYTES / level.ways;
}
