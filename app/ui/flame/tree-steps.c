#include "ui/flame/tree-steps.h"

guint
fw_flame_depth(const FwTree *tree, guint32 node)
{
  guint depth = 0;

  while (node != FW_FLAME_ROOT) {
    node = tree->nodes[node].parent;
    depth++;
  }
  return depth;
}

guint32
fw_flame_deepest_dominant(const FwTree *tree)
{
  guint32 node = FW_FLAME_ROOT;
  guint64 two_thirds = fw_tree_total(tree, node).cost / 3 * 2;

  for (;;) {
    guint32 child = fw_tree_widest_child(tree, node);

    if (!child || fw_tree_total(tree, child).cost <= two_thirds)
      return node;
    node = child;
  }
}

guint32
fw_flame_child_in_sight(const FwTree *tree, guint32 node, guint32 zoom)
{
  guint32 widest;

  /* An ancestor of the zoomed node shows only one child: the one that leads to it. */
  for (guint32 step = zoom; step != FW_FLAME_ROOT; step = tree->nodes[step].parent) {
    if (tree->nodes[step].parent == node)
      return step;
  }

  widest = fw_tree_widest_child(tree, node);
  return widest ? widest : node;
}
