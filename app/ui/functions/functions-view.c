#include "ui/functions/functions-view.h"

#include "analysis/calls/changes.h"
#include "analysis/calls/functions.h"
#include "analysis/summary/summary.h"
#include "ui/common/table-view.h"
#include "ui/functions/function-details.h"
#include "ui/functions/process-branches.h"
#include "ui/functions/split.h"
#include "views/registry.h"

#define FUNCTIONS "functions"

struct _FwFunctionsView {
  AdwBin parent;

  /* Template */
  GtkCheckButton *hide_inlined;
  GtkStack *stack;
  AdwStatusPage *empty;
  GtkStack *tables; /* its pages have the names of their views */
  FwTableView *functions;
  FwFunctionDetails *details;

  /* Borrowed */
  FwDocument *document;
  const FwSymbol *symbol; /* the selected function, or NULL */

  /* Owned */
  GCancellable *loading;

  gboolean is_loading;
  gboolean is_arriving; /* so a change of table is not the user's choice */
  gboolean is_linked;   /* a link has asked for @symbol, which is yet to be selected */
};

G_DEFINE_FINAL_TYPE(FwFunctionsView, fw_functions_view, ADW_TYPE_BIN)

gboolean
fw_functions_view_hides_inlined(FwFunctionsView *self)
{
  return gtk_check_button_get_active(self->hide_inlined);
}

static gboolean
shows_functions(FwFunctionsView *self)
{
  return g_strcmp0(gtk_stack_get_visible_child_name(self->tables), FUNCTIONS) == 0;
}

/* The table of changes has so many figures that they would push the names out of a small window. */
static void
fit_columns(FwFunctionsView *self)
{
  FwSplit *split = FW_SPLIT(gtk_widget_get_ancestor(GTK_WIDGET(self->functions), FW_TYPE_SPLIT));
  const FwTable *table = fw_table_view_get_table(self->functions);
  gboolean compares = table && table->selection->baseline;

  fw_table_view_set_compact(self->functions,
                            compares ? !fw_split_is_wide(split) : fw_split_is_narrow(split));
}

/* The selected function */

/* NULL for a function that only the baseline has. */
static const FwSymbol *
symbol_of_row(const FwTable *table, guint row)
{
  if (table->selection->baseline)
    return fw_changes_symbol(table, row);
  return fw_functions_symbol(table, row);
}

static void
show_details(FwFunctionsView *self)
{
  FwSelection *selection = fw_table_view_get_table(self->functions)->selection;

  fw_function_details_show(self->details, selection, self->symbol,
                           fw_functions_view_hides_inlined(self) && !selection->baseline);
}

static void
on_row_selected(FwFunctionsView *self, guint row)
{
  self->symbol = symbol_of_row(fw_table_view_get_table(self->functions), row);
  show_details(self);
}

static void
on_row_chosen(FwFunctionsView *self)
{
  fw_document_note_place(self->document, &(FwPlace){.function = self->symbol});
}

/* If the table lacks the function, its first row is selected instead. But after a link that would
 * show the callers of another function than was asked for, so then no row is. */
static void
select_symbol(FwFunctionsView *self)
{
  const FwTable *table = fw_table_view_get_table(self->functions);
  gboolean is_linked = self->is_linked;
  guint row = 0;

  self->is_linked = FALSE;
  while (self->symbol && row < table->n_rows && symbol_of_row(table, row) != self->symbol)
    row++;
  if (row == table->n_rows && !is_linked)
    row = 0;
  fw_table_view_select(self->functions, row);
  if (row < table->n_rows)
    fw_table_view_reveal(self->functions, is_linked);
  else
    show_details(self);
}

/* Making the table that is in sight */

typedef struct {
  FwSelection *selection; /* a reference */
  const FwView *view;
  FwViewOptions options;
} Request;

static gpointer
make_table(gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;

  return fw_view_make_table(request->view, request->selection, &request->options, error);
}

static void
free_request(gpointer input)
{
  Request *request = input;

  fw_selection_unref(request->selection);
  g_free(request);
}

