#include "ui/summary/summary-view.h"

#include "analysis/calls/functions.h"
#include "analysis/memory/memory.h"
#include "analysis/memory/objects.h"
#include "analysis/summary/summary.h"
#include "ui/common/dialog-words.h"
#include "ui/common/table-view.h"
#include "ui/summary/findings-group.h"

#define MAX_EVENT_ROWS 64
#define MAX_HOTTEST_ROWS 8
#define REMARK_SPACING 10

enum { TITLE_COLUMN, TEXT_COLUMN };

struct _FwSummaryView {
  AdwBin parent;

  /* Template */
  FwFindingsGroup *findings;
  GtkWidget *wall_time_group;
  FwTableView *wall_time;
  GtkGrid *facts;
  GtkBox *remarks; /* warnings and notes */
  FwTableView *events;
  FwTableView *functions;
  GtkLabel *empty; /* takes the place of @functions if no sample is selected */
  GtkWidget *objects_group;
  FwTableView *objects;
  GtkWidget *output_group;
  GtkLabel *output;

  /* Owned */
  GCancellable *working;
};

G_DEFINE_FINAL_TYPE(FwSummaryView, fw_summary_view, ADW_TYPE_BIN)

typedef struct {
  FwSummary *summary;
  FwTable *functions;
  FwTable *objects; /* NULL if the session has no data addresses */
} Result;

static gpointer
analyse(gpointer input, GCancellable *cancellable, GError **error)
{
  FwSelection *selection = input;
  Result *result = g_new0(Result, 1);

  result->summary = fw_summary_new(selection);
  result->functions = fw_functions_table(selection);
  if (fw_profile_has_addresses(selection->profile))
    result->objects = fw_objects_table(selection);
  return result;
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

/* Its text can be copied with the mouse, but the Tab key passes it by. */
static GtkWidget *
new_text_label(const char *text)
{
  GtkWidget *widget = gtk_label_new(text);
  GtkLabel *label = GTK_LABEL(widget);

  gtk_label_set_xalign(label, 0);
  gtk_label_set_wrap(label, TRUE);
  gtk_label_set_wrap_mode(label, PANGO_WRAP_WORD_CHAR);
  gtk_label_set_selectable(label, TRUE);
  gtk_widget_set_focusable(widget, FALSE);
  gtk_widget_set_hexpand(widget, TRUE);
  return widget;
}

static void
show_facts(FwSummaryView *self, const GArray *facts)
{
  while (gtk_grid_get_child_at(self->facts, TITLE_COLUMN, 0))
    gtk_grid_remove_row(self->facts, 0);

  for (guint i = 0; i < facts->len; i++) {
    const FwFact *fact = &g_array_index(facts, FwFact, i);
    GtkWidget *title =
        g_object_new(GTK_TYPE_LABEL, "label", fact->title, "xalign", 0.0, "yalign", 0.0, NULL);

    gtk_widget_add_css_class(title, "dim-label");
    gtk_grid_attach(self->facts, title, TITLE_COLUMN, (int)i, 1, 1);
    gtk_grid_attach(self->facts, new_text_label(fact->text), TEXT_COLUMN, (int)i, 1, 1);
  }
}

static void
add_remarks(FwSummaryView *self, const GPtrArray *lines, const char *icon_name,
            const char *icon_class)
{
  for (guint i = 0; i < lines->len; i++) {
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, REMARK_SPACING);
    GtkWidget *icon = gtk_image_new_from_icon_name(icon_name);
    g_autofree char *text = fw_in_dialog_words(lines->pdata[i]);

    gtk_widget_set_valign(icon, GTK_ALIGN_START);
    gtk_widget_add_css_class(icon, icon_class);
    gtk_box_append(GTK_BOX(row), icon);
    gtk_box_append(GTK_BOX(row), new_text_label(text));
    gtk_box_append(self->remarks, row);
  }
}

