#include "ui/watch/timeline-area.h"

#include "analysis/watch/hits.h"
#include "render/time-scale.h"
#include "render/timeline.h"
#include "ui/common/canvas.h"
#include "ui/time-axis/time-axis.h"

#include <math.h>

#define SHORTEST_NS 20000
#define ZOOM_STEP 3.0

/* In pixels. The marker of the selected hit begins below the labels of the time axis. */
#define PLOT_HEIGHT 100
#define MARKER_TOP 20

struct _FwTimelineArea {
  GtkBox parent;

  FwCanvas *canvas;
  GtkToggleButton *by_thread;
  GtkAdjustment *scrolling;

  FwTimeline *timeline; /* NULL until the first one is ready */
  FwViewport time;
  guint32 selected; /* a sample, or FW_NO_SAMPLE */
};

G_DEFINE_FINAL_TYPE(FwTimelineArea, fw_timeline_area, GTK_TYPE_BOX)

static FwTimelineLayout
get_layout(FwTimelineArea *self)
{
  return (FwTimelineLayout){
      .timeline = self->timeline,
      .from_ns = self->time.start,
      .to_ns = fw_viewport_end(&self->time),
      .by_thread = gtk_toggle_button_get_active(self->by_thread),
      .has_ticks = TRUE,
      .plot_height = PLOT_HEIGHT,
  };
}

/* Brings the canvas and the scrollbar up to date. */
static void
update(FwTimelineArea *self)
{
  FwTimelineLayout layout = get_layout(self);

  if (!self->timeline)
    return;
  fw_time_axis_update_adjustment(&self->time, self->scrolling);
  gtk_widget_set_size_request(GTK_WIDGET(self->canvas), -1, (int)fw_timeline_height(&layout));
  fw_canvas_repaint(self->canvas);
}

static void
on_scrollbar_moved(FwTimelineArea *self)
{
  fw_viewport_move_to(&self->time, gtk_adjustment_get_value(self->scrolling));
  fw_canvas_repaint(self->canvas);
}

/* The part of the viewport that is at @x on the canvas. */
static double
part_at(FwTimelineArea *self, double x)
{
  GtkWidget *canvas = GTK_WIDGET(self->canvas);

  return fw_time_axis_part_in(canvas, fw_time_left(gtk_widget_get_width(canvas)), x);
}

/* Finds the part of the viewport where the selected hit is. FALSE if there is none, or it is
 * hidden.
 */
static gboolean
find_selected_hit(FwTimelineArea *self, double *part)
{
  double time;

  if (self->selected == FW_NO_SAMPLE)
    return FALSE;
  time = (double)fw_timeline_time_of(self->timeline, self->selected);
  *part = fw_viewport_part_at(&self->time, time);
  return fw_viewport_contains(&self->time, time);
}

static void
select_hit(FwTimelineArea *self, guint32 sample)
{
  self->selected = sample;
  if (sample != FW_NO_SAMPLE) {
    /* If this moves the scrollbar, its signal repaints the canvas. */
    fw_viewport_reveal(&self->time, (double)fw_timeline_time_of(self->timeline, sample));
    fw_time_axis_update_adjustment(&self->time, self->scrolling);
  }
  gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
  g_signal_emit_by_name(self, "hit-selected", sample);
}

/* A stray write is the likeliest thing that the user is looking for, so a rare hit comes first. */
static guint32
choose_first_hit(const FwTimeline *timeline)
{
  for (guint i = 0; i < timeline->tracks->len; i++) {
    const FwHitList *rare = &g_array_index(timeline->tracks, FwTrack, i).rare;

    if (rare->length > 0)
      return rare->samples[0];
  }
  return fw_timeline_step(timeline, FW_NO_SAMPLE, 1);
}

void
fw_timeline_area_take(FwTimelineArea *self, FwTimeline *timeline)
{
  if (self->timeline)
    fw_timeline_free(self->timeline);
  else
    self->time = fw_viewport_new((double)timeline->duration_ns, SHORTEST_NS);
  self->timeline = timeline;
  update(self);
  select_hit(self, choose_first_hit(timeline));
}

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwTimelineLayout layout = get_layout(owner);

  if (layout.timeline)
    fw_timeline_paint(&layout, pen, width);
}

static char *
explain(gpointer owner, guint32 sample)
{
  FwTimelineArea *self = owner;

  return fw_hit_explain(self->timeline->selection->profile, sample, FALSE);
}

