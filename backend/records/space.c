#include "records/space.h"

/* The first thread's stack grows without a record. The kernel keeps at least this much free below
 * it. */
#define STACK_GAP (128 * 1024 * 1024ULL)

/* This limits the work for one new mapping that spans many older ones. */
#define MAX_KEPT_REGIONS 64

/* In a tree, the ranges are the keys. They never overlap, so ordering their ends orders them. A
 * tree is NULL until it gets its first range. */
static int
compare_ends(gconstpointer a, gconstpointer b, gpointer unused)
{
  return FW_COMPARE(((const FwRange *)a)->end, ((const FwRange *)b)->end);
}

static FwRange *
first_ending_after(GTree *tree, guint64 address)
{
  FwRange key = {.end = address};
  GTreeNode *node = tree ? g_tree_upper_bound(tree, &key) : NULL;

  return node ? g_tree_node_key(node) : NULL;
}

static FwRange *
first_overlapping(GTree *tree, guint64 start, guint64 end)
{
  FwRange *range = first_ending_after(tree, start);

  return range && range->start < end ? range : NULL;
}

static FwRange *
containing(GTree *tree, guint64 address)
{
  FwRange *range = first_ending_after(tree, address);

  return range && range->start <= address ? range : NULL;
}

/* An empty range is left out. */
static void
insert(GTree **tree, FwRange range)
{
  if (range.start >= range.end)
    return;
  if (!*tree)
    *tree = g_tree_new_full(compare_ends, NULL, g_free, NULL);
  g_tree_insert(*tree, g_memdup2(&range, sizeof range), NULL);
}

static FwRange
part_of(FwRange range, guint64 start, guint64 end)
{
  range.start = start;
  range.end = end;
  return range;
}

/* Inserts @range, and keeps only the parts of older ranges that lie outside it. */
static void
replace(GTree **tree, FwRange range)
{
  if (range.start >= range.end)
    return;
  for (;;) {
    const FwRange *overlapping = first_overlapping(*tree, range.start, range.end);
    FwRange old;

    if (!overlapping)
      break;
    old = *overlapping;
    g_tree_remove(*tree, overlapping);
    insert(tree, part_of(old, old.start, range.start));
    insert(tree, part_of(old, range.end, old.end));
  }
  insert(tree, range);
}

/* A fork shares its parent's regions until either changes them, because most children execute
 * another program or exit before that. */
struct FwRegions {
  GTree *tree;
  guint n_spaces;
};

static GTree *
regions_of(const FwSpace *space)
{
  return space->regions ? space->regions->tree : NULL;
}

void
fw_space_forget_regions(FwSpace *space)
{
  FwRegions *regions = g_steal_pointer(&space->regions);

  if (!regions || --regions->n_spaces > 0)
    return;
  g_clear_pointer(&regions->tree, g_tree_unref);
  g_free(regions);
}

/* Returns a tree that no other space has. */
static GTree **
own_regions(FwSpace *space)
{
  GTree *shared = regions_of(space);
  FwRegions *own;

  if (space->regions && space->regions->n_spaces == 1)
    return &space->regions->tree;
  own = g_new0(FwRegions, 1);
  own->n_spaces = 1;
  for (GTreeNode *node = shared ? g_tree_node_first(shared) : NULL; node;
       node = g_tree_node_next(node))
    insert(&own->tree, *(FwRange *)g_tree_node_key(node));
  fw_space_forget_regions(space);
  space->regions = own;
  return &own->tree;
}

void
fw_space_forget_blocks(FwSpace *space)
{
  fw_block_set_clear(&space->blocks);
  fw_block_set_clear(&space->freed_blocks);
  fw_callers_table_clear(&space->callers);
  space->children_are_followed = FALSE;
}

void
fw_space_clear(FwSpace *space)
{
  fw_space_forget_regions(space);
  fw_space_forget_blocks(space);
  space->heap_start = 0;
}

void
fw_space_inherit(FwSpace *space, const FwSpace *parent)
{
  space->heap_start = parent->heap_start;
  space->regions = parent->regions;
  if (space->regions)
    space->regions->n_spaces++;
  if (parent->children_are_followed)
    fw_space_inherit_blocks(space, parent);
}

void
fw_space_inherit_blocks(FwSpace *space, const FwSpace *parent)
{
  fw_block_set_inherit(&space->blocks, &parent->blocks);
  space->children_are_followed = parent->children_are_followed;
}

static gboolean
is_anonymous_memory(const FwRange *region)
{
  return !region->is_guard && strcmp(region->name, FW_ANONYMOUS) == 0;
}

/* The kernel joins anonymous neighbours, and reports the whole as a new mapping. The older
 * anonymous regions inside @region are kept, so that each keeps its identity, and only the gaps
 * between them are mapped anew. */
static void
map_anonymous(FwSpace *space, FwRange region)
{
  guint64 examined_end = region.start;
  guint64 gap_start = region.start;

  for (guint i = 0; i < MAX_KEPT_REGIONS; i++) {
    const FwRange *overlapping = first_overlapping(regions_of(space), examined_end, region.end);
    FwRange old;

    if (!overlapping)
      break;
    old = *overlapping;
    examined_end = old.end;
    if (is_anonymous_memory(&old)) {
      replace(own_regions(space), part_of(region, gap_start, old.start));
      gap_start = old.end;
    }
  }
  replace(own_regions(space), part_of(region, gap_start, region.end));
}

void
fw_space_map(FwSpace *space, FwRange region)
{
  if (is_anonymous_memory(&region))
    map_anonymous(space, region);
  else
    replace(own_regions(space), region);
}

/* Whether @region, which starts above @address, is a stack that may have grown down to it. */
static gboolean
may_have_grown_to(const FwRange *region, guint64 address)
{
  return region->start - address <= STACK_GAP && strcmp(region->name, "[stack]") == 0;
}

const FwRange *
fw_space_region(const FwSpace *space, guint64 address)
{
  const FwRange *region = first_ending_after(regions_of(space), address);

  if (!region || region->is_guard)
    return NULL;
  if (region->start > address && !may_have_grown_to(region, address))
    return NULL;
  return region;
}

void
fw_space_see_stack(FwSpace *space, guint32 tid, guint64 pointer, guint64 end)
{
  FwRange *region = containing(regions_of(space), pointer);
  const FwRange *below;

  if (!region || !is_anonymous_memory(region))
    return;
  /* A thread's stack has a guard page below it. Without one, this may be a coroutine's stack in the
   * middle of other data. */
  below = containing(regions_of(space), region->start - 1);
  if (!below || !below->is_guard)
    return;
  if (region->stack_of == tid && end <= region->stack_end)
    return;
  region = containing(*own_regions(space), pointer);
  region->stack_end = end;
  region->stack_of = tid;
}
