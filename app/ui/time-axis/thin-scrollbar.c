#include "ui/time-axis/thin-scrollbar.h"

/* An adjustment changes while sizes are being given, when a widget must not be hidden or shown. */
static void
show_if_needed(GtkWidget *scrollbar, GtkAdjustment *adjustment)
{
  gboolean is_needed =
      gtk_adjustment_get_page_size(adjustment) < gtk_adjustment_get_upper(adjustment);

  gtk_widget_set_opacity(scrollbar, is_needed ? 1 : 0);
  gtk_widget_set_can_target(scrollbar, is_needed);
}

GtkWidget *
fw_thin_scrollbar_new(GtkOrientation orientation, GtkAdjustment *adjustment, const char *label)
{
  GtkWidget *scrollbar = gtk_scrollbar_new(orientation, adjustment);

  gtk_widget_add_css_class(scrollbar, "thin");
  gtk_accessible_update_property(GTK_ACCESSIBLE(scrollbar), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                 -1);
  g_signal_connect_object(adjustment, "changed", G_CALLBACK(show_if_needed), scrollbar,
                          G_CONNECT_SWAPPED);
  show_if_needed(scrollbar, adjustment);
  return scrollbar;
}

void
fw_thin_scrollbar_add(GtkOverlay *overlay, GtkScrolledWindow *scroller, const char *label)
{
  GtkWidget *scrollbar = fw_thin_scrollbar_new(
      GTK_ORIENTATION_VERTICAL, gtk_scrolled_window_get_vadjustment(scroller), label);

  gtk_scrolled_window_set_policy(scroller, GTK_POLICY_NEVER, GTK_POLICY_EXTERNAL);
  gtk_widget_set_halign(scrollbar, GTK_ALIGN_END);
  gtk_overlay_add_overlay(overlay, scrollbar);
  gtk_overlay_set_clip_overlay(overlay, scrollbar, TRUE);
}
