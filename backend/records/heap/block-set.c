/* A B-tree of two levels. The blocks lie in sorted arrays, the leaves, and one more sorted array
 * says at which address each leaf starts. An allocator mostly works in a few pages, so the leaf of
 * the last change in each page is tried first. Adding or removing a block then searches and moves a
 * few neighbouring cache lines, and allocates nothing.
 *
 * A full leaf is split. One that has shrunk is joined with a neighbour once both fit into half a
 * leaf, so there are at most about four times as many as the blocks need.
 *
 * A fork copies only the list of leaves. A leaf counts the sets that have it, and is copied before
 * one of them changes it. It also has the generation of the set that made it. To the sets of later
 * generations its blocks are inherited, and so their numbers as samples are wiped. */
#include "records/heap/block-set.h"

#define LEAF_BLOCKS 64
#define CACHE_LINE_BYTES 64
#define HINT_PAGE_BYTES 4096
#define FIRST_CAPACITY 8

typedef struct FwLeaf {
  guint n_owners;
  guint32 generation;
  guint n_blocks;
  FwBlock blocks[LEAF_BLOCKS];
} Leaf;

static void
release_leaf(Leaf *leaf)
{
  leaf->n_owners--;
  if (leaf->n_owners == 0)
    g_free(leaf);
}

void
fw_block_set_clear(FwBlockSet *set)
{
  for (guint i = 0; i < set->n_leaves; i++)
    release_leaf(set->leaves[i]);
  g_free(set->leaves);
  g_free(set->starts);
  *set = (FwBlockSet){0};
}

void
fw_block_set_inherit(FwBlockSet *set, const FwBlockSet *parent)
{
  fw_block_set_clear(set);
  *set = (FwBlockSet){
      .leaves = g_memdup2(parent->leaves, parent->n_leaves * sizeof(Leaf *)),
      .starts = g_memdup2(parent->starts, parent->n_leaves * sizeof(guint64)),
      .n_leaves = parent->n_leaves,
      .capacity = parent->n_leaves,
      .generation = parent->generation + 1,
  };
  for (guint i = 0; i < set->n_leaves; i++)
    set->leaves[i]->n_owners++;
}

static inline guint64
end_of(const FwBlock *block)
{
  return block->address + MAX(block->size, 1);
}

static inline guint
hint_for(guint64 address)
{
  return address / HINT_PAGE_BYTES % FW_N_LEAF_HINTS;
}

static G_GNUC_NO_INLINE guint
search_leaves(const FwBlockSet *set, guint64 address)
{
  guint index = 0;

  /* This form of a binary search compiles to code without branches that could be mispredicted. */
  for (guint length = set->n_leaves; length > 1; length -= length / 2)
    if (set->starts[index + length / 2] <= address)
      index += length / 2;
  /* That leaf is seldom in the cache. Its lines come faster together than one by one. */
  for (gsize at = 0; at < sizeof(Leaf); at += CACHE_LINE_BYTES)
    __builtin_prefetch((const char *)set->leaves[index] + at);
  return index;
}

/* The leaf in which a block at @address belongs. The set must have one, and the first starts at 0.
 */
static inline guint
find_leaf(const FwBlockSet *set, guint64 address)
{
  guint index = set->hints[hint_for(address)];

  if (index < set->n_leaves && set->starts[index] <= address &&
      (index + 1 == set->n_leaves || address < set->starts[index + 1]))
    return index;
  return search_leaves(set, address);
}

/* How many of @leaf's blocks start at or below @address. */
static inline guint
count_up_to(const Leaf *leaf, guint64 address)
{
  guint last = 0;

  if (leaf->n_blocks == 0 || leaf->blocks[0].address > address)
    return 0;
  for (guint length = leaf->n_blocks; length > 1; length -= length / 2)
    if (leaf->blocks[last + length / 2].address <= address)
      last += length / 2;
  return last + 1;
}

