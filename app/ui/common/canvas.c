#include "ui/common/canvas.h"

#include <math.h>

#define DRAG_THRESHOLD 4

struct _FwCanvas {
  GtkDrawingArea parent;

  const FwPainter *painter;
  gpointer owner;

  cairo_surface_t *painting;
  GArray *boxes;
  double pointer_x, pointer_y; /* negative outside */
  cairo_rectangle_t drag;
};

G_DEFINE_FINAL_TYPE(FwCanvas, fw_canvas, GTK_TYPE_DRAWING_AREA)

void
fw_canvas_repaint(FwCanvas *self)
{
  g_clear_pointer(&self->painting, cairo_surface_destroy);
  g_clear_pointer(&self->boxes, g_array_unref);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

const FwBox *
fw_canvas_box_at(FwCanvas *self, double x, double y)
{
  return fw_boxes_find(self->boxes, x, y);
}

const FwBox *
fw_canvas_box_of(FwCanvas *self, guint32 item)
{
  for (guint i = 0; self->boxes && i < self->boxes->len; i++)
    if (g_array_index(self->boxes, FwBox, i).item == item)
      return &g_array_index(self->boxes, FwBox, i);
  return NULL;
}

void
fw_pen_outline(FwPen *pen, FwColour colour, const FwBox *box)
{
  if (!box)
    return;
  fw_pen_colour(pen, colour);
  cairo_set_line_width(pen->cr, 2);
  cairo_rectangle(pen->cr, box->x + 1, box->y + 1, MAX(box->width - 3, 1), MAX(box->height - 3, 1));
  cairo_stroke(pen->cr);
}

static void
take_pen(FwCanvas *self, FwPen *pen, cairo_t *cr)
{
  FwStyle style = {
      adw_style_manager_get_dark(adw_style_manager_get_default()),
      pango_context_get_font_description(gtk_widget_get_pango_context(GTK_WIDGET(self))),
      adw_style_manager_get_high_contrast(adw_style_manager_get_default())};

  fw_pen_init(pen, cr, &style);
}

static void
paint(FwCanvas *self, int width, int height)
{
  int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
  g_auto(FwPen) pen = {0};
  cairo_t *cr;

  self->painting = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width * scale, height * scale);
  cairo_surface_set_device_scale(self->painting, scale, scale);
  cr = cairo_create(self->painting);
  take_pen(self, &pen, cr);
  self->painter->paint(self->owner, &pen, width, height);
  self->boxes = g_array_ref(pen.boxes);
  cairo_destroy(cr);
}

static void
draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  FwCanvas *self = FW_CANVAS(area);
  g_auto(FwPen) pen = {0};

  if (!self->painting)
    paint(self, width, height);
  cairo_set_source_surface(cr, self->painting, 0, 0);
  cairo_paint(cr);
  take_pen(self, &pen, cr);
  if (self->painter->overlay)
    self->painter->overlay(self->owner, &pen, width, height);
  if (self->drag.width + self->drag.height == 0) {
    fw_pen_outline(&pen, pen.ink, fw_canvas_box_at(self, self->pointer_x, self->pointer_y));
    return;
  }
  cairo_set_source_rgba(cr, pen.accent.red, pen.accent.green, pen.accent.blue, 0.25);
  cairo_rectangle(cr, self->drag.x, self->drag.y, self->drag.width, self->drag.height);
  cairo_fill_preserve(cr);
  fw_pen_colour(&pen, pen.accent);
  cairo_set_line_width(cr, 1);
  cairo_stroke(cr);
}

void
fw_canvas_point(FwCanvas *self, double x, double y)
{
  if (fw_canvas_box_at(self, x, y) != fw_canvas_box_at(self, self->pointer_x, self->pointer_y))
    gtk_widget_queue_draw(GTK_WIDGET(self));
  self->pointer_x = x;
  self->pointer_y = y;
}

static void
on_leave(FwCanvas *self)
{
  fw_canvas_point(self, -1, -1);
}

static void
on_drag(FwCanvas *self, double dx, double dy, GtkGestureDrag *gesture)
{
  cairo_rectangle_t *drag = &self->drag;

  *drag = (cairo_rectangle_t){0};
  gtk_gesture_drag_get_start_point(gesture, &drag->x, &drag->y);
  if (!self->painter->drags_x ||
      MAX(fabs(dx), self->painter->drags_y ? fabs(dy) : 0) < DRAG_THRESHOLD)
    return;
  *drag =
      (cairo_rectangle_t){drag->x + MIN(dx, 0), drag->y + MIN(dy, 0), MAX(fabs(dx), 1), fabs(dy)};
  if (!self->painter->drags_y) {
    drag->y = 0;
    drag->height = gtk_widget_get_height(GTK_WIDGET(self));
  }
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void
on_drag_end(FwCanvas *self, double dx, double dy, GtkGestureDrag *gesture)
{
  cairo_rectangle_t area;

  on_drag(self, dx, dy, gesture);
  area = self->drag;
  self->drag = (cairo_rectangle_t){0};
  gtk_widget_queue_draw(GTK_WIDGET(self));
  gtk_widget_grab_focus(GTK_WIDGET(self));
  gtk_window_set_focus_visible(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), FALSE);
  if (self->painter->pick)
    self->painter->pick(self->owner, &area);
}

static gboolean
query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  FwCanvas *self = FW_CANVAS(widget);
  const FwBox *box = by_keyboard || !self->painter->explain ? NULL : fw_canvas_box_at(self, x, y);
  g_autofree char *text = box ? self->painter->explain(self->owner, box->item) : NULL;

  if (text) {
    gtk_tooltip_set_text(tooltip, text);
    gtk_tooltip_set_tip_area(
        tooltip, &(GdkRectangle){(int)box->x, (int)box->y, (int)box->width, (int)box->height});
  }
  return text != NULL;
}

void
fw_canvas_set_painter(FwCanvas *self, const FwPainter *painter, gpointer owner)
{
  self->painter = painter;
  self->owner = owner;
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
}

static void
finalize(GObject *object)
{
  g_clear_pointer(&FW_CANVAS(object)->painting, cairo_surface_destroy);
  g_clear_pointer(&FW_CANVAS(object)->boxes, g_array_unref);
  G_OBJECT_CLASS(fw_canvas_parent_class)->finalize(object);
}

static void
fw_canvas_class_init(FwCanvasClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GTK_WIDGET_CLASS(klass)->query_tooltip = query_tooltip;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
fw_canvas_init(FwCanvas *self)
{
  GtkEventController *motion = gtk_event_controller_motion_new();
  GtkGesture *drag = gtk_gesture_drag_new();

  self->pointer_x = self->pointer_y = -1;
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
  g_signal_connect(self, "resize", G_CALLBACK(fw_canvas_repaint), NULL);
  g_signal_connect(self, "notify::scale-factor", G_CALLBACK(fw_canvas_repaint), NULL);
  g_signal_connect_object(adw_style_manager_get_default(), "notify", G_CALLBACK(fw_canvas_repaint),
                          self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(fw_canvas_point), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  gtk_widget_add_controller(GTK_WIDGET(self), motion);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}
