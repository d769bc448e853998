#include "ui/common/menus.h"

void
fw_menu_add(GMenu *menu, const char *label, const char *action, const char *target)
{
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);

  g_menu_item_set_action_and_target(item, action, "s", target);
  g_menu_append_item(menu, item);
}

static gboolean
remove_popover(gpointer popover)
{
  if (gtk_widget_get_parent(popover))
    gtk_widget_unparent(popover);
  return G_SOURCE_REMOVE;
}

/* GTK closes the menu first, and then looks up the chosen item's action through the popover's
 * parent. So the popover must keep its parent a little longer. */
static void
on_menu_closed(GtkPopover *popover)
{
  g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, remove_popover, g_object_ref(popover), g_object_unref);
}

void
fw_popup_menu(GtkWidget *parent, GMenuModel *menu, double x, double y)
{
  GtkPopover *popover = GTK_POPOVER(gtk_popover_menu_new_from_model(menu));
  GdkRectangle point = {.x = (int)x, .y = (int)y, .width = 1, .height = 1};
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(parent));

  gtk_widget_set_parent(GTK_WIDGET(popover), parent);
  gtk_widget_set_halign(GTK_WIDGET(popover), GTK_ALIGN_START);
  gtk_popover_set_has_arrow(popover, FALSE);
  gtk_popover_set_pointing_to(popover, &point);
  /* Otherwise the keyboard would start again from the window's first widget. */
  if (focus)
    g_signal_connect_object(popover, "closed", G_CALLBACK(gtk_widget_grab_focus), focus,
                            G_CONNECT_SWAPPED);
  g_signal_connect(popover, "closed", G_CALLBACK(on_menu_closed), NULL);
  /* An item may make its own parent go, as when a new filter replaces the rows of a list. */
  g_signal_connect_object(parent, "destroy", G_CALLBACK(remove_popover), popover,
                          G_CONNECT_SWAPPED);
  gtk_popover_popup(popover);
}

guint
fw_action_get_choice(GActionGroup *actions, const char *action, const char *const *names)
{
  g_autoptr(GVariant) state = g_action_group_get_action_state(actions, action);

  for (guint i = 0; names[i]; i++)
    if (strcmp(names[i], g_variant_get_string(state, NULL)) == 0)
      return i;
  g_return_val_if_reached(0);
}
