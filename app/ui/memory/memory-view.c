#include "ui/memory/memory-view.h"

#include "analysis/memory/memory.h"
#include "analysis/memory/sharing.h"
#include "analysis/summary/summary.h"
#include "analysis/views.h"
#include "ui/common/table-view.h"
#include "ui/memory/heatmap-area.h"

struct _FwMemoryView {
  AdwBin parent;
  GtkStack *stack, *pages, *sharing;
  GtkWidget *controls, *watch;
  GtkDropDown *kind, *colour;
  FwHeatmapArea *area;
  FwTableView *objects, *lines, *uses, *levels;
  GtkLabel *status;

  FwDocument *document;
  char *variable; /* that "Watch This" means, or NULL */
  GCancellable *working, *listing;
};

G_DEFINE_FINAL_TYPE(FwMemoryView, fw_memory_view, ADW_TYPE_BIN)

FwHeatOptions
fw_memory_view_get_options(FwMemoryView *self)
{
  return fw_heatmap_area_get_options(self->area);
}

void
fw_memory_view_show(FwMemoryView *self, const char *page)
{
  gtk_stack_set_visible_child_name(self->pages, page);
}

typedef struct {
  FwSelection *selection;
  const char *page; /* interned */
  guint row;
  char *status;
  FwBands *bands;
  FwTable *table, *uses;
} Job;

static void
free_job(gpointer input)
{
  Job *job = input;

  g_clear_pointer(&job->selection, fw_selection_unref);
  g_clear_pointer(&job->bands, fw_bands_unref);
  g_clear_pointer(&job->table, fw_table_unref);
  g_clear_pointer(&job->uses, fw_table_unref);
  g_free(job->status);
  g_free(job);
}

static gpointer
analyse(gpointer input, GCancellable *cancellable, GError **error)
{
  Job *job = input;
  g_autoptr(FwSelection) selection = fw_selection_for_memory(job->selection);

  job->status =
      selection->n_samples ? fw_memory_describe(selection) : fw_selection_why_empty(selection);
  for (const FwNamedTable *view = fw_named_tables(); view->name; view++)
    if (strcmp(view->name, job->page) == 0)
      job->table = view->make(selection);
  job->bands = job->table ? NULL : fw_bands_new(selection);
  return job;
}

static void
show(gpointer owner, gpointer result, const GError *error)
{
  FwMemoryView *self = owner;
  Job *job = result;

  gtk_label_set_text(self->status, job->status);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->status), job->status);
  if (job->bands) {
    fw_heatmap_area_take_bands(self->area, g_steal_pointer(&job->bands));
  } else if (strcmp(job->page, "cachelines") == 0) {
    gtk_stack_set_visible_child_name(self->sharing, job->table->n_rows ? "lines" : "none");
    fw_table_view_set_table(self->lines, job->table, 0);
    fw_table_view_select(self->lines, 0);
  } else {
    fw_table_view_set_table(strcmp(job->page, "levels") == 0 ? self->levels : self->objects,
                            job->table, 0);
  }
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {analyse, show, free_job};
  FwMemoryView *self = view;

  fw_work_start(&self->working, &work, self,
                g_memdup2(&(Job){fw_selection_ref(selection),
                                 g_intern_string(gtk_stack_get_visible_child_name(self->pages))},
                          sizeof(Job)));
}

static void
on_page(FwMemoryView *self)
{
  if (!self->document)
    return;
  gtk_widget_set_visible(self->controls,
                         gtk_stack_get_visible_child(self->pages) == GTK_WIDGET(self->area));
  refresh(self, fw_document_get_selection(self->document));
}

static void
on_choice(FwMemoryView *self)
{
  fw_heatmap_area_choose(self->area, gtk_drop_down_get_selected(self->kind),
                         gtk_drop_down_get_selected(self->colour));
}

static void
on_explained(FwMemoryView *self, const char *text)
{
  fw_label_set_line(self->status, text);
}

static void
zoom(GtkWidget *widget, const char *action, GVariant *factor)
{
  fw_heatmap_area_zoom(FW_MEMORY_VIEW(widget)->area, g_variant_get_double(factor));
}

static void
on_use(FwMemoryView *self, guint row)
{
  g_free(self->variable);
  self->variable = fw_cacheline_use_variable(fw_table_view_get_table(self->uses), row);
  gtk_widget_set_sensitive(self->watch, self->variable != NULL);
  gtk_widget_set_tooltip_text(
      self->watch, self->variable
                       ? _("Record every write to the selected field")
                       : _("Only a global or static variable has the same name in the next run"));
}

static gpointer
list_uses(gpointer input, GCancellable *cancellable, GError **error)
{
  Job *job = input;

  job->uses = fw_cacheline_uses_table(job->table, job->row);
  return job;
}

static void
show_uses(gpointer owner, gpointer job, const GError *error)
{
  fw_table_view_set_table(FW_MEMORY_VIEW(owner)->uses, ((Job *)job)->uses, 0);
  fw_table_view_select(FW_MEMORY_VIEW(owner)->uses, 0);
}

static void
on_line(FwMemoryView *self, guint row)
{
  static const FwWork work = {list_uses, show_uses, free_job};

  fw_work_start(
      &self->listing, &work, self,
      g_memdup2(&(Job){.row = row, .table = fw_table_ref(fw_table_view_get_table(self->lines))},
                sizeof(Job)));
}

static void
on_watch(FwMemoryView *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "win.watch", "s",
                             self->variable ? self->variable : "");
}

FwMemoryView *
fw_memory_view_new(FwDocument *document)
{
  FwMemoryView *self = g_object_new(FW_TYPE_MEMORY_VIEW, NULL);

  if (fw_profile_has_addresses(fw_document_get_selection(document)->profile))
    fw_document_watch(self->document = document, self, refresh);
  else
    gtk_stack_set_visible_child_name(self->stack, "empty");
  return self;
}

static void
dispose(GObject *object)
{
  FwMemoryView *self = FW_MEMORY_VIEW(object);

  self->document = NULL;
  fw_work_cancel(&self->working);
  fw_work_cancel(&self->listing);
  g_clear_pointer(&self->variable, g_free);
  G_OBJECT_CLASS(fw_memory_view_parent_class)->dispose(object);
}

static void
fw_memory_view_class_init(FwMemoryViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_HEATMAP_AREA);
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("memory/memory-view.ui");
  FW_CHILD(FwMemoryView, stack);
  FW_CHILD(FwMemoryView, pages);
  FW_CHILD(FwMemoryView, sharing);
  FW_CHILD(FwMemoryView, controls);
  FW_CHILD(FwMemoryView, watch);
  FW_CHILD(FwMemoryView, kind);
  FW_CHILD(FwMemoryView, colour);
  FW_CHILD(FwMemoryView, area);
  FW_CHILD(FwMemoryView, objects);
  FW_CHILD(FwMemoryView, lines);
  FW_CHILD(FwMemoryView, uses);
  FW_CHILD(FwMemoryView, levels);
  FW_CHILD(FwMemoryView, status);
  FW_CALLBACK(on_page);
  FW_CALLBACK(on_choice);
  FW_CALLBACK(on_explained);
  FW_CALLBACK(on_use);
  FW_CALLBACK(on_line);
  FW_CALLBACK(on_watch);
  FW_ACTION("memory.zoom", "d", zoom);
}

static void
fw_memory_view_init(FwMemoryView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