/* Turning to another table starts new work, so the result is always for the visible one. */
static void
show_table(gpointer owner, gpointer result, const GError *error)
{
  FwFunctionsView *self = owner;
  g_autoptr(FwTable) table = result;
  g_autofree char *why_empty = fw_selection_why_empty(table->selection);

  self->is_loading = FALSE;
  adw_status_page_set_description(self->empty, why_empty);
  gtk_stack_set_visible_child_name(self->stack, table->n_rows ? "tables" : "empty");
  if (shows_functions(self)) {
    fw_table_view_set_table(self->functions, table, 0);
    fit_columns(self);
    select_symbol(self);
  } else {
    fw_table_view_set_table(FW_TABLE_VIEW(gtk_stack_get_visible_child(self->tables)), table, 0);
  }
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {
      .run = make_table,
      .ends_early = TRUE,
      .done = show_table,
      .free_input = free_request,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  FwFunctionsView *self = view;
  const char *name = gtk_stack_get_visible_child_name(self->tables);
  Request *request = g_new(Request, 1);

  *request = (Request){
      .selection = fw_selection_ref(selection),
      .view = fw_view_find(shows_functions(self) && selection->baseline ? "changes" : name),
      .options.tree.outline.hide_inlined = fw_functions_view_hides_inlined(self),
  };
  gtk_widget_set_visible(GTK_WIDGET(self->hide_inlined), request->view->can_hide_inlined);
  self->is_loading = TRUE;
  fw_work_start(&self->loading, &work, self, request);
}

static void
reload(FwFunctionsView *self)
{
  refresh(self, fw_document_get_selection(self->document));
}

static void
on_table_turned(FwFunctionsView *self)
{
  const char *name = gtk_stack_get_visible_child_name(self->tables);

  /* The pages also change while the widget is built or destroyed. */
  if (!self->document)
    return;
  if (!self->is_arriving)
    fw_document_note_place(self->document, &(FwPlace){.view = name});
  reload(self);
}

static void
arrive(gpointer view, const FwPlace *place)
{
  FwFunctionsView *self = view;
  const FwProfile *profile = fw_document_get_selection(self->document)->profile;
  gboolean has_own_page = gtk_stack_get_child_by_name(self->tables, place->view) != NULL;

  self->is_arriving = TRUE;
  gtk_stack_set_visible_child_name(self->tables, has_own_page ? place->view : FUNCTIONS);
  self->is_arriving = FALSE;
  if (strcmp(place->view, "callers") == 0)
    fw_function_details_turn_to_callers(self->details);
  if (!place->function)
    return;

  self->symbol = place->function;
  self->is_linked = place->is_link;
  if (place->is_link && fw_function_is_always_inlined(profile, place->function))
    gtk_check_button_set_active(self->hide_inlined, FALSE);
  if (!self->is_loading && shows_functions(self))
    select_symbol(self);
}

/* The widget */

static void
on_split_changed(FwFunctionsView *self, FwSplit *split)
{
  fit_columns(self);
  fw_function_details_set_compact(self->details, fw_split_is_narrow(split));
}

static void
search(FwFunctionsView *self)
{
  fw_table_view_search_in(GTK_WIDGET(self));
}

GtkWidget *
fw_functions_view_new(FwDocument *document)
{
  FwFunctionsView *self = g_object_new(FW_TYPE_FUNCTIONS_VIEW, NULL);

  self->document = document;
  fw_function_details_set_document(self->details, document);
  fw_document_watch(document, self, refresh);
  fw_document_follow(document, self, arrive);
  return GTK_WIDGET(self);
}

static void
dispose(GObject *object)
{
  FwFunctionsView *self = FW_FUNCTIONS_VIEW(object);

  self->document = NULL;
  fw_work_cancel(&self->loading);
  G_OBJECT_CLASS(fw_functions_view_parent_class)->dispose(object);
}

static void
fw_functions_view_class_init(FwFunctionsViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;

  g_type_ensure(FW_TYPE_FUNCTION_DETAILS);
  g_type_ensure(FW_TYPE_SPLIT);
  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("functions/functions-view.ui");
  FW_CHILD(FwFunctionsView, hide_inlined);
  FW_CHILD(FwFunctionsView, stack);
  FW_CHILD(FwFunctionsView, empty);
  FW_CHILD(FwFunctionsView, tables);
  FW_CHILD(FwFunctionsView, functions);
  FW_CHILD(FwFunctionsView, details);
  FW_CALLBACK(on_row_selected);
  FW_CALLBACK(on_row_chosen);
  FW_CALLBACK(on_table_turned);
  FW_CALLBACK(on_split_changed);
  FW_CALLBACK(reload);
  FW_CALLBACK(search);
}

static void
fw_functions_view_init(FwFunctionsView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  fw_process_branches_attach(FW_TABLE_VIEW(gtk_stack_get_child_by_name(self->tables, "processes")));
}
