/* The selected wait is a part of the user's place. Following its waker is a link to the same wait
 * "at its waker", so Back and Forward walk along the chain of wakers. */
#include "ui/chart/chart-view.h"

#include "analysis/waits/chart-text.h"
#include "render/chart.h"
#include "ui/chart/chart-area.h"
#include "ui/common/stack-pane.h"
#include "ui/time-axis/time-axis.h"

/* Parts of the time in sight: what a mark needs to be seen well, and what a zoom gives it. */
#define LEAST_VISIBLE_PART 0.05
#define ZOOMED_PART 0.6

/* The part of a place that is about this page. */
typedef struct {
  guint32 sample; /* as in FwPlace */
  gboolean at_waker;
} Spot;

typedef struct {
  Spot spot;
  FwViewport viewport;
} Departure;

struct _FwChartView {
  AdwBin parent;

  /* From the template. */
  GtkStack *stack;
  FwChartArea *area;
  FwCanvas *legend;
  GtkLabel *caveat;
  GtkWidget *panes, *follow;
  FwStackPane *first_pane, *second_pane;

  FwDocument *document;

  FwChart *chart; /* NULL until the first one is ready */
  GCancellable *making;
  gboolean is_making;

  Spot spot;
  gboolean must_reveal; /* the spot, once the chart is made */
  GArray *departures;   /* Departure, for each spot from which a waker was followed */
};

G_DEFINE_FINAL_TYPE(FwChartView, fw_chart_view, ADW_TYPE_BIN)

static gboolean
are_same(Spot a, Spot b)
{
  return a.sample == b.sample && a.at_waker == b.at_waker;
}

static FwChartMark
get_mark(FwChartView *self)
{
  return fw_chart_area_get_layout(self->area).mark;
}

/* The panes */

static void
show_stack_of(FwChartView *self, FwStackPane *pane, const FwSlice *slice)
{
  const FwProfile *profile = self->chart->selection->profile;
  guint32 stack;

  if (!slice) {
    fw_stack_pane_set_stack(pane, profile, NULL, 0);
    return;
  }
  stack = profile->stack[slice->sample];
  if (slice->is_wait)
    stack = fw_chart_own_stack(self->chart, stack);
  fw_stack_pane_set_stack(pane, profile, fw_chart_event_of(self->chart, slice), stack);
}

/* A waker was running, so its functions are looked for among the samples. */
static void
show_stack_of_waker(FwChartView *self, FwStackPane *pane, const FwWakeup *wakeup)
{
  fw_stack_pane_set_waker_stack(pane, self->chart->selection->profile, self->chart->sampled,
                                fw_chart_own_stack(self->chart, wakeup->stack));
}

static void
fill_panes(FwChartView *self, const FwChartMark *mark)
{
  const FwChart *chart = self->chart;

  if (mark->at_waker) {
    fw_stack_pane_take_text(self->first_pane, fw_chart_wakeup_title(chart, mark),
                            fw_chart_wakeup_details(chart, mark));
    show_stack_of_waker(self, self->first_pane, &mark->wakeup);
    fw_stack_pane_take_text(self->second_pane, fw_chart_earlier_title(chart, mark),
                            fw_chart_earlier_details(chart, mark));
    show_stack_of(self, self->second_pane, mark->earlier);
  } else {
    fw_stack_pane_take_text(self->first_pane, fw_chart_slice_title(chart, mark->slice),
                            fw_chart_slice_details(chart, mark->slice));
    show_stack_of(self, self->first_pane, mark->slice);
    fw_stack_pane_take_text(self->second_pane, fw_chart_waker_title(chart, mark->slice),
                            fw_chart_waker_details(chart, mark->slice));
    show_stack_of_waker(self, self->second_pane, &mark->wakeup);
  }
  gtk_widget_set_visible(GTK_WIDGET(self->second_pane), mark->slice->is_wait);
}

