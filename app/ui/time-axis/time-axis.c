/* The zoom and the filter.
 *
 * A user picks a range of time, zooms in on it, and later removes it or goes back. The zoom should
 * then be as it was. So the axis remembers the viewport for each range that the filter has had, and
 * for having none. A range that is new leaves the viewport alone, unless it could not be seen. */
#include "ui/time-axis/time-axis.h"

#include "analysis/tables/activity.h"

#include <math.h>

#define AXIS_KEY "fw-time-axis"
#define TIMELESS_KEY "fw-timeless"
#define SHORTEST_NS 20000

/* A range that has less of the viewport than this is a pixel or two wide. */
#define LEAST_VISIBLE_PART 0.002
/* Some time stays in sight on each side of a range, so that its ends can be seen. */
#define RANGE_MARGIN 0.04
#define SCROLL_STEP 0.1
#define POINTER_OPACITY 0.45
#define NO_POINTER (-1)

/* Both are 0 for a filter without a range. */
typedef struct {
  guint64 from_ns, to_ns;
} Range;

typedef struct {
  Range range;
  FwViewport viewport;
} Memory;

struct _FwTimeAxis {
  GObject parent;

  FwViewport viewport;
  GtkAdjustment *adjustment;
  double pointer_ns; /* or NO_POINTER */

  Range range;
  GArray *memories; /* Memory, for the earlier ranges */
};

G_DEFINE_FINAL_TYPE(FwTimeAxis, fw_time_axis, G_TYPE_OBJECT)

const FwViewport *
fw_time_axis_get_viewport(FwTimeAxis *self)
{
  return &self->viewport;
}

GtkAdjustment *
fw_time_axis_get_adjustment(FwTimeAxis *self)
{
  return self->adjustment;
}

FwTimeScale
fw_time_axis_get_scale(FwTimeAxis *self, FwCanvas *canvas)
{
  return fw_time_scale_new(self->viewport.start, fw_viewport_end(&self->viewport),
                           gtk_widget_get_width(GTK_WIDGET(canvas)));
}

double
fw_time_axis_part_at(FwTimeAxis *self, FwCanvas *canvas, double x)
{
  FwTimeScale scale = fw_time_axis_get_scale(self, canvas);

  return (x - scale.left) / scale.width;
}

/* Zooming and panning */

static void
set_viewport(FwTimeAxis *self, FwViewport viewport)
{
  if (viewport.start == self->viewport.start && viewport.length == self->viewport.length)
    return;
  /* This comes first, so that the adjustment's own signal finds nothing to change. */
  self->viewport = viewport;
  gtk_adjustment_configure(self->adjustment, viewport.start, 0, viewport.extent,
                           viewport.length * SCROLL_STEP, viewport.length, viewport.length);
  g_signal_emit_by_name(self, "changed");
}

void
fw_time_axis_zoom(FwTimeAxis *self, double factor, double anchor)
{
  FwViewport viewport = self->viewport;

  fw_viewport_zoom(&viewport, factor, anchor);
  set_viewport(self, viewport);
}

void
fw_time_axis_pan(FwTimeAxis *self, double distance)
{
  FwViewport viewport = self->viewport;

  fw_viewport_pan(&viewport, distance);
  set_viewport(self, viewport);
}

void
fw_time_axis_reveal(FwTimeAxis *self, double ns)
{
  FwViewport viewport = self->viewport;

  fw_viewport_reveal(&viewport, ns);
  set_viewport(self, viewport);
}

void
fw_time_axis_show(FwTimeAxis *self, double middle_ns, double length_ns)
{
  FwViewport viewport = self->viewport;

  fw_viewport_zoom(&viewport, length_ns / viewport.length, 0);
  fw_viewport_move_to(&viewport, middle_ns - viewport.length / 2);
  set_viewport(self, viewport);
}

static void
on_scrolled(FwTimeAxis *self)
{
  FwViewport viewport = self->viewport;

  fw_viewport_move_to(&viewport, gtk_adjustment_get_value(self->adjustment));
  set_viewport(self, viewport);
}

/* The filter's range */

gboolean
fw_time_axis_has_range(FwTimeAxis *self)
{
  return self->range.from_ns < self->range.to_ns &&
         (double)self->range.from_ns < self->viewport.extent;
}