/* Where a block is, or where one would go. */
typedef struct {
  guint leaf, block;
} Place;

/* The place just after the last block that starts at or below @address. */
static inline Place
place_after(const FwBlockSet *set, guint64 address)
{
  guint index = find_leaf(set, address);

  return (Place){.leaf = index, .block = count_up_to(set->leaves[index], address)};
}

/* Moves @place to the block before it, and returns that, or NULL. Only a set's sole leaf can be
 * empty. */
static inline const FwBlock *
step_back(const FwBlockSet *set, Place *place)
{
  if (place->block == 0) {
    if (place->leaf == 0)
      return NULL;
    place->leaf--;
    place->block = set->leaves[place->leaf]->n_blocks;
  }
  place->block--;
  return &set->leaves[place->leaf]->blocks[place->block];
}

static G_GNUC_NO_INLINE void
adopt_leaf(FwBlockSet *set, guint index)
{
  Leaf *leaf = set->leaves[index];

  if (leaf->n_owners > 1) {
    leaf->n_owners--;
    leaf = g_memdup2(leaf, sizeof *leaf);
    leaf->n_owners = 1;
    set->leaves[index] = leaf;
  }
  for (guint i = 0; leaf->generation != set->generation && i < leaf->n_blocks; i++)
    leaf->blocks[i].sample = 0;
  leaf->generation = set->generation;
}

static inline Leaf *
leaf_to_change(FwBlockSet *set, guint index)
{
  const Leaf *leaf = set->leaves[index];

  if (G_UNLIKELY(leaf->n_owners > 1 || leaf->generation != set->generation))
    adopt_leaf(set, index);
  return set->leaves[index];
}

static Leaf *
insert_leaf(FwBlockSet *set, guint index, guint64 start)
{
  guint n_after = set->n_leaves - index;
  Leaf *leaf = g_new(Leaf, 1);

  if (set->n_leaves == set->capacity) {
    set->capacity = MAX(2 * set->capacity, FIRST_CAPACITY);
    set->leaves = g_renew(Leaf *, set->leaves, set->capacity);
    set->starts = g_renew(guint64, set->starts, set->capacity);
  }
  memmove(set->leaves + index + 1, set->leaves + index, n_after * sizeof(Leaf *));
  memmove(set->starts + index + 1, set->starts + index, n_after * sizeof(guint64));
  set->n_leaves++;
  set->leaves[index] = leaf;
  set->starts[index] = start;
  leaf->n_owners = 1;
  leaf->generation = set->generation;
  leaf->n_blocks = 0;
  return leaf;
}

/* A heap grows upwards, so a leaf that overflows at its end stays nearly full. */
static G_GNUC_NO_INLINE void
split_leaf(FwBlockSet *set, Place overflow)
{
  Leaf *lower = leaf_to_change(set, overflow.leaf);
  guint n_kept = overflow.block == LEAF_BLOCKS ? LEAF_BLOCKS * 7 / 8 : LEAF_BLOCKS / 2;
  Leaf *upper = insert_leaf(set, overflow.leaf + 1, lower->blocks[n_kept].address);

  upper->n_blocks = LEAF_BLOCKS - n_kept;
  memcpy(upper->blocks, lower->blocks + n_kept, upper->n_blocks * sizeof(FwBlock));
  lower->n_blocks = n_kept;
}

/* Joins the leaf @index and the next one, if they are small enough or one is empty. */
static gboolean
try_to_join(FwBlockSet *set, guint index)
{
  guint n_lower = set->leaves[index]->n_blocks;
  guint n_upper = set->leaves[index + 1]->n_blocks;
  guint n_after = set->n_leaves - index - 2;
  Leaf *lower, *upper;

  if (n_lower > 0 && n_upper > 0 && n_lower + n_upper > LEAF_BLOCKS / 2)
    return FALSE;
  upper = leaf_to_change(set, index + 1);
  lower = leaf_to_change(set, index);
  memcpy(lower->blocks + n_lower, upper->blocks, n_upper * sizeof(FwBlock));
  lower->n_blocks += n_upper;

  release_leaf(upper);
  memmove(set->leaves + index + 1, set->leaves + index + 2, n_after * sizeof(Leaf *));
  memmove(set->starts + index + 1, set->starts + index + 2, n_after * sizeof(guint64));
  set->n_leaves--;
  return TRUE;
}

