/* The canvas is only as high as the window has room for, and scrolls by painting other lanes. So
 * thousands of threads cost no more than a few. */
#include "ui/chart/chart-area.h"

#include "analysis/waits/chart-text.h"
#include "render/chart.h"
#include "ui/common/stack-button.h"
#include "ui/time-axis/thin-scrollbar.h"
#include "ui/time-axis/time-axis.h"

/* Of more threads than this, only the busiest is open at first. */
#define FEW_THREADS 3

struct _FwChartArea {
  AdwBin parent;

  FwCanvas *canvas;
  GtkAdjustment *scroll;

  /* Borrowed */
  FwTimeAxis *axis;
  const FwChart *chart;

  guint8 *lanes; /* FwLaneState */
  GArray *items; /* FwChartItem, of the canvas's painting */
  FwChartMark mark;
  gboolean keeps_mark_in_sight; /* until the user scrolls */
};

G_DEFINE_FINAL_TYPE(FwChartArea, fw_chart_area, ADW_TYPE_BIN)

FwChartLayout
fw_chart_area_get_layout(FwChartArea *self)
{
  const FwViewport *time = fw_time_axis_get_viewport(self->axis);

  return (FwChartLayout){
      .chart = self->chart,
      .from_ns = time->start,
      .to_ns = fw_viewport_end(time),
      .lanes = self->lanes,
      .mark = self->mark,
      .scroll = gtk_adjustment_get_value(self->scroll),
  };
}

FwChartOptions
fw_chart_area_get_options(FwChartArea *self)
{
  FwChartLayout layout = fw_chart_area_get_layout(self);

  return self->chart ? fw_chart_layout_options(&layout) : (FwChartOptions){0};
}

/* Scrolling */

static void
scroll_to_lane(FwChartArea *self, guint thread)
{
  FwChartLayout layout = fw_chart_area_get_layout(self);
  double top = fw_chart_lane_top(&layout, thread);

  gtk_adjustment_clamp_page(self->scroll, top, top + fw_chart_lane_height(&layout, thread));
}

/* The lane that the mark is about comes last, and so wins if there is no room for both. */
static void
scroll_to_mark(FwChartArea *self)
{
  if (!self->mark.slice)
    return;
  scroll_to_lane(self, fw_chart_thread_of(self->chart, self->mark.slice));
  scroll_to_lane(self, fw_chart_mark_thread(self->chart, &self->mark));
  self->keeps_mark_in_sight = TRUE;
}

static void
on_scrolled(FwChartArea *self)
{
  self->keeps_mark_in_sight = FALSE;
  fw_canvas_repaint(self->canvas);
}

static void
lay_out_again(FwChartArea *self)
{
  FwChartLayout layout = fw_chart_area_get_layout(self);
  gboolean keeps_mark_in_sight = self->keeps_mark_in_sight;
  double page = gtk_widget_get_height(GTK_WIDGET(self->canvas));
  double height = self->chart ? fw_chart_lane_top(&layout, self->chart->n_threads) : 0;

  gtk_adjustment_configure(self->scroll, layout.scroll, 0, MAX(height, page), FW_CHART_BAND_ROW,
                           page, page);
  if (keeps_mark_in_sight)
    scroll_to_mark(self);
  fw_canvas_repaint(self->canvas);
}

static void
scroll_by(FwChartArea *self, double pages)
{
  gtk_adjustment_set_value(self->scroll, gtk_adjustment_get_value(self->scroll) +
                                             pages * gtk_adjustment_get_page_size(self->scroll));
}

static gboolean
on_wheel(gpointer area, const FwWheelStep *step)
{
  scroll_by(area, step->down);
  return TRUE;
}

/* What it shows */

static void
scroll_to_open_lane(FwChartArea *self)
{
  for (guint thread = 0; thread < self->chart->n_threads; thread++) {
    if (self->lanes[thread] == FW_LANE_OPEN) {
      scroll_to_lane(self, thread);
      return;
    }
  }
}