void
fw_time_axis_show_range(FwTimeAxis *self)
{
  double from = (double)self->range.from_ns;
  double length = fmin((double)self->range.to_ns, self->viewport.extent) - from;

  if (fw_time_axis_has_range(self))
    fw_time_axis_show(self, from + length / 2, length * (1 + 2 * RANGE_MARGIN));
}

static gboolean
can_see_range(FwTimeAxis *self)
{
  double from = fmax((double)self->range.from_ns, self->viewport.start);
  double to = fmin((double)self->range.to_ns, fw_viewport_end(&self->viewport));

  return to - from >= self->viewport.length * LEAST_VISIBLE_PART;
}

static gboolean
are_same(Range a, Range b)
{
  return a.from_ns == b.from_ns && a.to_ns == b.to_ns;
}

static Range
read_range(FwDocument *document)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(fw_document_get_filter(document), NULL, NULL);
  Range range;

  if (!fw_filter_time_span(filter, &range.from_ns, &range.to_ns))
    return (Range){0};
  return range;
}

static void
on_filter_changed(FwTimeAxis *self, FwDocument *document)
{
  Memory leaving = {.range = self->range, .viewport = self->viewport};

  self->range = read_range(document);
  if (are_same(self->range, leaving.range))
    return;
  g_array_append_val(self->memories, leaving);
  for (guint i = 0; i < self->memories->len; i++) {
    Memory memory = g_array_index(self->memories, Memory, i);

    if (are_same(memory.range, self->range)) {
      g_array_remove_index_fast(self->memories, i);
      set_viewport(self, memory.viewport);
      return;
    }
  }
  if (!can_see_range(self))
    fw_time_axis_show_range(self);
}

gboolean
fw_time_axis_pick(FwTimeAxis *self, FwCanvas *canvas, double from, double to)
{
  double from_ns = fw_viewport_position_at(&self->viewport, from);
  double to_ns = fw_viewport_position_at(&self->viewport, to);
  g_autofree char *clause = NULL;

  if (to_ns <= from_ns)
    return FALSE;
  clause = fw_time_clause((guint64)from_ns, (guint64)ceil(to_ns));
  fw_canvas_narrow(canvas, clause);
  return TRUE;
}

gboolean
fw_time_axis_pick_drag(FwTimeAxis *self, FwCanvas *canvas, const cairo_rectangle_t *drag)
{
  return fw_time_axis_pick(self, canvas, fw_time_axis_part_at(self, canvas, drag->x),
                           fw_time_axis_part_at(self, canvas, drag->x + drag->width));
}

/* The pointer */

static void
set_pointer(FwTimeAxis *self, double ns)
{
  if (ns == self->pointer_ns)
    return;
  self->pointer_ns = ns;
  g_signal_emit_by_name(self, "pointer-moved");
}

static void
on_motion(FwTimeAxis *self, double x, double y, GtkEventController *controller)
{
  FwCanvas *canvas = FW_CANVAS(gtk_event_controller_get_widget(controller));
  FwTimeScale scale = fw_time_axis_get_scale(self, canvas);
  /* The middle of the pixel is clear of rounding errors. */
  double ns = fw_time_scale_ns(&scale, floor(x) + 0.5);
  gboolean shows_time = !g_object_get_data(G_OBJECT(canvas), TIMELESS_KEY);

  set_pointer(self, shows_time && x >= scale.left ? ns : NO_POINTER);
}

static void
on_leave(FwTimeAxis *self)
{
  set_pointer(self, NO_POINTER);
}

gboolean
fw_time_axis_get_pointer(FwTimeAxis *self, double *ns)
{
  *ns = self->pointer_ns;
  return fw_viewport_contains(&self->viewport, self->pointer_ns);
}

void
fw_time_axis_paint_pointer(FwTimeAxis *self, FwCanvas *canvas, FwPen *pen, double top,
                           double bottom)
{
  FwTimeScale scale = fw_time_axis_get_scale(self, canvas);
  double ns;

  if (!fw_time_axis_get_pointer(self, &ns))
    return;
  cairo_set_source_rgba(pen->cr, pen->ink.red, pen->ink.green, pen->ink.blue, POINTER_OPACITY);
  cairo_rectangle(pen->cr, floor(fw_time_scale_x(&scale, ns)), top, 1, bottom - top);
  cairo_fill(pen->cr);
}

