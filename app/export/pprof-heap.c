#include "export/pprof-heap.h"

#include "base/int-map.h"

const FwHeapValue fw_pprof_heap_values[] = {
    [FW_ALLOC_OBJECTS] = {.name = "alloc_objects", .unit = "count"},
    [FW_ALLOC_SPACE] = {.name = "alloc_space", .unit = "bytes"},
    [FW_INUSE_OBJECTS] = {.name = "inuse_objects", .unit = "count"},
    [FW_INUSE_SPACE] = {.name = "inuse_space", .unit = "bytes"},
};

static gboolean
is_of_a_moment(const FwSelection *selection)
{
  return FW_HAS(fw_filter_fields(selection->filter_tree), FW_FIELD_HELD_UNTIL);
}

const FwHeapValue *
fw_pprof_heap_default(const FwSelection *selection)
{
  if (selection->measure == FW_MEASURE_COUNT)
    return &fw_pprof_heap_values[FW_ALLOC_OBJECTS];
  if (selection->measure == FW_MEASURE_END || is_of_a_moment(selection))
    return &fw_pprof_heap_values[FW_INUSE_SPACE];
  return &fw_pprof_heap_values[FW_ALLOC_SPACE];
}

GArray *
fw_pprof_heap_buckets(const FwSelection *selection, const guint32 *groups)
{
  const FwProfile *profile = selection->profile;
  gboolean all_are_in_use = is_of_a_moment(selection);
  GArray *buckets = g_array_new(FALSE, FALSE, sizeof(FwHeapBucket));
  g_auto(FwIntMap) size_numbers = {0};   /* a size can be too large for half of a key */
  g_auto(FwIntMap) bucket_numbers = {0}; /* from a group and a size's number to 1 + an index */

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint64 size = fw_profile_value(profile, sample, FW_FIELD_SIZE);
    guint64 blocks = fw_block_count(profile, sample);
    guint64 bytes = fw_profile_cost(profile, sample);
    guint32 size_number = fw_int_map_intern(&size_numbers, size, size_numbers.used + 1);
    guint32 number =
        fw_int_map_intern(&bucket_numbers, fw_pair(groups[sample], size_number), buckets->len + 1);
    guint64 *values;

    if (number > buckets->len) {
      FwHeapBucket bucket = {.group = groups[sample], .size = size};

      g_array_append_val(buckets, bucket);
    }
    values = g_array_index(buckets, FwHeapBucket, number - 1).values;
    values[FW_ALLOC_OBJECTS] += blocks;
    values[FW_ALLOC_SPACE] += bytes;
    if (all_are_in_use || !fw_block_is_freed(profile, sample)) {
      values[FW_INUSE_OBJECTS] += blocks;
      values[FW_INUSE_SPACE] += bytes;
    }
  }
  return buckets;
}
