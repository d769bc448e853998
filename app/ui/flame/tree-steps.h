/* Walks over a call tree that decide where the flame graph scrolls and where its cursor goes. They
 * know nothing of widgets. Private to this folder. */
#pragma once

#include "analysis/calls/tree.h"

/* The root of every tree. It is nobody's child, so the tree's functions also use it for "none". */
#define FW_FLAME_ROOT 0

/* The number of steps from the root to @node. */
guint fw_flame_depth(const FwTree *tree, guint32 node);

/* The deepest node that has more than two thirds of the cost. The nodes that lead to it, such as a
 * runtime's frames before main(), are in most stacks and so say little. */
guint32 fw_flame_deepest_dominant(const FwTree *tree);

/* The child of @node that the cursor moves to while the graph is zoomed to @zoom. It is @node
 * itself if that has no children. */
guint32 fw_flame_child_in_sight(const FwTree *tree, guint32 node, guint32 zoom);
