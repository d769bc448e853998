/* The item of a flame graph's box is a node of the tree. With the flag FW_FLAME_VANISHED, it is a
 * node of that tree's `vanished` tree. */
#pragma once

#include "analysis/calls/tree.h"

/* The root of every tree. It is nobody's child, so the tree's functions also use it for "none". */
#define FW_FLAME_ROOT 0
#define FW_FLAME_VANISHED (1U << 31)

/* FW_FLAME_VANISHED or 0. That is also the item of the root that @item stands on. */
static inline guint32
fw_flame_side(guint32 item)
{
  return item & FW_FLAME_VANISHED;
}

static inline guint32
fw_flame_node(guint32 item)
{
  return item & ~FW_FLAME_VANISHED;
}

/* The tree that has @item's node. */
static inline const FwTree *
fw_flame_tree(const FwTree *tree, guint32 item)
{
  return fw_flame_side(item) ? tree->vanished : tree;
}

static inline const char *
fw_flame_label(const FwTree *tree, guint32 item)
{
  return fw_tree_label(fw_flame_tree(tree, item), fw_flame_node(item));
}

/* The parent of either root is FW_FLAME_ROOT. */
static inline guint32
fw_flame_parent(const FwTree *tree, guint32 item)
{
  guint32 node = fw_flame_node(item);

  if (node == FW_FLAME_ROOT)
    return FW_FLAME_ROOT;
  return fw_flame_tree(tree, item)->nodes[node].parent | fw_flame_side(item);
}

/* The number of the row, from 0 for either root. */
static inline guint
fw_flame_depth(const FwTree *tree, guint32 item)
{
  guint depth = 0;

  for (guint32 at = item; fw_flame_node(at) != FW_FLAME_ROOT; at = fw_flame_parent(tree, at))
    depth++;
  return depth;
}
