#include "ui/strip/lanes-area.h"

#include "base/text.h"
#include "render/strip.h"
#include "ui/common/scrolling.h"
#include "ui/common/settings.h"
#include "ui/time-axis/thin-scrollbar.h"
#include "ui/time-axis/time-axis.h"

/* The keyboard marks the time in sight in this many equal steps. */
#define N_STEPS 40
/* In pixels. */
#define KEY_GROWTH 32
#define MAX_HEIGHT 4096

/* One of the two canvases, with the lanes that it lists. */
typedef struct {
  FwLanesArea *area;
  FwCanvas *canvas;
  FwStripLayout layout;
  guint row; /* the keyboard's */
} Part;

struct _FwLanesArea {
  GtkBox parent;

  /* From the template. */
  FwCanvas *total, *threads;
  GtkOverlay *overlay;
  GtkScrolledWindow *scroller;

  /* Borrowed. */
  FwDocument *document;
  FwTimeAxis *axis;

  FwActivity *activity; /* NULL until the first one is ready */
  Part above, below;
  gboolean is_folded[FW_MAX_LANES_WITH_SUMS];
  int anchor, cursor; /* the steps where the keyboard's mark began, and where it now ends */

  GCancellable *binning;
  gboolean is_binning;
  gboolean is_stale; /* something changed after the running binning had begun */
};

G_DEFINE_FINAL_TYPE(FwLanesArea, fw_lanes_area, GTK_TYPE_BOX)

/* Rows */

static void
fit_part(Part *part)
{
  double height = fw_strip_row_top(&part->layout, part->layout.n_rows);

  part->row = MIN(part->row, MAX(part->layout.n_rows, 1) - 1);
  gtk_widget_set_size_request(GTK_WIDGET(part->canvas), -1, (int)height);
  fw_canvas_repaint(part->canvas);
}

static void
list_rows(FwLanesArea *self)
{
  self->above.layout.activity = self->activity;
  self->below.layout.activity = self->activity;
  fw_strip_list_total(&self->above.layout);
  fw_strip_list_threads(&self->below.layout);
  fit_part(&self->above);
  fit_part(&self->below);
  gtk_widget_set_visible(GTK_WIDGET(self->overlay), self->below.layout.n_rows > 0);
}

static void
scroll_to_row(FwLanesArea *self, guint row)
{
  const FwStripLayout *layout = &self->below.layout;

  gtk_adjustment_clamp_page(gtk_scrolled_window_get_vadjustment(self->scroller),
                            fw_strip_row_top(layout, row), fw_strip_row_top(layout, row + 1));
}

/* This runs when the filter or the room changes. In between, the user may scroll anywhere. */
static void
keep_chosen_in_sight(gpointer area)
{
  FwLanesArea *self = area;
  GtkAdjustment *scroll = gtk_scrolled_window_get_vadjustment(self->scroller);
  double top = gtk_adjustment_get_value(scroll);
  int row =
      fw_strip_row_to_reveal(&self->below.layout, top, top + gtk_adjustment_get_page_size(scroll));

  if (row >= 0)
    scroll_to_row(self, row);
}

static void
toggle_fold(FwLanesArea *self, guint lane)
{
  self->is_folded[lane] = !self->is_folded[lane];
  list_rows(self);
}

void
fw_lanes_area_grow(FwLanesArea *self, int pixels)
{
  int height = gtk_widget_get_height(GTK_WIDGET(self->scroller)) + pixels;

  gtk_scrolled_window_set_max_content_height(self->scroller, CLAMP(height, 0, MAX_HEIGHT));
}

/* Binning */

typedef struct {
  FwSelection *selection;
  FwViewport time;
} Request;

static void
free_request(gpointer input)
{
  Request *request = input;

  fw_selection_unref(request->selection);
  g_free(request);
}

static gpointer
make_activity(gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;

  return fw_activity_new_between(request->selection, request->time.start,
                                 fw_viewport_end(&request->time));
}

static void rebin(FwLanesArea *self);

static void
show_activity(gpointer owner, gpointer result, const GError *error)
{
  FwLanesArea *self = owner;
  g_autoptr(FwActivity) before = self->activity;

  self->activity = result;
  self->is_binning = FALSE;
  /* Each event has lanes of its own. */
  if (before && before->selection->event != self->activity->selection->event)
    memset(self->is_folded, 0, sizeof self->is_folded);
  list_rows(self);
  if (!before || before->selection != self->activity->selection)
    keep_chosen_in_sight(self);
  if (self->is_stale)
    rebin(self);
}

/* A binning that is running is left to finish. Until then, the old bars are stretched to fit. */
static void
rebin(FwLanesArea *self)
{
  static const FwWork work = {
      .run = make_activity,
      .ends_early = TRUE,
      .done = show_activity,
      .free_input = free_request,
      .free_result = (GDestroyNotify)fw_activity_free,
  };
  Request *request;

  self->is_stale = self->is_binning;
  if (self->is_binning)
    return;
  self->is_binning = TRUE;
  request = g_new(Request, 1);
  *request = (Request){
      .selection = fw_selection_ref(fw_document_get_selection(self->document)),
      .time = *fw_time_axis_get_viewport(self->axis),
  };
  fw_work_start(&self->binning, &work, self, request);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  rebin(view);
}

