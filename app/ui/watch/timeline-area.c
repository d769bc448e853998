#include "ui/watch/timeline-area.h"

#include "analysis/tables/activity.h"
#include "analysis/watch/hits.h"
#include "render/timeline.h"
#include "ui/common/canvas.h"

#include <math.h>

#define SHORTEST_NS 20000
#define PLOT_HEIGHT 100

struct _FwTimelineArea {
  GtkBox parent;

  FwCanvas *canvas;
  GtkToggleButton *by_thread;
  GtkAdjustment *pan; /* its value and its page are what is in sight */

  FwTimeline *timeline;
  guint32 selected;
  double pointer_x;
};

G_DEFINE_FINAL_TYPE(FwTimelineArea, fw_timeline_area, GTK_TYPE_BOX)

static FwTimelineSight
sight_of(FwTimelineArea *self)
{
  double from = gtk_adjustment_get_value(self->pan);

  return (FwTimelineSight){self->timeline, from, from + gtk_adjustment_get_page_size(self->pan),
                           gtk_toggle_button_get_active(self->by_thread), PLOT_HEIGHT};
}

static void
update(FwTimelineArea *self)
{
  FwTimelineSight sight = sight_of(self);

  if (self->timeline)
    gtk_widget_set_size_request(GTK_WIDGET(self->canvas), -1, (int)fw_timeline_height(&sight));
  fw_canvas_repaint(self->canvas);
}

static double
time_at(FwTimelineArea *self, double x)
{
  double width = gtk_widget_get_width(GTK_WIDGET(self->canvas)), left = fw_timeline_left(width);

  return gtk_adjustment_get_value(self->pan) +
         CLAMP((x - left) / (width - left), 0, 1) * gtk_adjustment_get_page_size(self->pan);
}

/* @anchor stays where it is on the screen. */
static void
zoom(FwTimelineArea *self, double factor, double anchor)
{
  double whole = (double)self->timeline->duration_ns,
         old = MAX(gtk_adjustment_get_page_size(self->pan), 1);
  double span = MIN(MAX(old * factor, SHORTEST_NS), whole);

  gtk_adjustment_configure(self->pan,
                           anchor - (anchor - gtk_adjustment_get_value(self->pan)) * span / old, 0,
                           whole, span / 10, span, span);
  update(self);
}

static void
select_hit(FwTimelineArea *self, guint32 sample)
{
  FwTimelineSight sight = sight_of(self);
  double time =
      sample == FW_NO_SAMPLE ? sight.from_ns : (double)fw_timeline_time_of(self->timeline, sample);

  self->selected = sample;
  if (time < sight.from_ns || time >= sight.to_ns)
    gtk_adjustment_set_value(self->pan, time - (sight.to_ns - sight.from_ns) / 2);
  gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
  g_signal_emit_by_name(self, "hit-selected", sample);
}

void
fw_timeline_area_take(FwTimelineArea *self, FwTimeline *timeline)
{
  gboolean is_first = !self->timeline;
  guint32 first = fw_timeline_step(timeline, FW_NO_SAMPLE, 1);

  g_clear_pointer(&self->timeline, fw_timeline_free);
  self->timeline = timeline;
  zoom(self, is_first ? INFINITY : 1, gtk_adjustment_get_value(self->pan));
  for (guint i = timeline->tracks->len; i-- > 0;)
    if (g_array_index(timeline->tracks, FwTrack, i).rare.length)
      first = g_array_index(timeline->tracks, FwTrack, i).rare.samples[0];
  select_hit(self, first);
}

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwTimelineSight sight = sight_of(owner);

  if (sight.timeline)
    fw_timeline_paint(&sight, pen, width);
}

static char *
explain(gpointer owner, guint32 sample)
{
  return fw_hit_explain(FW_TIMELINE_AREA(owner)->timeline->selection->profile, sample, FALSE);
}

static void
overlay(gpointer owner, FwPen *pen, double width, double height)
{
  FwTimelineArea *self = owner;
  FwTimelineSight sight = sight_of(self);
  double part =
      self->selected == FW_NO_SAMPLE
          ? -1
          : ((double)fw_timeline_time_of(self->timeline, self->selected) - sight.from_ns) /
                (sight.to_ns - sight.from_ns);

  if (part < 0 || part > 1)
    return;
  fw_pen_colour(pen, pen->ink);
  cairo_set_line_width(pen->cr, 1);
  cairo_set_dash(pen->cr, (double[]){2, 3}, 2, 0);
  cairo_move_to(
      pen->cr, floor(fw_timeline_left(width) + part * (width - fw_timeline_left(width))) + 0.5, 20);
  cairo_rel_line_to(pen->cr, 0, height);
  cairo_stroke(pen->cr);
  cairo_set_dash(pen->cr, NULL, 0, 0);
}

