#include "ui/functions/functions-view.h"

#include "analysis/calls/changes.h"
#include "analysis/calls/functions.h"
#include "analysis/calls/lines.h"
#include "analysis/summary/summary.h"
#include "base/text.h"
#include "ui/common/table-view.h"

struct _FwFunctionsView {
  AdwBin parent;

  /* Template */
  GtkStack *stack;
  AdwStatusPage *empty;
  FwTableView *functions;
  GtkLabel *name;
  GtkStack *details; /* its pages are the next three */
  FwTableView *callers;
  FwTableView *callees;
  FwTableView *lines;

  /* Borrowed */
  const FwSymbol *symbol; /* the selected function, or NULL */

  /* Owned */
  GCancellable *loading_functions;
  GCancellable *loading_details;
};

G_DEFINE_FINAL_TYPE(FwFunctionsView, fw_functions_view, ADW_TYPE_BIN)

/* The details of the selected function */

typedef enum { DETAIL_CALLERS, DETAIL_CALLEES, DETAIL_LINES } DetailKind;

typedef struct {
  FwSelection *selection; /* a reference */
  const FwSymbol *symbol;
  DetailKind kind;
} DetailRequest;

static gpointer
make_details(gpointer input, GCancellable *cancellable, GError **error)
{
  const DetailRequest *request = input;

  if (request->kind == DETAIL_LINES)
    return fw_source_table(request->selection, request->symbol, NULL);
  return fw_neighbours_table(request->selection, request->symbol, request->kind == DETAIL_CALLEES,
                             FALSE);
}

/* NULL while the widget is built or destroyed. */
static FwTableView *
visible_details(FwFunctionsView *self)
{
  return FW_TABLE_VIEW(gtk_stack_get_visible_child(self->details));
}

/* Turning to another page starts new work, so the result is always for the visible page. */
static void
show_details(gpointer owner, gpointer result, const GError *error)
{
  g_autoptr(FwTable) table = result;

  fw_table_view_set_table(visible_details(owner), table, 0);
}

static void
free_detail_request(gpointer input)
{
  DetailRequest *request = input;

  fw_selection_unref(request->selection);
  g_free(request);
}

static DetailKind
kind_of_page(FwFunctionsView *self, const FwTableView *page)
{
  if (page == self->lines)
    return DETAIL_LINES;
  if (page == self->callees)
    return DETAIL_CALLEES;
  return DETAIL_CALLERS;
}

/* Only the page that is in sight gets a table. */
static void
find_details(FwFunctionsView *self)
{
  static const FwWork work = {
      .run = make_details,
      .done = show_details,
      .free_input = free_detail_request,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  DetailRequest *request;

  fw_work_cancel(&self->loading_details);
  if (!self->symbol || !visible_details(self))
    return;

  request = g_new(DetailRequest, 1);
  *request = (DetailRequest){
      .selection = fw_selection_ref(fw_table_view_get_table(self->functions)->selection),
      .symbol = self->symbol,
      .kind = kind_of_page(self, visible_details(self)),
  };
  fw_work_start(&self->loading_details, &work, self, request);
}

/* The table of functions. With a baseline, it is the table of changes. */

/* NULL for a function that only the baseline has. */
static const FwSymbol *
symbol_of_row(const FwTable *table, guint row)
{
  if (table->selection->baseline)
    return fw_changes_symbol(table, row);
  return fw_functions_symbol(table, row);
}

static void
on_row_selected(FwFunctionsView *self, guint row)
{
  self->symbol = symbol_of_row(fw_table_view_get_table(self->functions), row);
  if (self->symbol) {
    g_autofree char *name = fw_printable(self->symbol->name);

    gtk_label_set_text(self->name, name);
  } else {
    gtk_label_set_text(self->name, _("Only in the baseline"));
  }
  gtk_widget_set_child_visible(GTK_WIDGET(self->details), self->symbol != NULL);
  find_details(self);
}

static gpointer
list_functions(gpointer input, GCancellable *cancellable, GError **error)
{
  FwSelection *selection = input;

  if (selection->baseline)
    return fw_changes_table(selection);
  return fw_functions_table(selection);
}

/* The selected function stays selected if the new table has it. Otherwise the first row is. */
static guint
row_to_select(FwFunctionsView *self, const FwTable *table)
{
  if (!self->symbol)
    return 0;

  for (guint row = 0; row < table->n_rows; row++) {
    if (symbol_of_row(table, row) == self->symbol)
      return row;
  }
  return 0;
}

static void
show_functions(gpointer owner, gpointer result, const GError *error)
{
  FwFunctionsView *self = owner;
  g_autoptr(FwTable) table = result;
  g_autofree char *why_empty = fw_selection_why_empty(table->selection);
  guint selected = row_to_select(self, table);

  adw_status_page_set_description(self->empty, why_empty);
  gtk_stack_set_visible_child_name(self->stack, table->n_rows ? "tables" : "empty");
  fw_table_view_set_table(self->functions, table, 0);
  fw_table_view_select(self->functions, selected);
}

static void
refresh(gpointer view, FwSelection *selection)
{
  static const FwWork work = {
      .run = list_functions,
      .done = show_functions,
      .free_input = (GDestroyNotify)fw_selection_unref,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  FwFunctionsView *self = view;

  fw_work_start(&self->loading_functions, &work, self, fw_selection_ref(selection));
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
  FwFunctionsView *self = FW_FUNCTIONS_VIEW(object);

  /* Destroying the pages changes the visible one, which must not start more work. */
  self->symbol = NULL;
  fw_work_cancel(&self->loading_functions);
  fw_work_cancel(&self->loading_details);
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