static void
show_spot(FwChartView *self)
{
  GtkWidget *widget = GTK_WIDGET(self);
  /* No sample has the number that a place without one gives here. */
  FwChartMark mark = fw_chart_mark(self->chart, self->spot.sample - 1, self->spot.at_waker);
  gboolean has_mark = mark.slice != NULL;

  fw_chart_area_set_mark(self->area, mark);
  if (has_mark)
    fill_panes(self, &mark);
  gtk_widget_set_visible(self->panes, has_mark);
  gtk_widget_set_visible(self->follow, self->chart->waits != NULL);
  gtk_widget_action_set_enabled(widget, "chart.follow", fw_chart_mark_next(&mark)->thread >= 0);
  gtk_widget_action_set_enabled(widget, "chart.zoom", has_mark);
  gtk_widget_action_set_enabled(widget, "chart.deselect", has_mark);
}

/* Moving about */

static void
choose_sample(FwChartView *self, guint sample)
{
  self->spot = (Spot){.sample = FW_PLACE_SAMPLE(sample)};
  show_spot(self);
  fw_document_note_place(self->document, &(FwPlace){.sample = self->spot.sample});
}

static void
focus_lanes(FwChartView *self)
{
  if (!gtk_widget_get_focus_child(GTK_WIDGET(self->area)))
    gtk_widget_child_focus(GTK_WIDGET(self->area), GTK_DIR_TAB_FORWARD);
}

static void
deselect(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwChartView *self = FW_CHART_VIEW(widget);

  focus_lanes(self);
  choose_sample(self, self->chart->selection->profile->n_samples);
}

static void
zoom_to_mark(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwChartView *self = FW_CHART_VIEW(widget);
  FwChartMark mark = get_mark(self);
  guint64 from_ns, to_ns;

  fw_chart_mark_time(&mark, &from_ns, &to_ns);
  fw_time_axis_show(fw_time_axis_of(self->document), (double)(from_ns + to_ns) / 2,
                    (double)(to_ns - from_ns) / ZOOMED_PART);
}

/* Back returns to the zoom that the user had there. */
static gboolean
return_to_departure(FwChartView *self)
{
  for (guint i = self->departures->len; i > 0; i--) {
    Departure departure = g_array_index(self->departures, Departure, i - 1);
    const FwViewport *time = &departure.viewport;

    if (are_same(departure.spot, self->spot)) {
      g_array_set_size(self->departures, i - 1);
      fw_time_axis_show(fw_time_axis_of(self->document), time->start + time->length / 2,
                        time->length);
      return TRUE;
    }
  }
  return FALSE;
}

static void
reveal_mark(FwChartView *self)
{
  const FwViewport *time = fw_time_axis_get_viewport(fw_time_axis_of(self->document));
  FwChartMark mark = get_mark(self);
  guint64 from_ns, to_ns;

  self->must_reveal = FALSE;
  if (!mark.slice)
    return;
  fw_chart_area_open_marked(self->area);
  if (return_to_departure(self))
    return;
  fw_chart_mark_time(&mark, &from_ns, &to_ns);
  if ((double)from_ns < time->start || (double)to_ns > fw_viewport_end(time) ||
      (double)(to_ns - from_ns) < time->length * LEAST_VISIBLE_PART)
    zoom_to_mark(GTK_WIDGET(self), NULL, NULL);
}

static void
follow_waker(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwChartView *self = FW_CHART_VIEW(widget);
  FwChartMark mark = get_mark(self);
  FwPlace place = {
      .sample = FW_PLACE_SAMPLE(fw_chart_mark_next(&mark)->wait->sample),
      .at_waker = TRUE,
  };
  Departure departure = {
      .spot = self->spot,
      .viewport = *fw_time_axis_get_viewport(fw_time_axis_of(self->document)),
  };

  g_array_append_val(self->departures, departure);
  /* The button is disabled at the end of the chain, and would lose the focus. */
  focus_lanes(self);
  fw_go_to(self, &place);
}

static void
arrive(gpointer view, const FwPlace *place)
{
  FwChartView *self = view;
  Spot spot = {.sample = place->sample, .at_waker = place->at_waker};

  if (are_same(spot, self->spot) && !place->is_link)
    return;
  self->spot = spot;
  self->must_reveal = TRUE;
  if (!self->is_making) {
    show_spot(self);
    reveal_mark(self);
  }
}

