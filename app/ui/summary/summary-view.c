#include "ui/summary/summary-view.h"

#include "analysis/calls/functions.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "analysis/summary/summary.h"
#include "ui/common/table-view.h"

#define HOTTEST 8

struct _FwSummaryView {
  AdwBin parent;

  GtkGrid *facts;
  GtkBox *remarks;
  FwTableView *events, *functions, *objects;
  GtkLabel *empty, *output;
  GtkWidget *output_group, *objects_group;

  GCancellable *working;
};

G_DEFINE_FINAL_TYPE(FwSummaryView, fw_summary_view, ADW_TYPE_BIN)

typedef struct {
  FwSummary *summary;
  FwTable *functions;
  FwTable *objects; /* or NULL */
} Result;

static gpointer
analyse(gpointer selection, GCancellable *cancellable, GError **error)
{
  return g_memdup2(&(Result){fw_summary_new(selection), fw_functions_table(selection),
                             fw_profile_has_addresses(((FwSelection *)selection)->profile)
                                 ? fw_objects_table(selection)
                                 : NULL},
                   sizeof(Result));
}

static void
free_result(gpointer data)
{
  Result *result = data;

  fw_summary_free(result->summary);
  fw_table_unref(result->functions);
  g_clear_pointer(&result->objects, fw_table_unref);
  g_free(result);
}

static GtkWidget *
text_label(const char *text)
{
  return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                      PANGO_WRAP_WORD_CHAR, "selectable", TRUE, "focusable", FALSE, "hexpand", TRUE,
                      NULL);
}

static void
add_remarks(FwSummaryView *self, const GPtrArray *lines, gboolean are_warnings)
{
  for (guint i = 0; i < lines->len; i++) {
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10);
    GtkWidget *icon =
        g_object_new(GTK_TYPE_IMAGE, "icon-name",
                     are_warnings ? "dialog-warning-symbolic" : "dialog-information-symbolic",
                     "valign", GTK_ALIGN_START, NULL);

    gtk_widget_add_css_class(icon, are_warnings ? "warning" : "dim-label");
    gtk_box_append(GTK_BOX(row), icon);
    gtk_box_append(GTK_BOX(row), text_label(lines->pdata[i]));
    gtk_box_append(self->remarks, row);
  }
}

static void
show(gpointer owner, gpointer data, const GError *error)
{
  FwSummaryView *self = owner;
  Result *result = data;
  const FwSummary *summary = result->summary;
  g_autofree char *why_empty =
      result->functions->n_rows ? NULL : fw_selection_why_empty(result->functions->selection);

  while (gtk_grid_get_child_at(self->facts, 0, 0))
    gtk_grid_remove_row(self->facts, 0);
  for (guint i = 0; i < summary->facts->len; i++) {
    const FwFact *fact = &g_array_index(summary->facts, FwFact, i);
    GtkWidget *title =
        g_object_new(GTK_TYPE_LABEL, "label", fact->title, "xalign", 0.0, "yalign", 0.0, NULL);

    gtk_widget_add_css_class(title, "dim-label");
    gtk_grid_attach(self->facts, title, 0, (int)i, 1, 1);
    gtk_grid_attach(self->facts, text_label(fact->text), 1, (int)i, 1, 1);
  }
  fw_box_clear(self->remarks);
  add_remarks(self, summary->warnings, TRUE);
  add_remarks(self, summary->notes, FALSE);
  gtk_widget_set_visible(GTK_WIDGET(self->remarks),
                         summary->warnings->len + summary->notes->len > 0);
  fw_table_view_set_table(self->events, summary->events, 64);
  fw_table_view_set_table(self->functions, result->functions, HOTTEST);
  gtk_widget_set_visible(GTK_WIDGET(self->functions), !why_empty);
  fw_table_view_set_table(self->objects, result->objects, HOTTEST);
  gtk_widget_set_visible(self->objects_group, result->objects && result->objects->n_rows);
  fw_label_show(self->empty, why_empty);
  free_result(result);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {analyse, show, (GDestroyNotify)fw_selection_unref, free_result};

  fw_work_start(&FW_SUMMARY_VIEW(view)->working, &work, view, fw_selection_ref(selection));
}

GtkWidget *
fw_summary_view_new(FwDocument *document, const char *output)
{
  FwSummaryView *self = g_object_new(FW_TYPE_SUMMARY_VIEW, NULL);

  fw_label_show(self->output, output);
  gtk_widget_set_visible(self->output_group, output && *output);
  fw_document_watch(document, self, refresh);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_SUMMARY_VIEW(object)->working);
  G_OBJECT_CLASS(fw_summary_view_parent_class)->dispose(object);
}

static void
fw_summary_view_class_init(FwSummaryViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("summary/summary-view.ui");
  FW_CHILD(FwSummaryView, facts);
  FW_CHILD(FwSummaryView, remarks);
  FW_CHILD(FwSummaryView, events);
  FW_CHILD(FwSummaryView, functions);
  FW_CHILD(FwSummaryView, objects);
  FW_CHILD(FwSummaryView, objects_group);
  FW_CHILD(FwSummaryView, empty);
  FW_CHILD(FwSummaryView, output);
  FW_CHILD(FwSummaryView, output_group);
}

static void
fw_summary_view_init(FwSummaryView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
