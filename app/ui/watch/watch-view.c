#include "ui/watch/watch-view.h"

#include "analysis/watch/hits.h"
#include "base/text.h"
#include "ui/common/table-view.h"
#include "ui/watch/timeline-area.h"

struct _FwWatchView {
  AdwBin parent;

  GtkStack *stack;
  FwTimelineArea *area;
  FwTableView *writers;
  GtkToggleButton *rarest, *every;
  GtkLabel *writers_title, *change, *details;

  FwDocument *document;

  GCancellable *making_timeline, *making_table;
};

G_DEFINE_FINAL_TYPE(FwWatchView, fw_watch_view, ADW_TYPE_BIN)

/* The first line of @text becomes the heading, and the others the details. */
static void
show_hit_text(FwWatchView *self, const char *text)
{
  g_auto(GStrv) parts = g_strsplit(text, "\n", 2);

  gtk_label_set_text(self->change, parts[0]);
  fw_label_show(self->details, parts[1]);
}

static void
on_hit_selected(FwWatchView *self, guint sample)
{
  const FwProfile *profile = fw_document_get_selection(self->document)->profile;
  g_autofree char *text = NULL;

  if (sample == FW_NO_SAMPLE) {
    show_hit_text(self,
                  _("No Hits\nThe watched bytes were not touched, or no hit matches the filter."));
    return;
  }
  text = fw_hit_explain(profile, sample, TRUE);
  show_hit_text(self, text);
}

typedef struct {
  FwSelection *selection;
  FwTable *(*make)(FwSelection *selection);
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

  return request->make(request->selection);
}

static void
show_table(gpointer owner, gpointer result, const GError *error)
{
  FwWatchView *self = owner;
  g_autoptr(FwTable) table = result;
  const FwEvent *event = table->selection->event;
  g_autofree char *name = fw_printable(event->name);
  g_autofree char *title = NULL;

  if (event->watch.access == FW_ACCESS_WRITE)
    title = g_strdup_printf(_("Writers of %s"), name);
  else
    title = g_strdup_printf(_("Hits of %s"), name);
  gtk_label_set_text(self->writers_title, title);
  fw_table_view_set_table(self->writers, table, 0);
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
  if (lists_every_hit)
    request->make = fw_hits_table;
  else if (gtk_toggle_button_get_active(self->rarest))
    request->make = fw_rare_writers_table;
  else
    request->make = fw_writers_table;
  gtk_widget_set_sensitive(GTK_WIDGET(self->rarest), !lists_every_hit);
  fw_work_start(&self->making_table, &work, self, request);
}

static gpointer
make_timeline(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_timeline_new(selection);
}

static void
show_timeline(gpointer owner, gpointer timeline, const GError *error)
{
  FwWatchView *self = owner;

  fw_timeline_area_take(self->area, timeline);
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

  fw_work_start(&self->making_timeline, &work, self, fw_selection_ref(selection));
  refresh_table(self);
}

GtkWidget *
fw_watch_view_new(FwDocument *document)
{
  FwWatchView *self = g_object_new(FW_TYPE_WATCH_VIEW, NULL);

  self->document = document;
  if (fw_profile_has_watchpoints(fw_document_get_selection(document)->profile))
    fw_document_watch(document, self, refresh);
  else
    gtk_stack_set_visible_child_name(self->stack, "empty");
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  FwWatchView *self = FW_WATCH_VIEW(object);

  fw_work_cancel(&self->making_timeline);
  fw_work_cancel(&self->making_table);
  G_OBJECT_CLASS(fw_watch_view_parent_class)->dispose(object);
}

static void
fw_watch_view_class_init(FwWatchViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_TIMELINE_AREA);
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("watch/watch-view.ui");
  FW_CHILD(FwWatchView, stack);
  FW_CHILD(FwWatchView, area);
  FW_CHILD(FwWatchView, writers);
  FW_CHILD(FwWatchView, rarest);
  FW_CHILD(FwWatchView, every);
  FW_CHILD(FwWatchView, writers_title);
  FW_CHILD(FwWatchView, change);
  FW_CHILD(FwWatchView, details);
  FW_CALLBACK(on_hit_selected);
  FW_CALLBACK(refresh_table);
}

static void
fw_watch_view_init(FwWatchView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
