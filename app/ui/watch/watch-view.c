/* The page is about one watchpoint at a time, which is the document's event. The selected hit is
 * one of its hits, and the table lists its writers, with the hit's row selected. Choosing a hit on
 * another track makes that watchpoint the event, so the filter bar and the exports agree too. */
#include "ui/watch/watch-view.h"

#include "analysis/tables/captions.h"
#include "analysis/watch/hit-text.h"
#include "analysis/watch/hits.h"
#include "analysis/watch/watchpoints.h"
#include "base/text.h"
#include "ui/common/stack-pane.h"
#include "ui/common/table-view.h"
#include "ui/time-axis/time-axis.h"
#include "ui/watch/timeline-area.h"

struct _FwWatchView {
  AdwBin parent;

  GtkStack *stack;
  FwTimelineArea *area;
  FwTableView *writers;
  GtkToggleButton *rarest, *every;
  GtkLabel *writers_title, *caveat;
  FwStackPane *pane;

  FwDocument *document;

  guint32 hit;         /* the selected sample, or FW_NO_SAMPLE */
  FwPlace *link;       /* to a writer, while its samples are still being listed; or NULL */
  gboolean is_listing; /* the timeline is of an earlier selection */
  GCancellable *making_timeline, *making_table;
};

G_DEFINE_FINAL_TYPE(FwWatchView, fw_watch_view, ADW_TYPE_BIN)

static const FwProfile *
get_profile(FwWatchView *self)
{
  return fw_document_get_selection(self->document)->profile;
}

/* The selected hit */

static const FwEvent *
event_of_hit(FwWatchView *self, guint32 sample)
{
  const FwProfile *profile = get_profile(self);

  return fw_profile_event(profile, sample);
}

static void
select_row_of_hit(FwWatchView *self)
{
  const FwTable *table = fw_table_view_get_table(self->writers);
  int row = table && self->hit != FW_NO_SAMPLE ? fw_hits_find_row(table, self->hit) : -1;

  if (row < 0)
    return;
  fw_table_view_select(self->writers, row);
  fw_table_view_reveal(self->writers, FALSE);
}

static void
fill_pane(FwWatchView *self)
{
  const FwProfile *profile = get_profile(self);
  g_autofree char *text = NULL;
  g_auto(GStrv) lines = NULL;

  if (self->hit == FW_NO_SAMPLE) {
    const FwTimeline *timeline = fw_timeline_area_get_timeline(self->area);

    fw_stack_pane_take_text(self->pane, g_strdup(_("No Hits")),
                            fw_selection_why_empty(timeline->selection));
    fw_stack_pane_set_stack(self->pane, profile, NULL, 0);
    return;
  }
  text = fw_hit_explain(profile, self->hit, FALSE);
  lines = g_strsplit(text, "\n", 2);
  fw_stack_pane_take_text(self->pane, g_strdup(lines[0]), g_strdup(lines[1]));
  fw_stack_pane_set_stack(self->pane, profile, event_of_hit(self, self->hit),
                          profile->stack[self->hit]);
  if (fw_profile_free_stack(profile, self->hit) != 0)
    fw_stack_pane_add_stack(self->pane, _("Freed By"), profile,
                            fw_profile_free_stack(profile, self->hit));
}

static void
show_hit(FwWatchView *self, guint32 sample)
{
  self->hit = sample;
  fw_timeline_area_mark(self->area, sample);
  fill_pane(self);
  select_row_of_hit(self);
}

/* Only a hit that the user has asked for may pan the time that all views share. */
static void
choose_hit(FwWatchView *self, guint sample)
{
  gboolean is_on_same_track =
      self->hit != FW_NO_SAMPLE && event_of_hit(self, self->hit) == event_of_hit(self, sample);

  show_hit(self, sample);
  fw_time_axis_reveal(fw_time_axis_of(self->document),
                      (double)fw_hit_time(get_profile(self), sample));
  if (!is_on_same_track)
    fw_document_note_event(self->document, event_of_hit(self, sample));
}

static void
on_row_chosen(FwWatchView *self, guint row)
{
  if (fw_timeline_area_get_timeline(self->area))
    choose_hit(self, fw_hits_sample_of_row(fw_table_view_get_table(self->writers), row));
}

static void
step(GtkWidget *widget, const char *action, GVariant *direction)
{
  fw_timeline_area_step(FW_WATCH_VIEW(widget)->area, g_variant_get_int32(direction));
}

/* The table */

typedef struct {
  FwSelection *selection;
  FwTable *(*make)(FwSelection *selection, FwHitOptions options);
  FwHitOptions options;
} TableRequest;

static void
free_table_request(gpointer input)
{
  TableRequest *request = input;

  fw_selection_unref(request->selection);
  g_free(request);
}

static gpointer
make_table(gpointer input, GCancellable *cancellable, GError **error)
{
  const TableRequest *request = input;

  return request->make(request->selection, request->options);
}

