#include "ui/common/focus.h"

/* The closed popover that has the focus of @window, or NULL. */
static GtkWidget *
find_hidden_popover(GtkWindow *window)
{
  for (GtkWidget *widget = gtk_window_get_focus(window); widget;
       widget = gtk_widget_get_parent(widget)) {
    if (GTK_IS_POPOVER(widget) && !gtk_widget_get_visible(widget))
      return widget;
  }
  return NULL;
}

static gboolean
rescue_focus(gpointer window)
{
  GtkWidget *popover = find_hidden_popover(window);

  if (popover && !gtk_widget_grab_focus(gtk_widget_get_parent(popover)))
    gtk_window_set_focus(window, NULL);
  return G_SOURCE_REMOVE;
}

/* The focus cannot be moved while it is still moving. And a popover may be about to open. */
static void
on_focus_changed(GtkWindow *window)
{
  if (find_hidden_popover(window))
    g_idle_add_full(G_PRIORITY_HIGH, rescue_focus, g_object_ref(window), g_object_unref);
}

void
fw_keep_focus_in_sight(GtkWindow *window)
{
  g_signal_connect(window, "notify::focus-widget", G_CALLBACK(on_focus_changed), NULL);
}
