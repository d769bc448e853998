/* Each live mapping keeps its whole record in a tree, by address, so that what an munmap() leaves
 * of it can be written again with the same stack. Mappings in the tree never overlap. */
#include "capture/allocations/mappings.h"

struct FwProbedMappings {
  GTree *live;       /* Mapping, by its address */
  GHashTable *moves; /* the Range that a thread has given to mremap(), by that thread */
  guint64 page_bytes;
};

/* What is unmapped. It spares mappings that were made after @time, in what was free by then. */
typedef struct {
  guint64 start, end;
  guint64 time;
} Range;

/* A mapping, and when the memory that it is a part of was mapped. */
typedef struct {
  guint64 mapped_ns;
  FwTypedAllocation *record;
} Mapping;

static int
compare_addresses(gconstpointer a, gconstpointer b, gpointer unused)
{
  return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) - (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

static void
free_mapping(gpointer data)
{
  Mapping *mapping = data;

  g_free(mapping->record);
  g_free(mapping);
}

FwProbedMappings *
fw_probed_mappings_new(void)
{
  FwProbedMappings *mappings = g_new(FwProbedMappings, 1);

  mappings->live = g_tree_new_full(compare_addresses, NULL, NULL, free_mapping);
  mappings->moves = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  mappings->page_bytes = sysconf(_SC_PAGESIZE);
  return mappings;
}

void
fw_probed_mappings_free(FwProbedMappings *mappings)
{
  g_tree_unref(mappings->live);
  g_hash_table_unref(mappings->moves);
  g_free(mappings);
}

/* The kernel maps and unmaps whole pages. The range is empty if the kernel would refuse it. */
static Range
make_range(const FwProbedMappings *mappings, guint64 start, guint64 size, guint64 time)
{
  guint64 page_bytes = mappings->page_bytes;
  guint64 end = start + (size + page_bytes - 1) / page_bytes * page_bytes;

  if (start % page_bytes != 0 || end < start || end > G_MAXINT64)
    end = start;
  return (Range){.start = start, .end = end, .time = time};
}

static guint64
end_of(const Mapping *mapping)
{
  return mapping->record->address + mapping->record->size;
}

/* The lowest mapping that ends after @address, or NULL. */
static Mapping *
find_from(const FwProbedMappings *mappings, guint64 address)
{
  GTreeNode *above = g_tree_upper_bound(mappings->live, GSIZE_TO_POINTER(address));
  GTreeNode *below = above ? g_tree_node_previous(above) : g_tree_node_last(mappings->live);

  if (below && end_of(g_tree_node_value(below)) > address)
    return g_tree_node_value(below);
  return above ? g_tree_node_value(above) : NULL;
}

/* Adds and writes the @part of a mapping that @model describes, at @now's time and thread. */
static void
add_part(FwProbedMappings *mappings, const FwTypedAllocation *model, Range part,
         const FwTypedHeader *now, const FwRecordOutput *output)
{
  FwTypedAllocation *record = g_memdup2(model, model->header.perf.size);
  Mapping *mapping = g_new(Mapping, 1);

  record->header.time = now->time;
  record->header.tid = now->tid;
  record->address = part.start;
  record->size = part.end - part.start;
  record->weight = record->size;
  *mapping = (Mapping){.mapped_ns = part.time, .record = record};
  g_tree_insert(mappings->live, GSIZE_TO_POINTER(part.start), mapping);
  fw_output_typed(output, &record->header);
}

/* Ends @mapping, and starts a new one for what it has on each side of @range. */
static void
cut(FwProbedMappings *mappings, Mapping *mapping, Range range, const FwTypedHeader *now,
    const FwRecordOutput *output)
{
  guint64 start = mapping->record->address;
  Range before = {.start = start, .end = range.start, .time = mapping->mapped_ns};
  Range after = {.start = range.end, .end = end_of(mapping), .time = mapping->mapped_ns};
  FwTypedRelease release = {.header = *now, .address = start};

  release.header.perf =
      (struct perf_event_header){.type = FW_TYPED_RELEASE, .size = sizeof release};
  fw_output_typed(output, &release.header);
  g_tree_steal(mappings->live, GSIZE_TO_POINTER(start));
  if (before.start < before.end)
    add_part(mappings, mapping->record, before, now, output);
  if (after.start < after.end)
    add_part(mappings, mapping->record, after, now, output);
  free_mapping(mapping);
}

static void
unmap(FwProbedMappings *mappings, Range range, const FwTypedHeader *now,
      const FwRecordOutput *output)
{
  guint64 done = range.start;

  while (done < range.end) {
    Mapping *mapping = find_from(mappings, done);

    if (!mapping || mapping->record->address >= range.end)
      return;
    done = end_of(mapping);
    if (mapping->mapped_ns <= range.time)
      cut(mappings, mapping, range, now, output);
  }
}

void
fw_probed_mappings_add(FwProbedMappings *mappings, const FwTypedAllocation *mapping,
                       const FwRecordOutput *output)
{
  const FwTypedHeader *now = &mapping->header;
  Range whole = {
      .start = mapping->address,
      .end = mapping->address + mapping->size,
      .time = now->time,
  };

  /* Whatever was there has gone, even if that was not seen. */
  unmap(mappings, make_range(mappings, mapping->address, mapping->size, now->time), now, output);
  add_part(mappings, mapping, whole, now, output);
}

void
fw_probed_mappings_remove(FwProbedMappings *mappings, const FwTypedRelease *start, guint64 size,
                          const FwRecordOutput *output)
{
  const FwTypedHeader *now = &start->header;

  unmap(mappings, make_range(mappings, start->address, size, now->time), now, output);
}

void
fw_probed_mappings_begin_move(FwProbedMappings *mappings, const FwTypedRelease *start, guint64 size)
{
  const Mapping *mapping = find_from(mappings, start->address);
  Range range = make_range(mappings, start->address, size, start->header.time);
  gpointer thread = GUINT_TO_POINTER(start->header.tid);

  if (mapping && mapping->record->address <= start->address)
    g_hash_table_insert(mappings->moves, thread, g_memdup2(&range, sizeof range));
  else
    g_hash_table_remove(mappings->moves, thread);
}

void
fw_probed_mappings_end_move(FwProbedMappings *mappings, const FwTypedAllocation *mapping,
                            const FwRecordOutput *output)
{
  gpointer thread = GUINT_TO_POINTER(mapping->header.tid);
  const Range *old = g_hash_table_lookup(mappings->moves, thread);

  if (!old)
    return;
  unmap(mappings, *old, &mapping->header, output);
  g_hash_table_remove(mappings->moves, thread);
  fw_probed_mappings_add(mappings, mapping, output);
}
