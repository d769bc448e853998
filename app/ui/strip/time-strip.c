#include "ui/strip/time-strip.h"

#include "analysis/tables/captions.h"
#include "analysis/tables/threads.h"
#include "base/text.h"
#include "render/strip.h"
#include "render/time-scale.h"
#include "ui/common/canvas.h"
#include "ui/common/table-view.h"
#include "ui/time-axis/time-axis.h"

/* The keyboard selects time in this many equal steps. */
#define N_STEPS 40

struct _FwTimeStrip {
  AdwBin parent;

  FwCanvas *canvas, *axis;
  GtkWidget *content;
  GtkLabel *simulation;
  GtkScrolledWindow *scroller;
  FwTableView *threads;

  FwActivity *activity; /* NULL until the first one is ready */
  FwViewport time;      /* always the whole recording */

  /* The keyboard's lane, and the steps where its selection began and where it now ends. */
  int lane, anchor, cursor;

  GCancellable *making_activity, *listing_threads;
};

G_DEFINE_FINAL_TYPE(FwTimeStrip, fw_time_strip, ADW_TYPE_BIN)

static void
paint_lanes(gpointer owner, FwPen *pen, double width, double height)
{
  FwTimeStrip *self = owner;

  if (self->activity)
    fw_strip_paint(self->activity, pen, width);
}

static void
paint_axis(gpointer owner, FwPen *pen, double width, double height)
{
  FwTimeStrip *self = owner;
  FwTimeScale scale = fw_time_scale_new(self->time.start, fw_viewport_end(&self->time), width);

  if (self->activity)
    fw_time_scale_paint(&scale, pen, 0);
}

static char *
explain(gpointer owner, guint32 index)
{
  FwTimeStrip *self = owner;
  const FwLane *lane = &self->activity->lanes[index];
  g_autofree char *clause = fw_lane_clause(lane);
  g_autofree char *title = fw_lane_title(lane);
  g_autofree char *name = fw_printable(title);

  if (!clause)
    return NULL;
  return g_strdup_printf(_("%s\nClick to see only this lane."), name);
}

static void
narrow_to_lane(FwTimeStrip *self, guint index)
{
  g_autofree char *clause = fw_lane_clause(&self->activity->lanes[index]);

  if (clause)
    gtk_widget_activate_action(GTK_WIDGET(self), "session.narrow", "s", clause);
}

static void
pick(gpointer owner, const cairo_rectangle_t *drag)
{
  FwTimeStrip *self = owner;
  GtkWidget *canvas = GTK_WIDGET(self->canvas);
  const FwBox *box = fw_canvas_box_at(self->canvas, drag->x, drag->y);
  double left = fw_time_left(gtk_widget_get_width(canvas));
  double from = fw_time_axis_part_in(canvas, left, drag->x);
  double to = fw_time_axis_part_in(canvas, left, drag->x + drag->width);

  if (!self->activity || fw_time_axis_narrow(GTK_WIDGET(self), &self->time, from, to))
    return;
  if (box)
    narrow_to_lane(self, box->item);
}

/* The two ends of the keyboard's selection, as parts of the viewport. */
static double
get_selection_start(FwTimeStrip *self)
{
  return (double)MIN(self->anchor, self->cursor) / N_STEPS;
}

static double
get_selection_end(FwTimeStrip *self)
{
  return (MAX(self->anchor, self->cursor) + 1.0) / N_STEPS;
}

static void
paint_keyboard_selection(gpointer owner, FwPen *pen, double width, double height)
{
  FwTimeStrip *self = owner;
  double left = fw_time_left(width);
  double from = left + (width - left) * get_selection_start(self);
  double to = left + (width - left) * get_selection_end(self);
  FwBox selection = {.x = (float)from, .width = (float)(to - from), .height = (float)height};

  if (!gtk_widget_has_visible_focus(GTK_WIDGET(self->canvas)))
    return;
  fw_pen_outline(pen, pen->accent, fw_canvas_box_of(self->canvas, self->lane));
  fw_pen_outline(pen, pen->ink, &selection);
}

/* With Shift, the selection grows or shrinks. Without it, the selection is one step. */
static void
move_cursor(FwTimeStrip *self, int steps, GdkModifierType modifiers)
{
  self->cursor = CLAMP(self->cursor + steps, 0, N_STEPS - 1);
  if (!(modifiers & GDK_SHIFT_MASK))
    self->anchor = self->cursor;
}

static void
move_to_lane(FwTimeStrip *self, int lane)
{
  const FwBox *box;

  self->lane = CLAMP(lane, 0, (int)self->activity->n_lanes - 1);
  box = fw_canvas_box_of(self->canvas, self->lane);
  if (box)
    gtk_adjustment_clamp_page(gtk_scrolled_window_get_vadjustment(self->scroller), box->y,
                              box->y + box->height);
}