static inline FwBlock
remove_at(FwBlockSet *set, Place place)
{
  Leaf *leaf = leaf_to_change(set, place.leaf);
  FwBlock *slot = &leaf->blocks[place.block];
  FwBlock block = *slot;

  set->hints[hint_for(block.address)] = place.leaf;
  leaf->n_blocks--;
  if (place.block < leaf->n_blocks)
    memmove(slot, slot + 1, (leaf->n_blocks - place.block) * sizeof(FwBlock));
  if (leaf->n_blocks < LEAF_BLOCKS / 2) {
    gboolean has_joined = place.leaf > 0 && try_to_join(set, place.leaf - 1);

    if (!has_joined && place.leaf + 1 < set->n_leaves)
      try_to_join(set, place.leaf);
  }
  return block;
}

/* Takes out what overlaps @wanted, from the highest down. Returns the place after its last byte. */
static inline Place
vacate(FwBlockSet *set, const FwBlock *wanted, FwBlockFunc on_removed, gpointer data)
{
  for (;;) {
    Place after = place_after(set, end_of(wanted) - 1);
    Place before = after;
    const FwBlock *nearest = step_back(set, &before);
    FwBlock removed;

    if (!nearest || end_of(nearest) <= wanted->address)
      return after;
    removed = remove_at(set, before);
    on_removed(&removed, data);
  }
}

void
fw_block_set_vacate(FwBlockSet *set, guint64 address, guint64 size, FwBlockFunc on_removed,
                    gpointer data)
{
  if (set->n_leaves > 0)
    vacate(set, &(FwBlock){.address = address, .size = size}, on_removed, data);
}

void
fw_block_set_add(FwBlockSet *set, const FwBlock *block, FwBlockFunc on_removed, gpointer data)
{
  FwBlock *slot;
  Place place;
  Leaf *leaf;

  if (set->n_leaves == 0)
    insert_leaf(set, 0, 0);
  place = vacate(set, block, on_removed, data);
  /* A block belongs in the leaf of its first byte. */
  if (block->address < set->starts[place.leaf])
    place = place_after(set, block->address);
  if (set->leaves[place.leaf]->n_blocks == LEAF_BLOCKS) {
    split_leaf(set, place);
    place = place_after(set, block->address);
  }

  leaf = leaf_to_change(set, place.leaf);
  slot = &leaf->blocks[place.block];
  if (place.block < leaf->n_blocks)
    memmove(slot + 1, slot, (leaf->n_blocks - place.block) * sizeof(FwBlock));
  *slot = *block;
  set->hints[hint_for(block->address)] = place.leaf;
  leaf->n_blocks++;
}

gboolean
fw_block_set_take(FwBlockSet *set, guint64 address, FwBlock *block)
{
  const FwBlock *nearest;
  Place place;

  if (set->n_leaves == 0)
    return FALSE;
  place = place_after(set, address);
  nearest = step_back(set, &place);
  if (!nearest || nearest->address != address)
    return FALSE;
  *block = remove_at(set, place);
  return TRUE;
}

const FwBlock *
fw_block_set_find(const FwBlockSet *set, guint64 address)
{
  const FwBlock *nearest;
  Place place;

  if (set->n_leaves == 0)
    return NULL;
  place = place_after(set, address);
  nearest = step_back(set, &place);
  return nearest && address - nearest->address < nearest->size ? nearest : NULL;
}