void
fw_time_axis_attach(FwTimeAxis *self, FwCanvas *canvas)
{
  GtkEventController *motion = gtk_event_controller_motion_new();

  gtk_widget_set_margin_start(GTK_WIDGET(canvas), FW_TIME_MARGIN);
  gtk_widget_set_margin_end(GTK_WIDGET(canvas), FW_TIME_MARGIN);
  g_signal_connect_object(motion, "motion", G_CALLBACK(on_motion), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(motion, "leave", G_CALLBACK(on_leave), self, G_CONNECT_SWAPPED);
  gtk_widget_add_controller(GTK_WIDGET(canvas), motion);
  g_signal_connect_object(self, "changed", G_CALLBACK(fw_canvas_repaint), canvas,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self, "pointer-moved", G_CALLBACK(gtk_widget_queue_draw), canvas,
                          G_CONNECT_SWAPPED);
}

void
fw_time_axis_set_timeless(FwCanvas *canvas, gboolean is_timeless)
{
  g_object_set_data(G_OBJECT(canvas), TIMELESS_KEY, GINT_TO_POINTER(is_timeless));
}

/* The wheel and the keys */

static gboolean
on_wheel(gpointer canvas, const FwWheelStep *step)
{
  FwTimeAxis *self = g_object_get_data(canvas, AXIS_KEY);

  if (step->is_zoom)
    fw_time_axis_zoom(self, step->factor, fw_time_axis_part_at(self, canvas, step->x));
  else if (fabs(step->across) > fabs(step->down))
    fw_time_axis_pan(self, step->across);
  else
    return FALSE;
  return TRUE;
}

void
fw_time_axis_follow_wheel(FwTimeAxis *self, FwCanvas *canvas)
{
  g_object_set_data_full(G_OBJECT(canvas), AXIS_KEY, g_object_ref(self), g_object_unref);
  fw_wheel_follow(GTK_WIDGET(canvas), on_wheel, canvas);
}

gboolean
fw_time_axis_answer_key(FwTimeAxis *self, guint key, double anchor)
{
  switch (key) {
  case GDK_KEY_plus:
  case GDK_KEY_equal:
  case GDK_KEY_KP_Add:
    fw_time_axis_zoom(self, 1 / FW_ZOOM_STEP, anchor);
    return TRUE;
  case GDK_KEY_minus:
  case GDK_KEY_KP_Subtract:
    fw_time_axis_zoom(self, FW_ZOOM_STEP, anchor);
    return TRUE;
  case GDK_KEY_Home:
    fw_time_axis_zoom(self, INFINITY, anchor);
    return TRUE;
  default:
    return FALSE;
  }
}

FwTimeAxis *
fw_time_axis_of(FwDocument *document)
{
  FwTimeAxis *self = g_object_get_data(G_OBJECT(document), AXIS_KEY);
  const FwProfile *profile = fw_document_get_selection(document)->profile;

  if (self)
    return self;
  self = g_object_new(FW_TYPE_TIME_AXIS, NULL);
  g_object_set_data_full(G_OBJECT(document), AXIS_KEY, self, g_object_unref);
  set_viewport(self, fw_viewport_new((double)fw_profile_duration(profile), SHORTEST_NS));
  self->range = read_range(document);
  g_signal_connect_object(document, "filter-changed", G_CALLBACK(on_filter_changed), self,
                          G_CONNECT_SWAPPED);
  return self;
}

static void
finalize(GObject *object)
{
  FwTimeAxis *self = FW_TIME_AXIS(object);

  g_object_unref(self->adjustment);
  g_array_unref(self->memories);
  G_OBJECT_CLASS(fw_time_axis_parent_class)->finalize(object);
}

static void
fw_time_axis_class_init(FwTimeAxisClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("changed", FW_TYPE_TIME_AXIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  g_signal_new("pointer-moved", FW_TYPE_TIME_AXIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

static void
fw_time_axis_init(FwTimeAxis *self)
{
  self->pointer_ns = NO_POINTER;
  self->memories = g_array_new(FALSE, FALSE, sizeof(Memory));
  self->adjustment = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
  g_signal_connect_object(self->adjustment, "value-changed", G_CALLBACK(on_scrolled), self,
                          G_CONNECT_SWAPPED);
}

FwTimeAxis *
fw_time_axis_join(FwDocument *document, FwCanvas *canvas, const FwPainter *painter, gpointer owner)
{
  FwTimeAxis *self = fw_time_axis_of(document);

  fw_canvas_set_painter(canvas, painter, owner);
  fw_time_axis_attach(self, canvas);
  fw_time_axis_follow_wheel(self, canvas);
  return self;
}