static void
show_table(gpointer owner, gpointer result, const GError *error)
{
  FwWatchView *self = owner;
  g_autoptr(FwTable) table = result;
  const FwEvent *event = table->selection->event;
  g_autofree char *name = fw_printable(event->name);
  g_autofree char *caveat = fw_watchpoint_caveat(event);
  g_autofree char *title = NULL;

  if (event->watch.access == FW_ACCESS_WRITE)
    title = g_strdup_printf(_("Writers of %s"), name);
  else
    title = g_strdup_printf(_("Hits of %s"), name);
  gtk_label_set_text(self->writers_title, title);
  fw_label_show(self->caveat, caveat);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->caveat), caveat);
  fw_table_view_set_table(self->writers, table, 0);
  select_row_of_hit(self);
}

static void
refresh_table(FwWatchView *self)
{
  static const FwWork work = {
      .run = make_table,
      .done = show_table,
      .free_input = free_table_request,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  gboolean lists_every_hit = gtk_toggle_button_get_active(self->every);
  TableRequest *request = g_new(TableRequest, 1);

  request->selection = fw_selection_ref(fw_document_get_selection(self->document));
  request->make = lists_every_hit ? fw_hits_table : fw_writers_table;
  request->options = (FwHitOptions){.rarest_first = gtk_toggle_button_get_active(self->rarest)};
  gtk_widget_set_sensitive(GTK_WIDGET(self->rarest), !lists_every_hit);
  fw_work_start(&self->making_table, &work, self, request);
}

/* The timeline */

static gpointer
make_timeline(gpointer selection, GCancellable *cancellable, GError **error)
{
  g_autoptr(FwSelection) hits = fw_selection_for_watchpoint(selection);

  return fw_timeline_new(hits);
}

static void
follow_link(FwWatchView *self)
{
  const FwTimeline *timeline = fw_timeline_area_get_timeline(self->area);
  g_autoptr(FwPlace) link = g_steal_pointer(&self->link);
  guint32 sample;

  if (link && fw_hits_find_writer(timeline->selection, link->function, link->line, &sample))
    choose_hit(self, sample);
}

/* The selected hit stays if it still passes the filter. */
static void
show_timeline(gpointer owner, gpointer result, const GError *error)
{
  FwWatchView *self = owner;
  FwTimeline *timeline = result;
  const FwEvent *event = fw_document_get_place(self->document)->event;

  self->is_listing = FALSE;
  /* The user may have stepped to another watchpoint since this timeline was begun. */
  if (!event || !event->watch.access)
    event = timeline->selection->event;
  fw_timeline_area_take(self->area, timeline);
  if (fw_timeline_find_track(timeline, self->hit) < 0 || event_of_hit(self, self->hit) != event)
    show_hit(self, fw_timeline_first_hit(timeline, event));
  follow_link(self);
}

static void
on_by_thread_toggled(FwWatchView *self, GtkToggleButton *button)
{
  fw_timeline_area_set_by_thread(self->area, gtk_toggle_button_get_active(button));
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {
      .run = make_timeline,
      .done = show_timeline,
      .free_input = (GDestroyNotify)fw_selection_unref,
      .free_result = (GDestroyNotify)fw_timeline_free,
  };
  FwWatchView *self = view;

  self->is_listing = TRUE;
  fw_work_start(&self->making_timeline, &work, self, fw_selection_ref(selection));
  refresh_table(self);
}

static void
arrive(gpointer view, const FwPlace *place)
{
  FwWatchView *self = view;

  g_clear_pointer(&self->link, fw_place_free);
  if (!place->is_link || !place->function)
    return;
  self->link = fw_place_copy(place);
  if (!self->is_listing)
    follow_link(self);
}

GtkWidget *
fw_watch_view_new(FwDocument *document)
{
  FwWatchView *self = g_object_new(FW_TYPE_WATCH_VIEW, NULL);

  self->document = document;
  fw_timeline_area_set_document(self->area, document);
  if (fw_profile_has_watchpoints(get_profile(self))) {
    fw_document_watch(document, self, refresh);
    fw_document_follow(document, self, arrive);
  } else {
    gtk_stack_set_visible_child_name(self->stack, "empty");
  }
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  FwWatchView *self = FW_WATCH_VIEW(object);

  fw_work_cancel(&self->making_timeline);
  fw_work_cancel(&self->making_table);
  g_clear_pointer(&self->link, fw_place_free);
  G_OBJECT_CLASS(fw_watch_view_parent_class)->dispose(object);
}

static void
fw_watch_view_class_init(FwWatchViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_STACK_PANE);
  g_type_ensure(FW_TYPE_TIMELINE_AREA);
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("watch/watch-view.ui");
  FW_CHILD(FwWatchView, stack);
  FW_CHILD(FwWatchView, area);
  FW_CHILD(FwWatchView, writers);
  FW_CHILD(FwWatchView, rarest);
  FW_CHILD(FwWatchView, every);
  FW_CHILD(FwWatchView, writers_title);
  FW_CHILD(FwWatchView, caveat);
  FW_CHILD(FwWatchView, pane);
  FW_ACTION("watch.step", "i", step);
  FW_CALLBACK(choose_hit);
  FW_CALLBACK(on_row_chosen);
  FW_CALLBACK(on_by_thread_toggled);
  FW_CALLBACK(refresh_table);
}

static void
fw_watch_view_init(FwWatchView *self)
{
  self->hit = FW_NO_SAMPLE;
  gtk_widget_init_template(GTK_WIDGET(self));
}
