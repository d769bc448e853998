#include "base/int-map.h"
#include "base/bulk.h"

void
fw_int_map_grow(FwIntMap *map)
{
  FwIntMap old = *map;

  map->capacity = MAX(old.capacity * 2, 16);
  map->entries = fw_bulk_new(FwIntMapEntry, map->capacity);
  for (gsize i = 0; i < old.capacity; i++)
    if (old.entries[i].value)
      *fw_int_map_probe(map, old.entries[i].key) = old.entries[i];
  g_free(old.entries);
}

void
fw_int_map_clear(FwIntMap *map)
{
  g_free(map->entries);
  *map = (FwIntMap){0};
}
