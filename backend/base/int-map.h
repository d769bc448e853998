/* A map from 64-bit keys to non-zero 32-bit values, for lookups made once per stack frame, where
 * GHashTable's indirect calls and three arrays would be most of the cost. A zeroed struct is an
 * empty map. One thread at a time.
 *
 * It is one array with open addressing and linear probing. A value of 0 marks a free entry, the
 * capacity is a power of two, and the array doubles when it is 70% full. Nothing is ever removed.
 */
#pragma once

#include <glib.h>

typedef struct __attribute__((packed, aligned(4))) {
  guint64 key;
  guint32 value;
} FwIntMapEntry;

typedef struct {
  FwIntMapEntry *entries;
  gsize capacity, used;
} FwIntMap;

void fw_int_map_grow(FwIntMap *map);
void fw_int_map_clear(FwIntMap *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwIntMap, fw_int_map_clear)

/* Where the search for @key starts. This is Fibonacci hashing, after folding the high bits down. */
static inline gsize
fw_int_map_place(const FwIntMap *map, guint64 key)
{
  return ((key ^ (key >> 29)) * 0x9e3779b97f4a7c15ULL >> 32) & (map->capacity - 1);
}

/* The entry that has @key, or the free one where it belongs. */
static inline FwIntMapEntry *
fw_int_map_probe(const FwIntMap *map, guint64 key)
{
  for (gsize i = fw_int_map_place(map, key);; i++) {
    FwIntMapEntry *entry = &map->entries[i & (map->capacity - 1)];

    if (entry->value == 0 || entry->key == key)
      return entry;
  }
}

/* 0 if @key is not there. */
static inline guint32
fw_int_map_get(const FwIntMap *map, guint64 key)
{
  return map->entries ? fw_int_map_probe(map, key)->value : 0;
}

/* The value of @key, which becomes @value if it had none. */
static inline guint32
fw_int_map_intern(FwIntMap *map, guint64 key, guint32 value)
{
  FwIntMapEntry *entry;

  if (G_UNLIKELY(map->used * 10 >= map->capacity * 7))
    fw_int_map_grow(map);
  entry = fw_int_map_probe(map, key);
  if (entry->value == 0) {
    *entry = (FwIntMapEntry){.key = key, .value = value};
    map->used++;
  }
  return entry->value;
}

/* Two 32-bit numbers as one key. */
static inline guint64
fw_pair(guint32 high, guint32 low)
{
  return high * (G_GUINT64_CONSTANT(1) << 32) | low;
}