/* A dashed line through all tracks, at the selected hit. */
static void
paint_marker(gpointer owner, FwPen *pen, double width, double height)
{
  static const double dashes[] = {2, 3};
  double left = fw_time_left(width);
  double part, x;

  if (!find_selected_hit(owner, &part))
    return;
  /* A line is sharp only through the middle of a pixel. */
  x = floor(left + part * (width - left)) + 0.5;
  fw_pen_colour(pen, pen->ink);
  cairo_set_line_width(pen->cr, 1);
  cairo_set_dash(pen->cr, dashes, G_N_ELEMENTS(dashes), 0);
  cairo_move_to(pen->cr, x, MARKER_TOP);
  cairo_line_to(pen->cr, x, height);
  cairo_stroke(pen->cr);
  cairo_set_dash(pen->cr, NULL, 0, 0);
}

static void
pick(gpointer owner, const cairo_rectangle_t *drag)
{
  FwTimelineArea *self = owner;
  const FwBox *box = fw_canvas_box_at(self->canvas, drag->x, drag->y);
  double from = part_at(self, drag->x);
  double to = part_at(self, drag->x + drag->width);

  if (!self->timeline || fw_time_axis_narrow(GTK_WIDGET(self), &self->time, from, to))
    return;
  if (box)
    select_hit(self, box->item);
}

static gboolean
on_wheel(gpointer owner, const FwWheelStep *step)
{
  FwTimelineArea *self = owner;

  /* Upward and downward steps are left to the scrolled window, which scrolls the tracks. */
  if (!step->is_zoom && fabs(step->across) <= fabs(step->down))
    return FALSE;
  if (step->is_zoom)
    fw_viewport_zoom(&self->time, step->factor, part_at(self, step->x));
  else
    fw_viewport_pan(&self->time, step->across);
  update(self);
  return TRUE;
}

/* The selected hit stays where it is. If it is not visible, the middle does. */
static void
zoom(FwTimelineArea *self, double factor)
{
  double anchor;

  if (!find_selected_hit(self, &anchor))
    anchor = 0.5;
  fw_viewport_zoom(&self->time, factor, anchor);
  update(self);
}

static void
pan(FwTimelineArea *self, double distance)
{
  fw_viewport_pan(&self->time, distance);
  update(self);
}

static void
step_to_hit(FwTimelineArea *self, int direction)
{
  guint32 sample;

  if (!self->timeline)
    return;
  sample = fw_timeline_step(self->timeline, self->selected, direction);
  if (sample != FW_NO_SAMPLE)
    select_hit(self, sample);
}

static void
on_zoom_in(GtkWidget *widget, const char *action, GVariant *parameter)
{
  zoom(FW_TIMELINE_AREA(widget), 1 / ZOOM_STEP);
}

static void
on_zoom_out(GtkWidget *widget, const char *action, GVariant *parameter)
{
  zoom(FW_TIMELINE_AREA(widget), ZOOM_STEP);
}

static void
on_fit(GtkWidget *widget, const char *action, GVariant *parameter)
{
  zoom(FW_TIMELINE_AREA(widget), INFINITY);
}

static void
on_previous(GtkWidget *widget, const char *action, GVariant *parameter)
{
  step_to_hit(FW_TIMELINE_AREA(widget), -1);
}

static void
on_next(GtkWidget *widget, const char *action, GVariant *parameter)
{
  step_to_hit(FW_TIMELINE_AREA(widget), 1);
}

static void
on_earlier(GtkWidget *widget, const char *action, GVariant *parameter)
{
  pan(FW_TIMELINE_AREA(widget), -FW_KEY_PAN);
}

static void
on_later(GtkWidget *widget, const char *action, GVariant *parameter)
{
  pan(FW_TIMELINE_AREA(widget), FW_KEY_PAN);
}

static void
finalize(GObject *object)
{
  FwTimelineArea *self = FW_TIMELINE_AREA(object);

  g_clear_pointer(&self->timeline, fw_timeline_free);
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
  FW_CHILD(FwTimelineArea, scrolling);
  FW_CALLBACK(update);
  FW_CALLBACK(on_scrollbar_moved);
  FW_ACTION("timeline.zoom-in", NULL, on_zoom_in);
  FW_ACTION("timeline.zoom-out", NULL, on_zoom_out);
  FW_ACTION("timeline.fit", NULL, on_fit);
  FW_ACTION("timeline.previous", NULL, on_previous);
  FW_ACTION("timeline.next", NULL, on_next);
  FW_ACTION("timeline.earlier", NULL, on_earlier);
  FW_ACTION("timeline.later", NULL, on_later);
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
  static const FwPainter painter = {
      .paint = paint,
      .explain = explain,
      .overlay = paint_marker,
      .pick = pick,
      .drags_x = TRUE,
  };

  self->selected = FW_NO_SAMPLE;
  self->time = fw_viewport_new(SHORTEST_NS, SHORTEST_NS);
  gtk_widget_init_template(GTK_WIDGET(self));
  fw_canvas_set_painter(self->canvas, &painter, self);
  fw_wheel_follow(GTK_WIDGET(self->canvas), on_wheel, self);
}
