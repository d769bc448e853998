#include "ui/strip/time-strip.h"

#include "analysis/tables/threads.h"
#include "base/text.h"
#include "render/strip.h"
#include "ui/common/canvas.h"
#include "ui/common/table-view.h"

#define STEPS 40

struct _FwTimeStrip {
  AdwBin parent;

  FwCanvas *canvas, *axis;
  GtkWidget *content;

  GtkScrolledWindow *scroller;
  FwTableView *threads;
  FwActivity *activity;
  int lane, anchor, cursor; /* of the keyboard; the last two in steps */
  GCancellable *working, *listing;
};

G_DEFINE_FINAL_TYPE(FwTimeStrip, fw_time_strip, ADW_TYPE_BIN)

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  if (FW_TIME_STRIP(owner)->activity)
    fw_strip_paint(FW_TIME_STRIP(owner)->activity, pen, width);
}

static void
paint_axis(gpointer owner, FwPen *pen, double width, double height)
{
  const FwActivity *activity = FW_TIME_STRIP(owner)->activity;

  if (activity)
    fw_pen_time_axis(pen, 0, (double)activity->duration_ns, fw_strip_left(width), 0,
                     width - fw_strip_left(width));
}

static char *
explain(gpointer owner, guint32 index)
{
  const FwLane *lane = &FW_TIME_STRIP(owner)->activity->lanes[index];
  g_autofree char *clause = fw_lane_clause(lane);
  g_autofree char *title = fw_lane_title(lane);
  g_autofree char *name = fw_printable(title);

  return clause ? g_strdup_printf(_("%s\nClick to see only this lane."), name) : NULL;
}

static void
pick(gpointer owner, const cairo_rectangle_t *area)
{
  FwTimeStrip *self = owner;
  const FwBox *box = fw_canvas_box_at(self->canvas, area->x, area->y);

  double width = gtk_widget_get_width(GTK_WIDGET(self->canvas)), left = fw_strip_left(width);
  double from = CLAMP((area->x - left) / (width - left), 0, 1),
         to = CLAMP((area->x + area->width - left) / (width - left), 0, 1);
  g_autofree char *clause = NULL;

  if (to > from)
    clause = fw_time_clause((guint64)(from * (double)self->activity->duration_ns),
                            (guint64)(to * (double)self->activity->duration_ns) + 1);
  else if (box)
    clause = fw_lane_clause(&self->activity->lanes[box->item]);
  if (clause)
    gtk_widget_activate_action(owner, "session.narrow", "s", clause);
}

static void
overlay(gpointer owner, FwPen *pen, double width, double height)
{
  FwTimeStrip *self = owner;
  double left = fw_strip_left(width), step = (width - left) / STEPS;

  if (!gtk_widget_has_visible_focus(GTK_WIDGET(self->canvas)))
    return;
  fw_pen_outline(pen, pen->accent, fw_canvas_box_of(self->canvas, self->lane));
  fw_pen_outline(pen, pen->ink,
                 &(FwBox){(float)(left + step * MIN(self->anchor, self->cursor)), 0,
                          (float)(step * (ABS(self->cursor - self->anchor) + 1)), (float)height});
}

static gboolean
on_key(FwTimeStrip *self, guint key, guint code, GdkModifierType state)
{
  double width = gtk_widget_get_width(GTK_WIDGET(self->canvas)), left = fw_strip_left(width),
         step = (width - left) / STEPS;
  const FwBox *box;

  if (!self->activity || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  self->lane = CLAMP(self->lane + (key == GDK_KEY_Down) - (key == GDK_KEY_Up), 0,
                     (int)self->activity->n_lanes - 1);
  box = fw_canvas_box_of(self->canvas, self->lane);
  if (key == GDK_KEY_Left || key == GDK_KEY_Right) {
    self->cursor = CLAMP(self->cursor + (key == GDK_KEY_Left ? -1 : 1), 0, STEPS - 1);
    self->anchor = state & GDK_SHIFT_MASK ? self->anchor : self->cursor;
  } else if (box && (key == GDK_KEY_Up || key == GDK_KEY_Down)) {
    gtk_adjustment_clamp_page(gtk_scrolled_window_get_vadjustment(self->scroller), box->y,
                              box->y + box->height);
  } else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) {
    pick(self, &(cairo_rectangle_t){left + step * MIN(self->anchor, self->cursor), 0,
                                    step * (ABS(self->cursor - self->anchor) + 1)});
  } else if (box && key == GDK_KEY_space) {
    pick(self, &(cairo_rectangle_t){box->x, box->y});
  } else {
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
  g_autoptr(FwTable) table = result;

  fw_table_view_set_table(FW_TIME_STRIP(owner)->threads, table, 0);
}

static void
refresh_threads(gpointer table_view, FwSelection *selection)
{
  static const FwWork work = {list_threads, show_threads, (GDestroyNotify)fw_selection_unref,
                              (GDestroyNotify)fw_table_unref};
  FwTimeStrip *self = FW_TIME_STRIP(gtk_widget_get_ancestor(table_view, FW_TYPE_TIME_STRIP));

  fw_work_start(&self->listing, &work, self, fw_selection_ref(selection));
}

static gpointer
analyse(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_activity_new(selection);
}

static void
show(gpointer owner, gpointer activity, const GError *error)
{
  FwTimeStrip *self = owner;

  g_clear_pointer(&self->activity, fw_activity_free);
  self->activity = activity;
  gtk_widget_set_visible(self->content, self->activity->n_lanes > 0);
  gtk_widget_set_size_request(GTK_WIDGET(self->canvas), -1, (int)fw_strip_height(activity));
  fw_canvas_repaint(self->canvas);
  fw_canvas_repaint(self->axis);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {analyse, show, (GDestroyNotify)fw_selection_unref,
                              (GDestroyNotify)fw_activity_free};

  fw_work_start(&FW_TIME_STRIP(view)->working, &work, view, fw_selection_ref(selection));
}

GtkWidget *
fw_time_strip_new(FwDocument *document)
{
  GtkWidget *self = g_object_new(FW_TYPE_TIME_STRIP, NULL);

  fw_document_watch(document, self, refresh);
  fw_document_watch(document, FW_TIME_STRIP(self)->threads, refresh_threads);
  return self;
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_TIME_STRIP(object)->working);
  fw_work_cancel(&FW_TIME_STRIP(object)->listing);
  g_clear_pointer(&FW_TIME_STRIP(object)->activity, fw_activity_free);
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
  FW_CHILD(FwTimeStrip, scroller);
  FW_CHILD(FwTimeStrip, threads);
  FW_CALLBACK(on_key);
}

static void
fw_time_strip_init(FwTimeStrip *self)
{
  static const FwPainter lanes = {paint, explain, overlay, pick, .drags_x = TRUE},
                         axis = {paint_axis};

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &lanes, self);
  fw_canvas_set_painter(self->axis, &axis, self);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self->canvas), "crosshair");
}
