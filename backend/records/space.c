#include "records/space.h"

/* The first thread's stack grows without a record, and the kernel keeps at least this much free. */
#define STACK_GAP (128 * 1024 * 1024ULL)
#define MAX_KEPT_PIECES 64

static int
compare_ends(gconstpointer a, gconstpointer b, gpointer unused)
{
  return FW_COMPARE(((const FwRange *)a)->end, ((const FwRange *)b)->end);
}

/* The first range that ends after @address. */
static FwRange *
first_after(GTree *tree, guint64 address)
{
  GTreeNode *node = tree ? g_tree_upper_bound(tree, &(FwRange){.end = address}) : NULL;

  return node ? g_tree_node_key(node) : NULL;
}

static FwRange *
containing(GTree *tree, guint64 address)
{
  FwRange *range = first_after(tree, address);

  return range && range->start <= address ? range : NULL;
}

static void
insert(GTree **tree, FwRange range)
{
  if (!*tree)
    *tree = g_tree_new_full(compare_ends, NULL, g_free, NULL);
  if (range.start < range.end)
    g_tree_insert(*tree, g_memdup2(&range, sizeof range), NULL);
}

static FwRange
part_of(FwRange range, guint64 start, guint64 end)
{
  range.start = start;
  range.end = end;
  return range;
}

static void
replace(GTree **tree, FwRange range)
{
  for (FwRange *old; range.start < range.end && (old = first_after(*tree, range.start)) &&
                     old->start < range.end;) {
    FwRange copy = *old;

    g_tree_remove(*tree, old);
    insert(tree, part_of(copy, copy.start, range.start));
    insert(tree, part_of(copy, range.end, copy.end));
  }
  insert(tree, range);
}

void
fw_space_clear(FwSpace *space)
{
  g_clear_pointer(&space->regions, g_tree_unref);
  g_clear_pointer(&space->blocks, g_tree_unref);
  space->heap_start = 0;
}

void
fw_space_inherit(FwSpace *space, const FwSpace *parent)
{
  for (GTreeNode *node = parent->regions ? g_tree_node_first(parent->regions) : NULL; node;
       node = g_tree_node_next(node))
    insert(&space->regions, *(FwRange *)g_tree_node_key(node));
  space->heap_start = parent->heap_start;
}

static gboolean
is_plain(const FwRange *region)
{
  return !region->is_guard && strcmp(region->name, FW_ANONYMOUS) == 0;
}

void
fw_space_map(FwSpace *space, FwRange region)
{
  guint64 at = region.start;
  const FwRange *old;

  /* The kernel joins anonymous neighbours, and reports the whole. Only the new part gets a new
   * name. */
  for (guint n = 0; is_plain(&region) && n < MAX_KEPT_PIECES &&
                    (old = first_after(space->regions, at)) && old->start < region.end;
       n++) {
    FwRange piece = *old;

    at = piece.end;
    if (is_plain(&piece)) {
      replace(&space->regions, part_of(region, region.start, piece.start));
      region.start = piece.end;
    }
  }
  replace(&space->regions, region);
}

void
fw_space_allocate(FwSpace *space, FwRange block)
{
  for (FwRange *old; (old = first_after(space->blocks, block.start)) && old->start < block.end;)
    g_tree_remove(space->blocks, old);
  insert(&space->blocks, block);
}

void
fw_space_release(FwSpace *space, guint64 address)
{
  FwRange *block = containing(space->blocks, address);

  if (block)
    g_tree_remove(space->blocks, block);
}

const FwRange *
fw_space_block(const FwSpace *space, guint64 address)
{
  return containing(space->blocks, address);
}

const FwRange *
fw_space_region(const FwSpace *space, guint64 address)
{
  const FwRange *region = first_after(space->regions, address);

  if (region && region->start > address &&
      (region->start - address > STACK_GAP || strcmp(region->name, "[stack]") != 0))
    return NULL;
  return region && !region->is_guard ? region : NULL;
}

void
fw_space_see_stack(FwSpace *space, guint32 tid, guint64 pointer, guint64 end)
{
  FwRange *region = containing(space->regions, pointer);
  const FwRange *below = region ? containing(space->regions, region->start - 1) : NULL;

  /* Without a guard page it may be a coroutine's, among other things. */
  if (!below || !below->is_guard || !is_plain(region))
    return;
  region->stack_end = MAX(region->stack_of == tid ? region->stack_end : 0, end);
  region->stack_of = tid;
}
