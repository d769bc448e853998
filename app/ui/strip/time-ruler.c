#include "ui/strip/time-ruler.h"

#include "ui/strip/threads-button.h"
#include "ui/time-axis/thin-scrollbar.h"
#include "ui/time-axis/time-axis.h"

#include <math.h>

/* In pixels. */
#define READING_HEIGHT 16
#define READING_PADDING 5
#define SCROLLBAR_OVERHANG 3 /* its clear border may reach below the ruler */

#define READING_SHADE 0.14

struct _FwTimeRuler {
  AdwBin parent;

  /* From the template. */
  GtkOverlay *overlay;
  FwCanvas *axis;
  GtkBox *buttons;

  /* Borrowed. */
  GtkWidget *scrollbar;
  FwTimeAxis *time;
};

G_DEFINE_FINAL_TYPE(FwTimeRuler, fw_time_ruler, ADW_TYPE_BIN)

static void
paint_ticks(gpointer owner, FwPen *pen, double width, double height)
{
  FwTimeRuler *self = owner;
  FwTimeScale scale = fw_time_axis_get_scale(self->time, self->axis);

  fw_time_scale_paint(&scale, pen, 0);
}

/* The time at the pointer, in whichever view that is. */
static void
paint_reading(gpointer owner, FwPen *pen, double width, double height)
{
  FwTimeRuler *self = owner;
  FwTimeScale scale = fw_time_axis_get_scale(self->time, self->axis);
  g_autofree char *text = NULL;
  double ns, box_width, x;

  if (!fw_time_axis_get_pointer(self->time, &ns))
    return;
  text = fw_time_scale_format(&scale, ns);
  box_width = fw_pen_measure(pen, text) + 2 * READING_PADDING;
  x = round(fw_time_scale_x(&scale, ns) - box_width / 2);
  x = fmax(fmin(x, width - box_width), scale.left);
  fw_pen_fill(pen, fw_colour_mix(pen->paper, pen->ink, READING_SHADE), x, 1, box_width,
              READING_HEIGHT);
  fw_pen_text(pen, pen->ink, text, x, 1 + READING_HEIGHT / 2.0, box_width, 0.5);
}

static void
pick(gpointer owner, const cairo_rectangle_t *drag)
{
  FwTimeRuler *self = owner;

  fw_time_axis_pick_drag(self->time, self->axis, drag);
}

/* The scrollbar is as wide as the time above it. */
static gboolean
place_scrollbar(FwTimeRuler *self, GtkWidget *child, GdkRectangle *area)
{
  FwTimeScale scale;

  if (child != self->scrollbar)
    return FALSE;
  scale = fw_time_axis_get_scale(self->time, self->axis);
  gtk_widget_measure(child, GTK_ORIENTATION_VERTICAL, -1, &area->height, NULL, NULL, NULL);
  area->x = FW_TIME_MARGIN + (int)scale.left;
  area->y = gtk_widget_get_height(GTK_WIDGET(self->overlay)) + SCROLLBAR_OVERHANG - area->height;
  area->width = (int)scale.width;
  return TRUE;
}

static void
zoom_in(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_time_axis_zoom(FW_TIME_RULER(widget)->time, 1 / FW_ZOOM_STEP, 0.5);
}

static void
zoom_out(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_time_axis_zoom(FW_TIME_RULER(widget)->time, FW_ZOOM_STEP, 0.5);
}

static void
show_all(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_time_axis_zoom(FW_TIME_RULER(widget)->time, INFINITY, 0.5);
}

static void
show_range(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_time_axis_show_range(FW_TIME_RULER(widget)->time);
}

static void
update_buttons(FwTimeRuler *self)
{
  GtkWidget *widget = GTK_WIDGET(self);
  const FwViewport *viewport = fw_time_axis_get_viewport(self->time);
  gboolean is_zoomed = viewport->length < viewport->extent;

  gtk_widget_action_set_enabled(widget, "time.zoom-in", viewport->length > viewport->shortest);
  gtk_widget_action_set_enabled(widget, "time.zoom-out", is_zoomed);
  gtk_widget_action_set_enabled(widget, "time.show-all", is_zoomed);
  gtk_widget_action_set_enabled(widget, "time.show-range", fw_time_axis_has_range(self->time));
}

GtkWidget *
fw_time_ruler_new(FwDocument *document)
{
  static const FwPainter painter = {
      .paint = paint_ticks,
      .overlay = paint_reading,
      .pick = pick,
      .drags_x = TRUE,
  };
  FwTimeRuler *self = g_object_new(FW_TYPE_TIME_RULER, NULL);

  self->time = fw_time_axis_of(document);
  self->scrollbar = fw_thin_scrollbar_new(
      GTK_ORIENTATION_HORIZONTAL, fw_time_axis_get_adjustment(self->time), _("Time in sight"));
  /* Time runs to the right in every language. */
  gtk_widget_set_direction(GTK_WIDGET(self->buttons), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction(gtk_widget_get_first_child(self->scrollbar), GTK_TEXT_DIR_LTR);
  gtk_overlay_add_overlay(self->overlay, self->scrollbar);
  gtk_box_prepend(self->buttons, fw_threads_button_new(document));
  fw_canvas_set_painter(self->axis, &painter, self);
  fw_time_axis_attach(self->time, self->axis);
  fw_time_axis_follow_wheel(self->time, self->axis);
  g_signal_connect_object(self->time, "changed", G_CALLBACK(update_buttons), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(document, "filter-changed", G_CALLBACK(update_buttons), self,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  update_buttons(self);
  return GTK_WIDGET(self);
}

static void
fw_time_ruler_class_init(FwTimeRulerClass *klass)
{
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("strip/time-ruler.ui");
  FW_CHILD(FwTimeRuler, overlay);
  FW_CHILD(FwTimeRuler, axis);
  FW_CHILD(FwTimeRuler, buttons);
  FW_CALLBACK(place_scrollbar);
  FW_ACTION("time.zoom-in", NULL, zoom_in);
  FW_ACTION("time.zoom-out", NULL, zoom_out);
  FW_ACTION("time.show-all", NULL, show_all);
  FW_ACTION("time.show-range", NULL, show_range);
}

static void
fw_time_ruler_init(FwTimeRuler *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