/* The pointer */

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  Part *part = owner;
  const FwViewport *time = fw_time_axis_get_viewport(part->area->axis);

  part->layout.from_ns = time->start;
  part->layout.to_ns = fw_viewport_end(time);
  if (part->layout.activity)
    fw_strip_paint(&part->layout, pen, width);
}

static char *
explain(gpointer owner, guint32 item)
{
  const Part *part = owner;
  const FwActivity *activity = part->area->activity;
  guint index = item & ~FW_STRIP_ARROW;
  const FwLane *lane = &activity->lanes[index];
  g_autofree char *clause = fw_lane_clause(lane);
  g_autofree char *title = fw_lane_title(lane);
  g_autofree char *name = fw_printable(title);
  g_autofree char *uses = activity->uses ? fw_lane_uses_describe(&activity->uses[index]) : NULL;
  g_autofree char *heading = g_strjoin("\n", name, uses, NULL);

  if (item & FW_STRIP_ARROW)
    return g_strdup(_("Show or hide the threads of this process"));
  if (lane->kind == FW_LANE_ALL)
    return g_strjoin("\n", _("Click to see all threads."), uses, NULL);
  if (!clause)
    return g_steal_pointer(&uses);
  return g_strdup_printf(_("%s\nClick to see only this lane. Hold Ctrl to add it."), heading);
}

static void
show_all_threads(FwLanesArea *self)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(fw_document_get_filter(self->document), NULL, NULL);
  g_autoptr(FwFilter) rest = fw_filter_without_choices(filter, FW_THREAD_FIELDS);
  g_autofree char *text = rest ? fw_filter_print(rest) : NULL;

  if (text)
    fw_go_to(self, &(FwPlace){.filter = text});
}

static void
pick_lane(const Part *part, guint index)
{
  const FwLane *lane = &part->area->activity->lanes[index];
  g_autofree char *clause = fw_lane_clause(lane);

  if (lane->kind == FW_LANE_ALL)
    show_all_threads(part->area);
  else if (clause)
    fw_canvas_narrow(part->canvas, clause);
}

static void
pick(gpointer owner, const cairo_rectangle_t *drag)
{
  const Part *part = owner;
  FwTimeAxis *axis = part->area->axis;
  const FwBox *box = fw_canvas_box_at(part->canvas, drag->x, drag->y);

  if (drag->width > 0)
    fw_time_axis_pick_drag(axis, part->canvas, drag);
  else if (box && (box->item & FW_STRIP_ARROW))
    toggle_fold(part->area, box->item & ~FW_STRIP_ARROW);
  else if (box)
    pick_lane(part, box->item);
}

/* The keyboard */

/* The two ends of the keyboard's mark, as parts of the viewport. */
static double
get_mark_start(FwLanesArea *self)
{
  return (double)MIN(self->anchor, self->cursor) / N_STEPS;
}

static double
get_mark_end(FwLanesArea *self)
{
  return (MAX(self->anchor, self->cursor) + 1.0) / N_STEPS;
}

static void
paint_overlay(gpointer owner, FwPen *pen, double width, double height)
{
  const Part *part = owner;
  FwLanesArea *self = part->area;
  FwTimeScale scale = fw_time_axis_get_scale(self->axis, part->canvas);
  FwBox mark = {
      .x = (float)(scale.left + scale.width * get_mark_start(self)),
      .width = (float)(scale.width * (get_mark_end(self) - get_mark_start(self))),
      .height = (float)height,
  };

  fw_time_axis_paint_pointer(self->axis, part->canvas, pen, 0, height);
  if (!gtk_widget_has_visible_focus(GTK_WIDGET(part->canvas)))
    return;
  fw_pen_outline(pen, pen->accent, fw_canvas_box_of(part->canvas, part->layout.lanes[part->row]));
  fw_pen_outline(pen, pen->ink, &mark);
}

/* With Shift, the mark grows or shrinks. Without it, the mark is one step, and pans at the edge. */
static void
move_cursor(FwLanesArea *self, int steps, GdkModifierType modifiers)
{
  int wanted = self->cursor + steps;

  self->cursor = CLAMP(wanted, 0, N_STEPS - 1);
  if (modifiers & GDK_SHIFT_MASK)
    return;
  self->anchor = self->cursor;
  if (wanted != self->cursor)
    fw_time_axis_pan(self->axis, steps * FW_KEY_PAN);
}

/* Row -1 is the lane of all threads. */
static void
move_to_row(FwLanesArea *self, int row)
{
  row = MIN(row, (int)self->below.layout.n_rows - 1);
  if (row < 0) {
    gtk_widget_grab_focus(GTK_WIDGET(self->total));
    return;
  }
  self->below.row = row;
  gtk_widget_grab_focus(GTK_WIDGET(self->threads));
  scroll_to_row(self, row);
}

