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
  GCancellable *laying_out, *counting;
};

G_DEFINE_FINAL_TYPE(FwWatchView, fw_watch_view, ADW_TYPE_BIN)

static void
on_hit_selected(FwWatchView *self, guint sample)
{
  g_autofree char *text =
      sample == FW_NO_SAMPLE
          ? g_strdup(
                _("No Hits\nThe watched bytes were not touched, or no hit matches the filter."))
          : fw_hit_explain(fw_document_get_selection(self->document)->profile, sample, TRUE);
  g_auto(GStrv) parts = g_strsplit(text, "\n", 2);

  gtk_label_set_text(self->change, parts[0]);
  fw_label_show(self->details, parts[1]);
}

static gpointer
count_writers(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_writers_table(selection);
}

static gpointer
count_rare_writers(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_rare_writers_table(selection);
}

static gpointer
list_hits(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_hits_table(selection);
}

static void
show_writers(gpointer owner, gpointer result, const GError *error)
{
  g_autoptr(FwTable) table = result;
  const FwEvent *event = table->selection->event;
  g_autofree char *name = fw_printable(event->name);
  g_autofree char *title = g_strdup_printf(
      event->watch.access == FW_ACCESS_WRITE ? _("Writers of %s") : _("Hits of %s"), name);

  gtk_label_set_text(FW_WATCH_VIEW(owner)->writers_title, title);
  fw_table_view_set_table(FW_WATCH_VIEW(owner)->writers, table, 0);
}

static void
list_writers(FwWatchView *self)
{
  static const FwWork works[] = {
      {count_writers, show_writers, (GDestroyNotify)fw_selection_unref,
       (GDestroyNotify)fw_table_unref},
      {count_rare_writers, show_writers, (GDestroyNotify)fw_selection_unref,
       (GDestroyNotify)fw_table_unref},
      {list_hits, show_writers, (GDestroyNotify)fw_selection_unref, (GDestroyNotify)fw_table_unref},
  };
  gboolean every = gtk_toggle_button_get_active(self->every);

  gtk_widget_set_sensitive(GTK_WIDGET(self->rarest), !every);

  fw_work_start(&self->counting, &works[every ? 2 : gtk_toggle_button_get_active(self->rarest)],
                self, fw_selection_ref(fw_document_get_selection(self->document)));
}

static gpointer
lay_out(gpointer selection, GCancellable *cancellable, GError **error)
{
  return fw_timeline_new(selection);
}

static void
show_timeline(gpointer owner, gpointer timeline, const GError *error)
{
  fw_timeline_area_take(FW_WATCH_VIEW(owner)->area, timeline);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {lay_out, show_timeline, (GDestroyNotify)fw_selection_unref,
                              (GDestroyNotify)fw_timeline_free};

  fw_work_start(&FW_WATCH_VIEW(view)->laying_out, &work, view, fw_selection_ref(selection));
  list_writers(view);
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
  fw_work_cancel(&FW_WATCH_VIEW(object)->laying_out);
  fw_work_cancel(&FW_WATCH_VIEW(object)->counting);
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
  FW_CALLBACK(list_writers);
}

static void
fw_watch_view_init(FwWatchView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
