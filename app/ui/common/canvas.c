#include "ui/common/canvas.h"

#include <math.h>

/* A drag of fewer pixels than this is a click. */
#define DRAG_THRESHOLD 4
#define DRAG_OPACITY 0.25
#define OUTLINE_WIDTH 2
#define MAX_TOOLTIP_CHARS 60 /* in a line */
/* The pointer's coordinates while it is not over the canvas. */
#define OUTSIDE (-1)

struct _FwCanvas {
  GtkDrawingArea parent;

  /* Borrowed */
  const FwPainter *painter;
  gpointer owner;

  /* Owned. Both are NULL until the next frame paints them. */
  cairo_surface_t *painting;
  GArray *boxes; /* FwBox */

  GtkLabel *tooltip; /* owned */

  double pointer_x;
  double pointer_y;
  cairo_rectangle_t drag; /* it has no size unless a drag is selecting */
  gboolean is_adding;     /* the painter is answering a click or a drag with Ctrl */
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
  if (!self->boxes)
    return NULL;

  for (guint i = 0; i < self->boxes->len; i++) {
    const FwBox *box = &g_array_index(self->boxes, FwBox, i);

    if (box->item == item)
      return box;
  }
  return NULL;
}

static const FwBox *
hovered_box(FwCanvas *self)
{
  return fw_canvas_box_at(self, self->pointer_x, self->pointer_y);
}

void
fw_pen_outline(FwPen *pen, FwColour colour, const FwBox *box)
{
  /* The line stays inside the box, and off the pixel that separates it from the next box. */
  const double inset = OUTLINE_WIDTH / 2.0;
  const double shrink = OUTLINE_WIDTH + 1;

  if (!box)
    return;

  fw_pen_colour(pen, colour);
  cairo_set_line_width(pen->cr, OUTLINE_WIDTH);
  cairo_rectangle(pen->cr, box->x + inset, box->y + inset, MAX(box->width - shrink, 1),
                  MAX(box->height - shrink, 1));
  cairo_stroke(pen->cr);
}

/* Sets up @pen with the desktop's colour scheme and the widget's font. */
static void
init_pen(FwCanvas *self, FwPen *pen, cairo_t *cr)
{
  AdwStyleManager *styles = adw_style_manager_get_default();
  PangoContext *pango = gtk_widget_get_pango_context(GTK_WIDGET(self));
  FwStyle style = {
      .is_dark = adw_style_manager_get_dark(styles),
      .font = pango_context_get_font_description(pango),
      .is_high_contrast = adw_style_manager_get_high_contrast(styles),
  };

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
  init_pen(self, &pen, cr);
  self->painter->paint(self->owner, &pen, width, height);
  self->boxes = g_array_ref(pen.boxes);
  cairo_destroy(cr);
}

static void
draw_drag(FwPen *pen, const cairo_rectangle_t *drag)
{
  FwColour accent = pen->accent;

  cairo_set_source_rgba(pen->cr, accent.red, accent.green, accent.blue, DRAG_OPACITY);
  cairo_rectangle(pen->cr, drag->x, drag->y, drag->width, drag->height);
  cairo_fill_preserve(pen->cr);
  fw_pen_colour(pen, accent);
  cairo_set_line_width(pen->cr, 1);
  cairo_stroke(pen->cr);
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

  init_pen(self, &pen, cr);
  if (self->painter->overlay)
    self->painter->overlay(self->owner, &pen, width, height);
  if (self->drag.width > 0 || self->drag.height > 0)
    draw_drag(&pen, &self->drag);
  else
    fw_pen_outline(&pen, pen.ink, hovered_box(self));
}

void
fw_canvas_point(FwCanvas *self, double x, double y)
{
  if (fw_canvas_box_at(self, x, y) != hovered_box(self))
    gtk_widget_queue_draw(GTK_WIDGET(self));
  self->pointer_x = x;
  self->pointer_y = y;
}

static void
on_leave(FwCanvas *self)
{
  fw_canvas_point(self, OUTSIDE, OUTSIDE);
}

