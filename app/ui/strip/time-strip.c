#include "ui/strip/time-strip.h"

#include "model/text.h"
#include "render/strip.h"
#include "ui/common/canvas.h"

struct _FwTimeStrip {
  AdwBin parent;

  FwCanvas *canvas, *axis;
  GtkWidget *content;

  FwActivity *activity;
  GCancellable *working;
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
  return self;
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_TIME_STRIP(object)->working);
  g_clear_pointer(&FW_TIME_STRIP(object)->activity, fw_activity_free);
  G_OBJECT_CLASS(fw_time_strip_parent_class)->dispose(object);
}

static void
fw_time_strip_class_init(FwTimeStripClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("strip/time-strip.ui");
  FW_CHILD(FwTimeStrip, canvas);
  FW_CHILD(FwTimeStrip, axis);
  FW_CHILD(FwTimeStrip, content);
}

static void
fw_time_strip_init(FwTimeStrip *self)
{
  static const FwPainter lanes = {paint, explain, .pick = pick, .drags_x = TRUE},
                         axis = {paint_axis};

  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &lanes, self);
  fw_canvas_set_painter(self->axis, &axis, self);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self->canvas), "crosshair");
}
