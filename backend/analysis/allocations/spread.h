/* How large the blocks of each site are, and how long they live. Each sample counts for as many
 * blocks as it stands for. Any thread. */
#pragma once

#include "analysis/heap/sites.h"

typedef struct {
  guint64 least, median, most; /* the median is the lower one of two */
} FwSpread;

typedef struct {
  FwSpread sizes;
  /* In nanoseconds. A block that was still live at the end counts with the time that it was held,
   * which can make a figure a lower bound. */
  FwSpread lifetimes;
  gboolean median_is_bound, most_is_bound;
} FwSiteSpread;

/* An array with an item for each of @sites. */
FwSiteSpread *fw_heap_sites_spread(const FwHeapSites *sites);