void
fw_chart_area_set_chart(FwChartArea *self, const FwChart *chart)
{
  FwChartOptions before = fw_chart_area_get_options(self);
  gboolean is_first = !self->chart || self->chart->n_threads == 0;

  g_free(self->lanes);
  self->lanes = g_new0(guint8, chart->n_threads);
  if (is_first)
    fw_chart_open_busiest(chart, self->lanes, chart->n_threads <= FEW_THREADS ? FEW_THREADS : 1);
  else
    fw_chart_open_as_in(chart, self->lanes, &before);
  self->chart = chart;
  self->mark = (FwChartMark){0};
  lay_out_again(self);
  /* Without waits, closed lanes say no more than the time strip. */
  if (is_first && !chart->waits)
    scroll_to_open_lane(self);
}

void
fw_chart_area_set_mark(FwChartArea *self, FwChartMark mark)
{
  self->mark = mark;
  self->keeps_mark_in_sight = FALSE;
  /* A waker that the filter hides now has a lane. */
  lay_out_again(self);
}

void
fw_chart_area_open_marked(FwChartArea *self)
{
  self->lanes[fw_chart_mark_thread(self->chart, &self->mark)] = FW_LANE_OPEN;
  self->keeps_mark_in_sight = TRUE;
  lay_out_again(self);
}

static void
toggle_lane(FwChartArea *self, guint thread)
{
  self->lanes[thread] = self->lanes[thread] == FW_LANE_OPEN ? FW_LANE_CLOSED : FW_LANE_OPEN;
  self->keeps_mark_in_sight = FALSE;
  lay_out_again(self);
  scroll_to_lane(self, thread);
}

/* The canvas */

static void
paint(gpointer owner, FwPen *pen, double width, double height)
{
  FwChartArea *self = owner;
  FwChartLayout layout = fw_chart_area_get_layout(self);

  g_clear_pointer(&self->items, g_array_unref);
  if (self->chart)
    self->items = fw_chart_paint(&layout, pen, width, height, 1);
}

static void
paint_overlay(gpointer owner, FwPen *pen, double width, double height)
{
  FwChartArea *self = owner;
  FwChartLayout layout = fw_chart_area_get_layout(self);

  fw_time_axis_paint_pointer(self->axis, self->canvas, pen, 0, height);
  fw_chart_paint_mark(&layout, pen, width);
}

static char *
explain(gpointer owner, guint32 item)
{
  FwChartArea *self = owner;
  FwChartLayout layout = fw_chart_area_get_layout(self);

  return fw_chart_explain(&layout, &g_array_index(self->items, FwChartItem, item));
}

static const FwChartItem *
item_at(FwChartArea *self, double x, double y)
{
  const FwBox *box = fw_canvas_box_at(self->canvas, x, y);

  return box ? &g_array_index(self->items, FwChartItem, box->item) : NULL;
}

static const FwSlice *
slice_at(FwChartArea *self, const FwChartItem *item, double x)
{
  FwTimeScale scale = fw_time_axis_get_scale(self->axis, self->canvas);

  return fw_chart_item_slice(item, fw_time_scale_ns(&scale, x));
}

static void
pick(gpointer owner, const cairo_rectangle_t *drag)
{
  FwChartArea *self = owner;
  const FwChartItem *item = item_at(self, drag->x, drag->y);

  if (drag->width > 0)
    fw_time_axis_pick_drag(self->axis, self->canvas, drag);
  else if (item && item->kind == FW_CHART_NAME)
    toggle_lane(self, item->thread);
  else if (item && item->first)
    g_signal_emit_by_name(self, "sample-chosen", slice_at(self, item, drag->x)->sample);
}

static GMenu *
new_thread_menu(const FwChartThread *thread)
{
  g_autofree char *clause = fw_chart_thread_clause(thread);
  GMenu *menu = clause ? g_menu_new() : NULL;

  if (menu)
    fw_menu_add(menu, _("_Only This Thread"), "session.narrow", clause);
  return menu;
}