/* The chart */

static gpointer
make_chart(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_chart_new(selection);
}

static void
show_chart(gpointer owner, gpointer chart, const GError *error)
{
  FwChartView *self = owner;
  g_autofree char *caveat = fw_chart_caveat(chart);

  self->is_making = FALSE;
  fw_chart_area_set_chart(self->area, chart);
  g_clear_pointer(&self->chart, fw_chart_free);
  self->chart = chart;
  gtk_stack_set_visible_child_name(self->stack, self->chart->n_threads > 0 ? "lanes" : "empty");
  gtk_label_set_text(self->caveat, caveat);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->caveat), caveat);
  fw_canvas_repaint(self->legend);
  show_spot(self);
  if (self->must_reveal)
    reveal_mark(self);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {
      .run = make_chart,
      .done = show_chart,
      .free_input = (GDestroyNotify)fw_selection_unref,
      .free_result = (GDestroyNotify)fw_chart_free,
  };
  FwChartView *self = view;

  self->is_making = TRUE;
  fw_work_start(&self->making, &work, self, fw_selection_ref(selection));
}

static void
paint_legend(gpointer owner, FwPen *pen, double width, double height)
{
  FwChartView *self = owner;

  if (self->chart)
    fw_chart_paint_legend(self->chart, pen, 0, height / 2);
}

FwChartOptions
fw_chart_view_get_options(FwChartView *self)
{
  return fw_chart_area_get_options(self->area);
}

GtkWidget *
fw_chart_view_new(FwDocument *document)
{
  static const FwPainter legend = {.paint = paint_legend};
  FwChartView *self = g_object_new(FW_TYPE_CHART_VIEW, NULL);

  self->document = document;
  fw_chart_area_set_document(self->area, document);
  fw_canvas_set_painter(self->legend, &legend, self);
  fw_document_watch(document, self, refresh);
  fw_document_follow(document, self, arrive);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_CHART_VIEW(object)->making);
  G_OBJECT_CLASS(fw_chart_view_parent_class)->dispose(object);
}

static void
finalize(GObject *object)
{
  FwChartView *self = FW_CHART_VIEW(object);

  g_clear_pointer(&self->chart, fw_chart_free);
  g_array_unref(self->departures);
  G_OBJECT_CLASS(fw_chart_view_parent_class)->finalize(object);
}

static void
fw_chart_view_class_init(FwChartViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_type_ensure(FW_TYPE_CHART_AREA);
  g_type_ensure(FW_TYPE_STACK_PANE);
  FW_TEMPLATE("chart/chart-view.ui");
  FW_CHILD(FwChartView, stack);
  FW_CHILD(FwChartView, area);
  FW_CHILD(FwChartView, legend);
  FW_CHILD(FwChartView, caveat);
  FW_CHILD(FwChartView, panes);
  FW_CHILD(FwChartView, follow);
  FW_CHILD(FwChartView, first_pane);
  FW_CHILD(FwChartView, second_pane);
  FW_CALLBACK(choose_sample);
  FW_ACTION("chart.follow", NULL, follow_waker);
  FW_ACTION("chart.zoom", NULL, zoom_to_mark);
  FW_ACTION("chart.deselect", NULL, deselect);
  FW_KEY(GDK_KEY_w, 0, "chart.follow");
  FW_KEY(GDK_KEY_z, 0, "chart.zoom");
  FW_KEY(GDK_KEY_Escape, 0, "chart.deselect");
}

static void
fw_chart_view_init(FwChartView *self)
{
  GtkWidget *widget = GTK_WIDGET(self);

  self->departures = g_array_new(FALSE, FALSE, sizeof(Departure));
  gtk_widget_init_template(widget);
  gtk_widget_action_set_enabled(widget, "chart.follow", FALSE);
  gtk_widget_action_set_enabled(widget, "chart.zoom", FALSE);
  gtk_widget_action_set_enabled(widget, "chart.deselect", FALSE);
}