static gboolean
answer_control_key(FwLanesArea *self, guint key, guint lane)
{
  g_autofree char *clause = fw_lane_clause(&self->activity->lanes[lane]);

  switch (key) {
  case GDK_KEY_Up:
    fw_lanes_area_grow(self, -KEY_GROWTH);
    return TRUE;
  case GDK_KEY_Down:
    fw_lanes_area_grow(self, KEY_GROWTH);
    return TRUE;
  case GDK_KEY_Left:
  case GDK_KEY_Right:
    if (self->activity->lanes[lane].kind == FW_LANE_PROCESS &&
        self->is_folded[lane] != (key == GDK_KEY_Left))
      toggle_fold(self, lane);
    return TRUE;
  case GDK_KEY_space:
    if (clause)
      gtk_widget_activate_action(GTK_WIDGET(self), "session.also", "s", clause);
    return TRUE;
  default:
    return FALSE;
  }
}

static gboolean
on_key(FwLanesArea *self, guint key, guint code, GdkModifierType modifiers)
{
  gboolean is_above = gtk_widget_is_focus(GTK_WIDGET(self->total));
  const Part *part = is_above ? &self->above : &self->below;
  int row = is_above ? -1 : (int)part->row;
  guint lane = part->layout.lanes[part->row];

  if (!self->activity || (modifiers & GDK_ALT_MASK))
    return FALSE;
  if (modifiers & GDK_CONTROL_MASK)
    return answer_control_key(self, key, lane);

  switch (key) {
  case GDK_KEY_Left:
    move_cursor(self, -1, modifiers);
    break;
  case GDK_KEY_Right:
    move_cursor(self, 1, modifiers);
    break;
  case GDK_KEY_Up:
    move_to_row(self, row - 1);
    break;
  case GDK_KEY_Down:
    move_to_row(self, row + 1);
    break;
  case GDK_KEY_Return:
  case GDK_KEY_KP_Enter:
    fw_time_axis_pick(self->axis, part->canvas, get_mark_start(self), get_mark_end(self));
    break;
  case GDK_KEY_space:
    pick_lane(part, lane);
    break;
  default:
    return fw_time_axis_answer_key(self->axis, key, (self->cursor + 0.5) / N_STEPS);
  }
  gtk_widget_queue_draw(GTK_WIDGET(self->total));
  gtk_widget_queue_draw(GTK_WIDGET(self->threads));
  return TRUE;
}

/* The widget */

static void
set_up_part(FwLanesArea *self, Part *part, FwCanvas *canvas)
{
  static const FwPainter painter = {
      .paint = paint,
      .explain = explain,
      .overlay = paint_overlay,
      .pick = pick,
      .drags_x = TRUE,
  };

  *part = (Part){.area = self, .canvas = canvas, .layout.is_folded = self->is_folded};
  fw_canvas_set_painter(canvas, &painter, part);
  fw_time_axis_attach(self->axis, canvas);
  fw_time_axis_follow_wheel(self->axis, canvas);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(canvas), "crosshair");
}

GtkWidget *
fw_lanes_area_new(FwDocument *document)
{
  FwLanesArea *self = g_object_new(FW_TYPE_LANES_AREA, NULL);
  g_autoptr(GSettings) settings = fw_settings_new("window");

  self->document = document;
  self->axis = fw_time_axis_of(document);
  set_up_part(self, &self->above, self->total);
  set_up_part(self, &self->below, self->threads);
  fw_thin_scrollbar_add(self->overlay, self->scroller, _("Threads in sight"));
  g_settings_bind(settings, "strip-height", self->scroller, "max-content-height", FW_BIND_OWN);
  fw_scroller_after_resize(self->scroller, keep_chosen_in_sight, self);
  g_signal_connect_object(self->axis, "changed", G_CALLBACK(rebin), self, G_CONNECT_SWAPPED);
  fw_document_watch(document, self, refresh);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  FwLanesArea *self = FW_LANES_AREA(object);

  fw_work_cancel(&self->binning);
  G_OBJECT_CLASS(fw_lanes_area_parent_class)->dispose(object);
}

static void
finalize(GObject *object)
{
  g_clear_pointer(&FW_LANES_AREA(object)->activity, fw_activity_free);
  G_OBJECT_CLASS(fw_lanes_area_parent_class)->finalize(object);
}

static void
fw_lanes_area_class_init(FwLanesAreaClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("strip/lanes-area.ui");
  FW_CHILD(FwLanesArea, total);
  FW_CHILD(FwLanesArea, threads);
  FW_CHILD(FwLanesArea, overlay);
  FW_CHILD(FwLanesArea, scroller);
  FW_CALLBACK(on_key);
}

static void
fw_lanes_area_init(FwLanesArea *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