/* Whether a movement is long enough to select, in a direction that the painter allows. */
static gboolean
is_selecting(const FwPainter *painter, double dx, double dy)
{
  if (!painter->drags_x)
    return FALSE;
  if (fabs(dx) >= DRAG_THRESHOLD)
    return TRUE;
  return painter->drags_y && fabs(dy) >= DRAG_THRESHOLD;
}

/* The area that a drag covers. For a click, it is the point where the button went down. */
static cairo_rectangle_t
dragged_area(FwCanvas *self, GtkGestureDrag *gesture, double dx, double dy)
{
  cairo_rectangle_t area = {0};

  gtk_gesture_drag_get_start_point(gesture, &area.x, &area.y);
  if (!is_selecting(self->painter, dx, dy))
    return area;

  area.x += MIN(dx, 0);
  area.width = MAX(fabs(dx), 1);
  if (self->painter->drags_y) {
    area.y += MIN(dy, 0);
    area.height = fabs(dy);
  } else {
    area.y = 0;
    area.height = gtk_widget_get_height(GTK_WIDGET(self));
  }
  return area;
}

static void
on_drag(FwCanvas *self, double dx, double dy, GtkGestureDrag *gesture)
{
  self->drag = dragged_area(self, gesture, dx, dy);
  if (is_selecting(self->painter, dx, dy))
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void
fw_canvas_narrow(FwCanvas *self, const char *clause)
{
  const char *action = self->is_adding ? "session.also" : "session.narrow";

  gtk_widget_activate_action(GTK_WIDGET(self), action, "s", clause);
}

static void
on_drag_end(FwCanvas *self, double dx, double dy, GtkGestureDrag *gesture)
{
  GtkWidget *widget = GTK_WIDGET(self);
  cairo_rectangle_t area = dragged_area(self, gesture, dx, dy);
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));

  self->drag = (cairo_rectangle_t){0};
  gtk_widget_queue_draw(widget);

  /* Keys now go to the canvas, but its keyboard cursor stays hidden until one is pressed. */
  gtk_widget_grab_focus(widget);
  gtk_window_set_focus_visible(GTK_WINDOW(gtk_widget_get_root(widget)), FALSE);

  self->is_adding = (modifiers & GDK_CONTROL_MASK) != 0;
  if (self->painter->pick)
    self->painter->pick(self->owner, &area);
  self->is_adding = FALSE;
}

/* GTK's own label breaks lines only between words, and one name can be wider than the screen. */
static GtkLabel *
new_tooltip_label(void)
{
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();

  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  return g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                      "max-width-chars", MAX_TOOLTIP_CHARS, "xalign", 0.0F, "attributes",
                      attributes, NULL);
}

static gboolean
query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  FwCanvas *self = FW_CANVAS(widget);
  g_autofree char *text = NULL;
  const FwBox *box;
  GdkRectangle area;

  if (by_keyboard || !self->painter->explain)
    return FALSE;
  box = fw_canvas_box_at(self, x, y);
  if (!box)
    return FALSE;
  text = self->painter->explain(self->owner, box->item);
  if (!text)
    return FALSE;

  area = (GdkRectangle){
      .x = (int)box->x,
      .y = (int)box->y,
      .width = (int)box->width,
      .height = (int)box->height,
  };
  gtk_label_set_text(self->tooltip, text);
  gtk_tooltip_set_custom(tooltip, GTK_WIDGET(self->tooltip));
  gtk_tooltip_set_tip_area(tooltip, &area);
  return TRUE;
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
  FwCanvas *self = FW_CANVAS(object);

  g_clear_pointer(&self->painting, cairo_surface_destroy);
  g_clear_pointer(&self->boxes, g_array_unref);
  g_object_unref(self->tooltip);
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

  self->pointer_x = OUTSIDE;
  self->pointer_y = OUTSIDE;
  self->tooltip = g_object_ref_sink(new_tooltip_label());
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
