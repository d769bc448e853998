#include "ui/watch/timeline-area.h"

#include "analysis/watch/hit-text.h"
#include "render/timeline.h"
#include "ui/common/scrolling.h"
#include "ui/time-axis/thin-scrollbar.h"
#include "ui/time-axis/time-axis.h"

#include <math.h>

struct _FwTimelineArea {
  AdwBin parent;

  /* From the template. */
  GtkOverlay *overlay;
  GtkScrolledWindow *scroller;
  FwCanvas *canvas;

  FwTimeAxis *axis;     /* borrowed from the document */
  FwTimeline *timeline; /* NULL until the first one is ready */
  gboolean by_thread;
  guint32 marked; /* a sample, or FW_NO_SAMPLE */
};

G_DEFINE_FINAL_TYPE(FwTimelineArea, fw_timeline_area, ADW_TYPE_BIN)

static FwTimelineLayout
lay_out(FwTimelineArea *self, double height)
{
  const FwViewport *time = fw_time_axis_get_viewport(self->axis);
  FwTimelineLayout layout = {
      .timeline = self->timeline,
      .from_ns = time->start,
      .to_ns = fw_viewport_end(time),
      .by_thread = self->by_thread,
  };

  fw_timeline_fit(&layout, height);
  return layout;
}

/* The canvas asks only for its least height. The scrolled window gives it all the room there is. */
static void
request_height(FwTimelineArea *self)
{
  FwTimelineLayout smallest = lay_out(self, 0);

  gtk_widget_set_size_request(GTK_WIDGET(self->canvas), -1, (int)fw_timeline_height(&smallest));
  fw_canvas_repaint(self->canvas);
}

void
fw_timeline_area_take(FwTimelineArea *self, FwTimeline *timeline)
{
  g_clear_pointer(&self->timeline, fw_timeline_free);
  self->timeline = timeline;
  request_height(self);
}

const FwTimeline *
fw_timeline_area_get_timeline(FwTimelineArea *self)
{
  return self->timeline;
}

void
fw_timeline_area_set_by_thread(FwTimelineArea *self, gboolean by_thread)
{
  self->by_thread = by_thread;
  if (self->timeline)
    request_height(self);
}

/* A user who has scrolled to the threads of that track is left there. */
static void
scroll_to_marked_track(gpointer area)
{
  FwTimelineArea *self = area;
  GtkAdjustment *scroll = gtk_scrolled_window_get_vadjustment(self->scroller);
  int track = self->timeline ? fw_timeline_find_track(self->timeline, self->marked) : -1;
  double value = gtk_adjustment_get_value(scroll);
  FwTimelineLayout layout;
  double top, bottom;

  if (track < 0)
    return;
  layout = lay_out(self, gtk_adjustment_get_upper(scroll));
  top = fw_timeline_track_top(&layout, track);
  bottom = fw_timeline_track_top(&layout, track + 1);
  if (value < top || value + gtk_adjustment_get_page_size(scroll) > bottom)
    gtk_adjustment_clamp_page(scroll, top, bottom);
}

void
fw_timeline_area_mark(FwTimelineArea *self, guint32 sample)
{
  self->marked = sample;
  scroll_to_marked_track(self);
  gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

void
fw_timeline_area_step(FwTimelineArea *self, int direction)
{
  guint32 sample;

  if (!self->timeline)
    return;
  sample = fw_timeline_step(self->timeline, self->marked, direction);
  if (sample != FW_NO_SAMPLE)
    g_signal_emit_by_name(self, "hit-chosen", sample);
}

/* FALSE if no hit is marked, or if its time is out of sight. */
static gboolean
find_marked_time(FwTimelineArea *self, double *ns)
{
  if (self->marked == FW_NO_SAMPLE)
    return FALSE;
  *ns = (double)fw_timeline_time_of(self->timeline, self->marked);
  return fw_viewport_contains(fw_time_axis_get_viewport(self->axis), *ns);
}

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwTimelineArea *self = owner;
  FwTimelineLayout layout;

  if (!self->timeline)
    return;
  layout = lay_out(self, height);
  fw_timeline_paint(&layout, pen, width);
}

static char *
explain(gpointer owner, guint32 sample)
{
  FwTimelineArea *self = owner;

  return fw_hit_explain(self->timeline->selection->profile, sample, TRUE);
}

/* The marked hit has a dashed line through all tracks. */
static void
paint_overlay(gpointer owner, FwPen *pen, double width, double height)
{
  static const double dashes[] = {2, 3};
  FwTimelineArea *self = owner;
  FwTimeScale scale = fw_time_axis_get_scale(self->axis, self->canvas);
  double ns, x;

  fw_time_axis_paint_pointer(self->axis, self->canvas, pen, 0, height);
  if (!find_marked_time(self, &ns))
    return;
  /* A line is sharp only through the middle of a pixel. */
  x = floor(fw_time_scale_x(&scale, ns)) + 0.5;
  fw_pen_colour(pen, pen->ink);
  cairo_set_line_width(pen->cr, 1);
  cairo_set_dash(pen->cr, dashes, G_N_ELEMENTS(dashes), 0);
  cairo_move_to(pen->cr, x, 0);
  cairo_line_to(pen->cr, x, height);
  cairo_stroke(pen->cr);
  cairo_set_dash(pen->cr, NULL, 0, 0);
}

static void
pick(gpointer owner, const cairo_rectangle_t *drag)
{
  FwTimelineArea *self = owner;
  const FwBox *box = fw_canvas_box_at(self->canvas, drag->x, drag->y);

  if (drag->width > 0)
    fw_time_axis_pick_drag(self->axis, self->canvas, drag);
  else if (box)
    g_signal_emit_by_name(self, "hit-chosen", box->item);
}

/* Zooming leaves the marked hit where it is. If that is out of sight, it leaves the middle. */
static gboolean
on_key(FwTimelineArea *self, guint key, guint code, GdkModifierType modifiers)
{
  int direction = key == GDK_KEY_Left ? -1 : 1;
  double anchor = 0.5, ns;

  if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;
  if (key == GDK_KEY_Left || key == GDK_KEY_Right) {
    if (modifiers & GDK_SHIFT_MASK)
      fw_time_axis_pan(self->axis, direction * FW_KEY_PAN);
    else
      fw_timeline_area_step(self, direction);
    return TRUE;
  }
  if (find_marked_time(self, &ns))
    anchor = fw_viewport_part_at(fw_time_axis_get_viewport(self->axis), ns);
  return fw_time_axis_answer_key(self->axis, key, anchor);
}

void
fw_timeline_area_set_document(FwTimelineArea *self, FwDocument *document)
{
  static const FwPainter painter = {
      .paint = paint,
      .explain = explain,
      .overlay = paint_overlay,
      .pick = pick,
      .drags_x = TRUE,
  };

  self->axis = fw_time_axis_join(document, self->canvas, &painter, self);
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
  g_signal_new("hit-chosen", FW_TYPE_TIMELINE_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_UINT);
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("watch/timeline-area.ui");
  FW_CHILD(FwTimelineArea, overlay);
  FW_CHILD(FwTimelineArea, scroller);
  FW_CHILD(FwTimelineArea, canvas);
  FW_CALLBACK(on_key);
}

static void
fw_timeline_area_init(FwTimelineArea *self)
{
  self->marked = FW_NO_SAMPLE;
  gtk_widget_init_template(GTK_WIDGET(self));
  fw_thin_scrollbar_add(self->overlay, self->scroller, _("Watchpoints in sight"));
  fw_scroller_after_resize(self->scroller, scroll_to_marked_track, self);
}
