#include "ui/flame/tree-steps.h"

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
fw_flame_child_in_sight(const FwFlame *flame, guint32 item)
{
  const FwTree *tree = flame->tree;
  guint32 widest;

  /* An ancestor of the zoomed item shows only one child: the one that leads to it. */
  for (guint32 step = flame->zoom; fw_flame_node(step) != FW_FLAME_ROOT;
       step = fw_flame_parent(tree, step)) {
    if (fw_flame_parent(tree, step) == item)
      return step;
  }

  widest = fw_tree_widest_child(fw_flame_tree(tree, item), fw_flame_node(item));
  return widest ? widest | fw_flame_side(item) : item;
}

/* Whether @item is @ancestor or one of its descendants. All are the root's. */
static gboolean
is_within(const FwTree *tree, guint32 item, guint32 ancestor)
{
  guint32 node = fw_flame_node(item);
  guint32 first = fw_flame_node(ancestor);

  if (ancestor == FW_FLAME_ROOT)
    return TRUE;
  return fw_flame_side(item) == fw_flame_side(ancestor) && node >= first &&
         node < fw_flame_tree(tree, item)->nodes[first].end;
}

gboolean
fw_flame_zoom_shows(const FwFlame *flame, guint32 item)
{
  return is_within(flame->tree, item, flame->zoom) || is_within(flame->tree, flame->zoom, item);
}

static double
cost_of(const FwTree *tree, guint32 item)
{
  return (double)fw_tree_total(fw_flame_tree(tree, item), fw_flame_node(item)).cost;
}

guint32
fw_flame_zoom_for(const FwFlame *flame, guint32 item, double least_part)
{
  const FwTree *tree = flame->tree;
  double most_cost = cost_of(tree, item) / least_part;
  guint32 zoom = item;

  if (fw_flame_zoom_shows(flame, item) && cost_of(tree, flame->zoom) <= most_cost)
    return flame->zoom;
  while (zoom != FW_FLAME_ROOT && cost_of(tree, fw_flame_parent(tree, zoom)) <= most_cost)
    zoom = fw_flame_parent(tree, zoom);
  return zoom;
}

/* A step among the matches of one side. It starts at that side's end unless @from is on it. */
static FwTreeMatch
step_on_side(const FwFlame *flame, guint32 side, guint32 from, gboolean backwards)
{
  const guint8 *matches = side ? flame->vanished_matches : flame->matches;
  guint32 node = fw_flame_side(from) == side ? fw_flame_node(from) : 0;
  FwTreeMatch match;

  if (!matches)
    return (FwTreeMatch){0};
  match = fw_tree_step_match(fw_flame_tree(flame->tree, side), matches, node, backwards);
  if (match.count > 0)
    match.node |= side;
  return match;
}

FwTreeMatch
fw_flame_step_match(const FwFlame *flame, guint32 from, gboolean backwards)
{
  FwTreeMatch own = step_on_side(flame, 0, from, backwards);
  FwTreeMatch vanished = step_on_side(flame, FW_FLAME_VANISHED, from, backwards);
  gboolean goes_to_vanished;
  FwTreeMatch match;

  if (own.count == 0 || vanished.count == 0) {
    goes_to_vanished = vanished.count > 0;
  } else if (from == 0) {
    goes_to_vanished = backwards;
  } else {
    gboolean is_in_vanished = fw_flame_side(from) != 0;
    FwTreeMatch near = is_in_vanished ? vanished : own;
    gboolean has_wrapped = near.position == (backwards ? near.count : 1);

    goes_to_vanished = is_in_vanished != has_wrapped;
  }

  match = goes_to_vanished ? vanished : own;
  if (goes_to_vanished)
    match.position += own.count;
  match.count = own.count + vanished.count;
  return match;
}

guint32
fw_flame_find_like(const FwTree *tree, const FwTree *other, guint32 item)
{
  const FwTree *same_side = fw_flame_tree(tree, item);

  if (!same_side)
    return FW_FLAME_ROOT;
  return fw_tree_find_like(same_side, fw_flame_tree(other, item), fw_flame_node(item)) |
         fw_flame_side(item);
}
