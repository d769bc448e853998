/* One set-associative cache that replaces its least recently used line. It holds only the numbers
 * of lines, and a TLB is the same thing with the numbers of pages.
 *
 * A set is an array of entries, the most recently used first. An entry is a line's number shifted
 * left by one, and its low bit says that the line is modified. */
#pragma once

#include "simulator/core.h"

#define FW_ENTRY_MODIFIED 1UL
#define FW_EMPTY_ENTRY (~FW_ENTRY_MODIFIED)
#define FW_NO_LINE (FW_EMPTY_ENTRY >> 1)

typedef struct {
  UInt n_sets, n_ways;
} FwGeometry;

typedef struct {
  UWord *entries;
  UInt n_sets, n_ways;
  Bool sets_are_power_of_two;
} FwCache;

void fw_cache_init(FwCache *cache, FwGeometry geometry);
void fw_cache_clear(FwCache *cache);

/* The entry of @line, or NULL. It does not count as a use. */
UWord *fw_cache_find(const FwCache *cache, UWord line);

/* @entry is from fw_cache_find(). */
void fw_cache_remove(FwCache *cache, UWord *entry);

static inline UWord
fw_entry_line(UWord entry)
{
  return entry >> 1;
}

static inline UWord *
fw_cache_set(const FwCache *cache, UWord line)
{
  UWord index;

  if (LIKELY(cache->sets_are_power_of_two))
    index = line & (cache->n_sets - 1);
  else
    index = line % cache->n_sets;
  return cache->entries + index * cache->n_ways;
}

/* Makes @line the first of its set, and returns whether it was there. If it was not, @evicted
 * becomes the line that made room for it, or FW_NO_LINE. */
static inline Bool
fw_cache_use(FwCache *cache, UWord line, UWord *evicted)
{
  UWord *set = fw_cache_set(cache, line);
  UWord n_ways = cache->n_ways;
  UWord carried = line << 1;

  /* One pass both searches and moves each entry one place back. */
  for (UWord way = 0; way < n_ways; way++) {
    UWord entry = set[way];

    set[way] = carried;
    if (fw_entry_line(entry) == line) {
      set[0] = entry;
      return True;
    }
    carried = entry;
  }
  *evicted = fw_entry_line(carried);
  return False;
}
