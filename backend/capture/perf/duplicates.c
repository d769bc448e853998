#include "capture/perf/duplicates.h"

#include "base/int-map.h"

/* An FwIntMap holds 32 bits that are not 0. That is enough to tell two counters' ids apart. */
#define NEVER_ZERO (1U << 31)

struct FwDuplicates {
  GHashTable *threads; /* a tid to an FwIntMap, from an event and a CPU to the first id */
};

static void
free_map(gpointer map)
{
  fw_int_map_clear(map);
  g_free(map);
}

FwDuplicates *
fw_duplicates_new(void)
{
  FwDuplicates *duplicates = g_new0(FwDuplicates, 1);

  duplicates->threads = g_hash_table_new_full(NULL, NULL, NULL, free_map);
  return duplicates;
}

void
fw_duplicates_free(FwDuplicates *duplicates)
{
  g_hash_table_unref(duplicates->threads);
  g_free(duplicates);
}

gboolean
fw_duplicates_check(FwDuplicates *duplicates, const FwSource *source, const FwSampleStart *sample)
{
  gboolean has_address = (source->attrs[0].sample_type & PERF_SAMPLE_ADDR) != 0;
  guint32 cpu = has_address ? sample->rest[1] : sample->rest[0];
  guint32 id = (guint32)sample->id | NEVER_ZERO;
  FwIntMap *first_ids = g_hash_table_lookup(duplicates->threads, GUINT_TO_POINTER(sample->tid));

  if (!first_ids) {
    first_ids = g_new0(FwIntMap, 1);
    g_hash_table_insert(duplicates->threads, GUINT_TO_POINTER(sample->tid), first_ids);
  }
  return fw_int_map_intern(first_ids, fw_pair(source->index, cpu), id) != id;
}

void
fw_duplicates_forget(FwDuplicates *duplicates, guint32 tid)
{
  g_hash_table_remove(duplicates->threads, GUINT_TO_POINTER(tid));
}
