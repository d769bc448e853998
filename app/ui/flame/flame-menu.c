#include "ui/flame/flame-menu.h"

#include "ui/common/function-menu.h"
#include "ui/common/ui.h"

FwPlace *
fw_flame_place_new(const FwTree *tree, guint32 item)
{
  g_autofree char *path = NULL;

  if (fw_flame_side(item) || !fw_tree_symbol(tree, item))
    return NULL;
  /* Bottom up, a box knows its callees and not its callers. */
  if (!tree->options.outline.bottom_up)
    path = fw_tree_path(tree, item, ";");
  return fw_place_copy(
      &(FwPlace){.view = "flame", .function = fw_tree_symbol(tree, item), .path = path});
}

static void
add_copy_stack(GMenu *menu, const FwTree *tree, guint32 node)
{
  g_autofree char *stack = fw_tree_path(tree, node, "\n");

  fw_menu_add(menu, _("Copy Stac_k"), "session.copy", stack);
}

/* The item is left out where no filter picks exactly the box's samples. */
static void
prepend_path_filter(GMenu *section, const FwTree *tree, guint32 node)
{
  g_autofree char *clause = fw_tree_path_clause(tree, node);
  g_autoptr(GMenuItem) item = NULL;

  if (!clause)
    return;
  item = g_menu_item_new(_("_Only Stacks Through Here"), NULL);
  g_menu_item_set_action_and_target(item, "session.narrow", "s", clause);
  g_menu_prepend_item(section, item);
}

static GMenu *
new_function_menu(const FwTree *tree, guint32 node)
{
  g_autoptr(FwPlace) place = fw_flame_place_new(tree, node);
  GMenu *menu = fw_function_menu_new(place);

  prepend_path_filter(fw_function_menu_section(menu, FW_MENU_FILTERS), tree, node);
  add_copy_stack(fw_function_menu_section(menu, FW_MENU_COPY), tree, node);
  return menu;
}

static GMenu *
new_group_menu(const FwTree *tree, guint32 node)
{
  g_autofree char *clause = fw_tree_clause(tree, node);
  g_autofree char *negated = g_strdup_printf("!(%s)", clause);
  GMenu *menu = g_menu_new();

  fw_menu_add(menu, _("_Only These Threads"), "session.narrow", clause);
  fw_menu_add(menu, _("_Without These Threads"), "session.narrow", negated);
  fw_menu_add(menu, _("Copy _Name"), "session.copy", fw_tree_label(tree, node));
  return menu;
}

/* This session has no samples there, so links and filters would lead to nothing. */
static GMenu *
new_vanished_menu(const FwTree *vanished, guint32 node)
{
  GMenu *menu = g_menu_new();

  fw_menu_add(menu, _("Copy _Name"), "session.copy", fw_tree_label(vanished, node));
  if (fw_tree_symbol(vanished, node))
    add_copy_stack(menu, vanished, node);
  return menu;
}

GMenu *
fw_flame_menu_new(const FwTree *tree, guint32 item)
{
  guint32 node = fw_flame_node(item);

  if (node == FW_FLAME_ROOT)
    return NULL;
  if (fw_flame_side(item))
    return new_vanished_menu(tree->vanished, node);
  if (fw_tree_symbol(tree, node))
    return new_function_menu(tree, node);
  return new_group_menu(tree, node);
}