static void
show_remarks(FwSummaryView *self, const FwSummary *summary)
{
  gboolean has_any = summary->warnings->len > 0 || summary->notes->len > 0;

  fw_box_clear(self->remarks);
  add_remarks(self, summary->warnings, "dialog-warning-symbolic", "warning");
  add_remarks(self, summary->notes, "dialog-information-symbolic", "dim-label");
  gtk_widget_set_visible(GTK_WIDGET(self->remarks), has_any);
}

static void
show_functions(FwSummaryView *self, FwTable *functions)
{
  g_autofree char *why_empty = NULL;

  if (functions->n_rows == 0)
    why_empty = fw_selection_why_empty(functions->selection);
  fw_table_view_set_table(self->functions, functions, MAX_HOTTEST_ROWS);
  gtk_widget_set_visible(GTK_WIDGET(self->functions), why_empty == NULL);
  fw_label_show(self->empty, why_empty);
}

static void
show_objects(FwSummaryView *self, FwTable *objects)
{
  fw_table_view_set_table(self->objects, objects, MAX_HOTTEST_ROWS);
  gtk_widget_set_visible(self->objects_group, objects && objects->n_rows > 0);
}

static void
show_wall_time(FwSummaryView *self, FwTable *parts)
{
  fw_table_view_set_table(self->wall_time, parts, parts ? parts->n_rows : 0);
  gtk_widget_set_visible(self->wall_time_group, parts && parts->n_rows > 0);
}

/* A reason to wait leads to its longest waits. */
static gboolean
on_wall_time_activated(FwSummaryView *self, guint row)
{
  const FwTable *parts = fw_table_view_get_table(self->wall_time);
  g_autofree char *clause = parts->kind->get_clause(parts, row);
  g_autofree char *filter = fw_filter_join(parts->selection->filter, clause);

  if (clause)
    fw_go_to(self, &(FwPlace){.view = "waits", .filter = filter});
  return TRUE;
}

static void
show_result(gpointer owner, gpointer data, const GError *error)
{
  FwSummaryView *self = owner;
  Result *result = data;

  show_wall_time(self, result->summary->wall_time);
  show_facts(self, result->summary->facts);
  show_remarks(self, result->summary);
  fw_table_view_set_table(self->events, result->summary->events, MAX_EVENT_ROWS);
  show_functions(self, result->functions);
  show_objects(self, result->objects);
  /* They start only now, so that they take no processor from the rest. */
  fw_findings_group_search(self->findings, result->functions->selection);
  free_result(result);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {
      .run = analyse,
      .ends_early = TRUE,
      .done = show_result,
      .free_input = (GDestroyNotify)fw_selection_unref,
      .free_result = free_result,
  };
  FwSummaryView *self = view;

  fw_findings_group_expect(self->findings, selection);
  fw_work_start(&self->working, &work, self, fw_selection_ref(selection));
}

GtkWidget *
fw_summary_view_new(FwDocument *document, const char *output)
{
  FwSummaryView *self = g_object_new(FW_TYPE_SUMMARY_VIEW, NULL);

  fw_label_show(self->output, output);
  gtk_widget_set_visible(self->output_group, output && *output != '\0');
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

  g_type_ensure(FW_TYPE_FINDINGS_GROUP);
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("summary/summary-view.ui");
  FW_CHILD(FwSummaryView, findings);
  FW_CHILD(FwSummaryView, wall_time_group);
  FW_CHILD(FwSummaryView, wall_time);
  FW_CHILD(FwSummaryView, facts);
  FW_CHILD(FwSummaryView, remarks);
  FW_CHILD(FwSummaryView, events);
  FW_CHILD(FwSummaryView, functions);
  FW_CHILD(FwSummaryView, objects);
  FW_CHILD(FwSummaryView, objects_group);
  FW_CHILD(FwSummaryView, empty);
  FW_CHILD(FwSummaryView, output);
  FW_CHILD(FwSummaryView, output_group);
  FW_CALLBACK(on_wall_time_activated);
}

static void
fw_summary_view_init(FwSummaryView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