static gboolean
on_key(FwTimeStrip *self, guint key, guint code, GdkModifierType modifiers)
{
  if (!self->activity || self->activity->n_lanes == 0)
    return FALSE;
  if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;
  /* There may be fewer lanes than when the last key was pressed. */
  self->lane = MIN(self->lane, (int)self->activity->n_lanes - 1);

  switch (key) {
  case GDK_KEY_Left:
    move_cursor(self, -1, modifiers);
    break;
  case GDK_KEY_Right:
    move_cursor(self, 1, modifiers);
    break;
  case GDK_KEY_Up:
    move_to_lane(self, self->lane - 1);
    break;
  case GDK_KEY_Down:
    move_to_lane(self, self->lane + 1);
    break;
  case GDK_KEY_Return:
  case GDK_KEY_KP_Enter:
    fw_time_axis_narrow(GTK_WIDGET(self), &self->time, get_selection_start(self),
                        get_selection_end(self));
    break;
  case GDK_KEY_space:
    narrow_to_lane(self, self->lane);
    break;
  default:
    return FALSE;
  }
  gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
  return TRUE;
}

static gpointer
list_threads(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_threads_table(selection);
}

static void
show_threads(gpointer owner, gpointer result, const GError *error)
{
  FwTimeStrip *self = owner;
  g_autoptr(FwTable) table = result;

  fw_table_view_set_table(self->threads, table, 0);
}

/* The table watches the document by itself, so that it is made only while it is shown. */
static void
refresh_threads(gpointer table_view, FwSelection *selection)
{
  static const FwWork work = {
      .run = list_threads,
      .done = show_threads,
      .free_input = (GDestroyNotify)fw_selection_unref,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  FwTimeStrip *self = FW_TIME_STRIP(gtk_widget_get_ancestor(table_view, FW_TYPE_TIME_STRIP));

  fw_work_start(&self->listing_threads, &work, self, fw_selection_ref(selection));
}

static gpointer
make_activity(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_activity_new(selection);
}

static void
show_activity(gpointer owner, gpointer result, const GError *error)
{
  FwTimeStrip *self = owner;
  FwActivity *activity = result;
  double duration_ns = activity->to_ns;

  g_clear_pointer(&self->activity, fw_activity_free);
  self->activity = activity;
  self->time = fw_viewport_new(duration_ns, duration_ns);
  gtk_widget_set_visible(self->content, activity->n_lanes > 0);
  gtk_widget_set_size_request(GTK_WIDGET(self->canvas), -1, (int)fw_strip_height(activity));
  fw_canvas_repaint(self->canvas);
  fw_canvas_repaint(self->axis);
}

static void
refresh_lanes(gpointer view, FwSelection *selection)
{
  static const FwWork work = {
      .run = make_activity,
      .done = show_activity,
      .free_input = (GDestroyNotify)fw_selection_unref,
      .free_result = (GDestroyNotify)fw_activity_free,
  };
  FwTimeStrip *self = view;

  fw_work_start(&self->making_activity, &work, self, fw_selection_ref(selection));
}

GtkWidget *
fw_time_strip_new(FwDocument *document)
{
  FwTimeStrip *self = g_object_new(FW_TYPE_TIME_STRIP, NULL);
  g_autofree char *simulation =
      fw_profile_describe_simulation(fw_document_get_selection(document)->profile);

  fw_label_show(self->simulation, simulation);
  fw_document_watch(document, self, refresh_lanes);
  fw_document_watch(document, self->threads, refresh_threads);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  FwTimeStrip *self = FW_TIME_STRIP(object);

  fw_work_cancel(&self->making_activity);
  fw_work_cancel(&self->listing_threads);
  g_clear_pointer(&self->activity, fw_activity_free);
  G_OBJECT_CLASS(fw_time_strip_parent_class)->dispose(object);
}

static void
fw_time_strip_class_init(FwTimeStripClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_CANVAS);
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("strip/time-strip.ui");
  FW_CHILD(FwTimeStrip, canvas);
  FW_CHILD(FwTimeStrip, axis);
  FW_CHILD(FwTimeStrip, content);
  FW_CHILD(FwTimeStrip, simulation);
  FW_CHILD(FwTimeStrip, scroller);
  FW_CHILD(FwTimeStrip, threads);
  FW_CALLBACK(on_key);
}

static void
fw_time_strip_init(FwTimeStrip *self)
{
  static const FwPainter lanes_painter = {
      .paint = paint_lanes,
      .explain = explain,
      .overlay = paint_keyboard_selection,
      .pick = pick,
      .drags_x = TRUE,
  };
  static const FwPainter axis_painter = {.paint = paint_axis};

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &lanes_painter, self);
  fw_canvas_set_painter(self->axis, &axis_painter, self);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self->canvas), "crosshair");
}