static void
pick(gpointer owner, const cairo_rectangle_t *area)
{
  FwTimelineArea *self = owner;
  const FwBox *box = fw_canvas_box_at(self->canvas, area->x, area->y);
  double from = time_at(self, area->x), to = time_at(self, area->x + area->width);
  g_autofree char *clause = to > from ? fw_time_clause((guint64)from, (guint64)to + 1) : NULL;

  if (clause)
    gtk_widget_activate_action(owner, "session.narrow", "s", clause);
  else if (box)
    select_hit(self, box->item);
}

static void
on_motion(FwTimelineArea *self, double x)
{
  self->pointer_x = x;
}

/* Without a modifier, the wheel scrolls the lanes as anywhere else. */
static gboolean
on_wheel(FwTimelineArea *self, double dx, double dy, GtkEventControllerScroll *wheel)
{
  GdkModifierType state = gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(wheel));
  double notches = gtk_event_controller_scroll_get_unit(wheel) == GDK_SCROLL_UNIT_WHEEL ? 1 : 0.03;

  if (state & GDK_CONTROL_MASK)
    zoom(self, pow(1.5, dy * notches), time_at(self, self->pointer_x));
  else if ((state & GDK_SHIFT_MASK) || fabs(dx) > fabs(dy))
    gtk_adjustment_set_value(self->pan, gtk_adjustment_get_value(self->pan) +
                                            (dx + dy) * notches *
                                                gtk_adjustment_get_step_increment(self->pan));
  else
    return FALSE;
  return TRUE;
}

static void
zoom_action(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwTimelineArea *self = FW_TIMELINE_AREA(widget);
  FwTimelineSight sight = sight_of(self);
  double time = self->selected == FW_NO_SAMPLE
                    ? -1
                    : (double)fw_timeline_time_of(self->timeline, self->selected);

  if (self->timeline)
    zoom(self,
         g_str_has_suffix(action, "-in")    ? 1 / 3.0
         : g_str_has_suffix(action, "-out") ? 3
                                            : INFINITY,
         time >= sight.from_ns && time <= sight.to_ns ? time : (sight.from_ns + sight.to_ns) / 2);
}

static void
step_action(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwTimelineArea *self = FW_TIMELINE_AREA(widget);
  guint32 sample = self->timeline ? fw_timeline_step(self->timeline, self->selected,
                                                     g_str_has_suffix(action, "next") ? 1 : -1)
                                  : FW_NO_SAMPLE;

  if (sample != FW_NO_SAMPLE)
    select_hit(self, sample);
}

static void
pan_action(GtkWidget *widget, const char *action, GVariant *parameter)
{
  GtkAdjustment *pan = FW_TIMELINE_AREA(widget)->pan;

  gtk_adjustment_set_value(pan, gtk_adjustment_get_value(pan) +
                                    gtk_adjustment_get_page_size(pan) /
                                        (g_str_has_suffix(action, "later") ? 4 : -4));
}

static void
finalize(GObject *object)
{
  g_clear_pointer(&FW_TIMELINE_AREA(object)->timeline, fw_timeline_free);
  G_OBJECT_CLASS(fw_timeline_area_parent_class)->finalize(object);
}

static void
fw_timeline_area_class_init(FwTimelineAreaClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("hit-selected", FW_TYPE_TIMELINE_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_UINT);
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("watch/timeline-area.ui");
  FW_CHILD(FwTimelineArea, canvas);
  FW_CHILD(FwTimelineArea, by_thread);
  FW_CHILD(FwTimelineArea, pan);
  FW_CALLBACK(update);
  FW_CALLBACK(on_motion);
  FW_CALLBACK(on_wheel);
  FW_ACTION("timeline.zoom-in", NULL, zoom_action);
  FW_ACTION("timeline.zoom-out", NULL, zoom_action);
  FW_ACTION("timeline.fit", NULL, zoom_action);
  FW_ACTION("timeline.previous", NULL, step_action);
  FW_ACTION("timeline.next", NULL, step_action);
  FW_ACTION("timeline.earlier", NULL, pan_action);
  FW_ACTION("timeline.later", NULL, pan_action);
  FW_KEY(GDK_KEY_plus, 0, "timeline.zoom-in");
  FW_KEY(GDK_KEY_equal, 0, "timeline.zoom-in");
  FW_KEY(GDK_KEY_minus, 0, "timeline.zoom-out");
  FW_KEY(GDK_KEY_Home, 0, "timeline.fit");
  FW_KEY(GDK_KEY_Left, 0, "timeline.previous");
  FW_KEY(GDK_KEY_Right, 0, "timeline.next");
  FW_KEY(GDK_KEY_Left, GDK_SHIFT_MASK, "timeline.earlier");
  FW_KEY(GDK_KEY_Right, GDK_SHIFT_MASK, "timeline.later");
}

static void
fw_timeline_area_init(FwTimelineArea *self)
{
  static const FwPainter painter = {paint, explain, overlay, pick, .drags_x = TRUE};

  self->selected = FW_NO_SAMPLE;
  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &painter, self);
}