static void
on_right_click(FwChartArea *self, int n_presses, double x, double y)
{
  const FwChartItem *item = item_at(self, x, y);
  g_autoptr(GMenu) menu = NULL;

  if (!item)
    return;
  if (item->kind == FW_CHART_CALL)
    menu = fw_stack_menu_new(self->chart->selection->profile,
                             fw_chart_event_of(self->chart, slice_at(self, item, x)), NULL,
                             item->stack);
  else
    menu = new_thread_menu(&self->chart->threads[item->thread]);
  if (menu)
    fw_popup_menu(GTK_WIDGET(self), G_MENU_MODEL(menu), x + FW_TIME_MARGIN, y);
}

/* The keys */

static void
step(FwChartArea *self, int across, int down)
{
  FwChartLayout layout = fw_chart_area_get_layout(self);
  const FwSlice *slice = fw_chart_layout_step(&layout, across, down);

  if (!slice)
    return;
  if ((double)slice->end_ns <= layout.from_ns || (double)slice->start_ns >= layout.to_ns)
    fw_time_axis_reveal(self->axis, (double)slice->start_ns);
  g_signal_emit_by_name(self, "sample-chosen", slice->sample);
  scroll_to_mark(self);
}

/* Zooming leaves the end of the marked slice where it is, or else the middle. */
static double
find_anchor(FwChartArea *self)
{
  const FwViewport *time = fw_time_axis_get_viewport(self->axis);

  if (self->mark.slice && fw_viewport_contains(time, (double)self->mark.slice->end_ns))
    return fw_viewport_part_at(time, (double)self->mark.slice->end_ns);
  return 0.5;
}

static gboolean
on_key(FwChartArea *self, guint key, guint code, GdkModifierType modifiers)
{
  if (!self->chart || modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;
  switch (key) {
  case GDK_KEY_Left:
  case GDK_KEY_Right:
    if (modifiers & GDK_SHIFT_MASK)
      fw_time_axis_pan(self->axis, key == GDK_KEY_Left ? -FW_KEY_PAN : FW_KEY_PAN);
    else
      step(self, key == GDK_KEY_Left ? -1 : 1, 0);
    return TRUE;
  case GDK_KEY_Up:
  case GDK_KEY_Down:
    step(self, 0, key == GDK_KEY_Up ? -1 : 1);
    return TRUE;
  case GDK_KEY_Page_Up:
  case GDK_KEY_Page_Down:
    scroll_by(self, key == GDK_KEY_Page_Up ? -1 : 1);
    return TRUE;
  case GDK_KEY_space:
    if (self->mark.slice)
      toggle_lane(self, fw_chart_mark_thread(self->chart, &self->mark));
    return TRUE;
  default:
    return fw_time_axis_answer_key(self->axis, key, find_anchor(self));
  }
}

void
fw_chart_area_set_document(FwChartArea *self, FwDocument *document)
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
  FwChartArea *self = FW_CHART_AREA(object);

  g_free(self->lanes);
  g_clear_pointer(&self->items, g_array_unref);
  g_object_unref(self->scroll);
  G_OBJECT_CLASS(fw_chart_area_parent_class)->finalize(object);
}

static void
fw_chart_area_class_init(FwChartAreaClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("sample-chosen", FW_TYPE_CHART_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_UINT);
  g_type_ensure(FW_TYPE_CANVAS);
  FW_TEMPLATE("chart/chart-area.ui");
  FW_CHILD(FwChartArea, canvas);
  FW_CALLBACK(lay_out_again);
  FW_CALLBACK(on_key);
  FW_CALLBACK(on_right_click);
}

static void
fw_chart_area_init(FwChartArea *self)
{
  GtkWidget *scrollbar;

  self->scroll = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
  gtk_widget_init_template(GTK_WIDGET(self));
  scrollbar = fw_thin_scrollbar_new(GTK_ORIENTATION_VERTICAL, self->scroll, _("Threads in sight"));
  gtk_widget_set_halign(scrollbar, GTK_ALIGN_END);
  gtk_overlay_add_overlay(GTK_OVERLAY(adw_bin_get_child(ADW_BIN(self))), scrollbar);
  g_signal_connect_object(self->scroll, "value-changed", G_CALLBACK(on_scrolled), self,
                          G_CONNECT_SWAPPED);
  fw_wheel_follow(GTK_WIDGET(self), on_wheel, self);
}
