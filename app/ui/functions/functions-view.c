#include "ui/functions/functions-view.h"

#include "analysis/calls/changes.h"
#include "analysis/calls/functions.h"
#include "analysis/calls/lines.h"
#include "analysis/summary/summary.h"
#include "base/text.h"
#include "ui/common/table-view.h"

struct _FwFunctionsView {
  AdwBin parent;

  GtkStack *stack, *details;
  AdwStatusPage *empty;
  FwTableView *functions, *callers, *callees, *lines;
  GtkLabel *name;

  const FwSymbol *symbol;
  GCancellable *listing, *detailing;
};

G_DEFINE_FINAL_TYPE(FwFunctionsView, fw_functions_view, ADW_TYPE_BIN)

typedef struct {
  FwSelection *selection;
  const FwSymbol *symbol;
  FwTableView *view;
  gboolean of_lines, of_callees;
  FwTable *table;
} Details;

static gpointer
make_details(gpointer input, GCancellable *cancellable, GError **error)
{
  Details *details = input;

  details->table = details->of_lines ? fw_source_table(details->selection, details->symbol)
                                     : fw_neighbours_table(details->selection, details->symbol,
                                                           details->of_callees);
  return details;
}

static void
show_details(gpointer owner, gpointer details, const GError *error)
{
  fw_table_view_set_table(((Details *)details)->view, ((Details *)details)->table, 0);
}

static void
free_details(gpointer input)
{
  Details *details = input;

  g_clear_pointer(&details->table, fw_table_unref);
  fw_selection_unref(details->selection);
  g_free(details);
}

/* Only those that are in sight. */
static void
find_details(FwFunctionsView *self)
{
  static const FwWork work = {make_details, show_details, free_details};
  FwTableView *view =
      self->symbol ? FW_TABLE_VIEW(gtk_stack_get_visible_child(self->details)) : NULL;

  if (view)
    fw_work_start(
        &self->detailing, &work, self,
        g_memdup2(&(Details){fw_selection_ref(fw_table_view_get_table(self->functions)->selection),
                             self->symbol, view, view == self->lines, view == self->callees},
                  sizeof(Details)));
}

static const FwSymbol *
symbol_in(const FwTable *table, guint row)
{
  return table->selection->baseline ? fw_changes_symbol(table, row)
                                    : fw_functions_symbol(table, row);
}

static void
on_row_selected(FwFunctionsView *self, guint row)
{
  g_autofree char *name = NULL;

  self->symbol = symbol_in(fw_table_view_get_table(self->functions), row);
  gtk_label_set_text(self->name, self->symbol ? name = fw_printable(self->symbol->name)
                                              : _("Only in the baseline"));
  gtk_widget_set_child_visible(GTK_WIDGET(self->details), self->symbol != NULL);
  find_details(self);
}

static gpointer
list_functions(gpointer selection, GCancellable *cancellable, GError **error)
{
  return ((FwSelection *)selection)->baseline ? fw_changes_table(selection)
                                              : fw_functions_table(selection);
}

static void
show_functions(gpointer owner, gpointer result, const GError *error)
{
  FwFunctionsView *self = owner;
  g_autoptr(FwTable) table = result;
  g_autofree char *why_empty = fw_selection_why_empty(table->selection);
  guint selected = 0;

  for (guint row = 0; row < table->n_rows; row++)
    selected = self->symbol && symbol_in(table, row) == self->symbol ? row : selected;
  adw_status_page_set_description(self->empty, why_empty);
  gtk_stack_set_visible_child_name(self->stack, table->n_rows ? "tables" : "empty");
  fw_table_view_set_table(self->functions, table, 0);
  fw_table_view_select(self->functions, selected);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {list_functions, show_functions, (GDestroyNotify)fw_selection_unref,
                              (GDestroyNotify)fw_table_unref};

  fw_work_start(&FW_FUNCTIONS_VIEW(view)->listing, &work, view, fw_selection_ref(selection));
}

GtkWidget *
fw_functions_view_new(FwDocument *document)
{
  GtkWidget *self = g_object_new(FW_TYPE_FUNCTIONS_VIEW, NULL);

  fw_document_watch(document, self, refresh);
  return self;
}

static void
dispose(GObject *object)
{
  FW_FUNCTIONS_VIEW(object)->symbol = NULL;
  fw_work_cancel(&FW_FUNCTIONS_VIEW(object)->listing);
  fw_work_cancel(&FW_FUNCTIONS_VIEW(object)->detailing);
  G_OBJECT_CLASS(fw_functions_view_parent_class)->dispose(object);
}

static void
fw_functions_view_class_init(FwFunctionsViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("functions/functions-view.ui");
  FW_CHILD(FwFunctionsView, stack);
  FW_CHILD(FwFunctionsView, details);
  FW_CHILD(FwFunctionsView, empty);
  FW_CHILD(FwFunctionsView, functions);
  FW_CHILD(FwFunctionsView, callers);
  FW_CHILD(FwFunctionsView, callees);
  FW_CHILD(FwFunctionsView, lines);
  FW_CHILD(FwFunctionsView, name);
  FW_CALLBACK(on_row_selected);
  FW_CALLBACK(find_details);
}

static void
fw_functions_view_init(FwFunctionsView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
