/* Walks over a call tree that decide where the flame graph scrolls and where its cursor goes. They
 * take and return items (render/flame-items.h), and know nothing of widgets. Private to this
 * folder. */
#pragma once

#include "render/flame.h"

/* The deepest node that has more than two thirds of the cost. The nodes that lead to it, such as a
 * runtime's frames before main(), are in most stacks and so say little. */
guint32 fw_flame_deepest_dominant(const FwTree *tree);

/* The child of @item that the cursor moves to. It is @item itself if that has no children. */
guint32 fw_flame_child_in_sight(const FwFlame *flame, guint32 item);

/* Whether @item is the zoomed one, or one of its ancestors or descendants. */
gboolean fw_flame_zoom_shows(const FwFlame *flame, guint32 item);

/* The zoom at which @item has at least @least_part of the width. If the present one will do, it is
 * that. Otherwise it is the widest that will, so that as much as possible is seen around it. */
guint32 fw_flame_zoom_for(const FwFlame *flame, guint32 item, double least_part);

/* Like fw_tree_step_match(), with the matches in the vanished stacks after the tree's own. */
FwTreeMatch fw_flame_step_match(const FwFlame *flame, guint32 from, gboolean backwards);

/* The item of @tree that is most like @item of @other. */
guint32 fw_flame_find_like(const FwTree *tree, const FwTree *other, guint32 item);
