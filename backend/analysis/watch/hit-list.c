#include "analysis/watch/hit-list.h"

#include "base/bulk.h"

#include <math.h>

FwHitList
fw_hit_list_new(guint capacity)
{
  return (FwHitList){
      .times = fw_bulk_new(guint64, capacity),
      .samples = fw_bulk_new(guint32, capacity),
  };
}

void
fw_hit_list_clear(FwHitList *list)
{
  g_free(list->times);
  g_free(list->samples);
}

guint
fw_hit_list_find(const FwHitList *list, double time)
{
  guint64 wanted = time > 0 ? (guint64)ceil(time) : 0;
  guint low = 0, high = list->length;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (list->times[middle] < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

int
fw_hit_compare(const FwProfile *profile, guint32 a, guint32 b)
{
  guint64 time_a = fw_hit_time(profile, a);
  guint64 time_b = fw_hit_time(profile, b);

  if (time_a != time_b)
    return FW_COMPARE(time_a, time_b);
  return FW_COMPARE(a, b);
}
