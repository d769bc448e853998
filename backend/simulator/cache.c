#include "simulator/cache.h"

void
fw_cache_init(FwCache *cache, FwGeometry geometry)
{
  SizeT n_entries = (SizeT)geometry.n_sets * geometry.n_ways;

  *cache = (FwCache){
      .entries = VG_(malloc)("fw.cache", n_entries * sizeof(UWord)),
      .n_sets = geometry.n_sets,
      .n_ways = geometry.n_ways,
      .sets_are_power_of_two = (geometry.n_sets & (geometry.n_sets - 1)) == 0,
  };
  for (SizeT i = 0; i < n_entries; i++)
    cache->entries[i] = FW_EMPTY_ENTRY;
}

void
fw_cache_clear(FwCache *cache)
{
  VG_(free)(cache->entries);
  cache->entries = NULL;
}

UWord *
fw_cache_find(const FwCache *cache, UWord line)
{
  UWord *set = fw_cache_set(cache, line);

  for (UInt way = 0; way < cache->n_ways; way++)
    if (fw_entry_line(set[way]) == line)
      return &set[way];
  return NULL;
}

void
fw_cache_remove(FwCache *cache, UWord *entry)
{
  UWord *last = fw_cache_set(cache, fw_entry_line(*entry)) + cache->n_ways - 1;

  /* The empty entry goes last, so that the next new line takes it. */
  for (; entry < last; entry++)
    entry[0] = entry[1];
  *last = FW_EMPTY_ENTRY;
}
