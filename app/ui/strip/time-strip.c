#include "ui/strip/time-strip.h"

#include "analysis/tables/captions.h"
#include "ui/strip/lanes-area.h"
#include "ui/strip/time-ruler.h"
#include "ui/time-axis/time-axis.h"

struct _FwTimeStrip {
  GtkBox parent;
};

G_DEFINE_FINAL_TYPE(FwTimeStrip, fw_time_strip, GTK_TYPE_BOX)

static GtkWidget *
new_caption(const char *text)
{
  GtkWidget *label = gtk_label_new(text);

  gtk_label_set_xalign(GTK_LABEL(label), 1);
  gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_MIDDLE);
  gtk_widget_set_margin_start(label, FW_TIME_MARGIN);
  gtk_widget_set_margin_end(label, FW_TIME_MARGIN);
  gtk_widget_add_css_class(label, "caption");
  gtk_widget_add_css_class(label, "dim-label");
  return label;
}

/* The grip moves along, so @dy is only the way that the lanes have yet to go. */
static void
on_grip_dragged(FwLanesArea *lanes, double dx, double dy)
{
  fw_lanes_area_grow(lanes, (int)dy);
}

static GtkWidget *
new_grip(GtkWidget *lanes)
{
  GtkWidget *grip = adw_bin_new();
  GtkWidget *bar = gtk_separator_new(GTK_ORIENTATION_HORIZONTAL);
  GtkGesture *drag = gtk_gesture_drag_new();

  gtk_widget_set_halign(bar, GTK_ALIGN_CENTER);
  adw_bin_set_child(ADW_BIN(grip), bar);
  gtk_widget_add_css_class(grip, "grip");
  gtk_widget_set_cursor_from_name(grip, "row-resize");
  g_signal_connect_object(drag, "drag-update", G_CALLBACK(on_grip_dragged), lanes,
                          G_CONNECT_SWAPPED);
  gtk_widget_add_controller(grip, GTK_EVENT_CONTROLLER(drag));
  return grip;
}

GtkWidget *
fw_time_strip_new(FwDocument *document)
{
  GtkBox *self = g_object_new(FW_TYPE_TIME_STRIP, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
  const FwProfile *profile = fw_document_get_selection(document)->profile;
  g_autofree char *simulation = fw_profile_describe_simulation(profile);
  GtkWidget *lanes = fw_lanes_area_new(document);

  if (simulation)
    gtk_box_append(self, new_caption(simulation));
  gtk_box_append(self, lanes);
  gtk_box_append(self, fw_time_ruler_new(document));
  gtk_box_append(self, new_grip(lanes));
  gtk_widget_set_visible(GTK_WIDGET(self), FW_HAS(profile->fields, FW_FIELD_TIME));
  return GTK_WIDGET(self);
}

static void
fw_time_strip_class_init(FwTimeStripClass *klass)
{
}

static void
fw_time_strip_init(FwTimeStrip *self)
{
}
