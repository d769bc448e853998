#include "ui/functions/function-details.h"

#include "analysis/calls/functions.h"
#include "analysis/calls/lines.h"
#include "base/text.h"
#include "ui/common/table-view.h"

struct _FwFunctionDetails {
  AdwBin parent;

  /* Template */
  GtkLabel *name;
  GtkStack *pages; /* they are the next three */
  FwTableView *callers;
  FwTableView *callees;
  FwTableView *lines;

  /* Borrowed */
  FwDocument *document;
  const FwSymbol *function; /* or NULL */

  /* Owned */
  FwSelection *selection;
  GCancellable *loading;

  gboolean hide_inlined;
};

G_DEFINE_FINAL_TYPE(FwFunctionDetails, fw_function_details, ADW_TYPE_BIN)

typedef enum { DETAIL_CALLERS, DETAIL_CALLEES, DETAIL_LINES } DetailKind;

typedef struct {
  FwSelection *selection; /* a reference */
  const FwSymbol *function;
  DetailKind kind;
  gboolean hide_inlined;
  char *source_folder;
} Request;

static gpointer
make_table(gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;

  if (request->kind == DETAIL_LINES)
    return fw_source_table(request->selection, request->function, request->source_folder);
  return fw_neighbours_table(request->selection, request->function, request->kind == DETAIL_CALLEES,
                             request->hide_inlined);
}

/* NULL while the widget is built or destroyed. */
static FwTableView *
visible_page(FwFunctionDetails *self)
{
  return FW_TABLE_VIEW(gtk_stack_get_visible_child(self->pages));
}

/* Turning to another page starts new work, so the result is always for the visible page. */
static void
show_table(gpointer owner, gpointer result, const GError *error)
{
  g_autoptr(FwTable) table = result;

  fw_table_view_set_table(visible_page(owner), table, 0);
}

static void
free_request(gpointer input)
{
  Request *request = input;

  fw_selection_unref(request->selection);
  g_free(request->source_folder);
  g_free(request);
}

static DetailKind
kind_of_page(FwFunctionDetails *self, const FwTableView *page)
{
  if (page == self->lines)
    return DETAIL_LINES;
  if (page == self->callees)
    return DETAIL_CALLEES;
  return DETAIL_CALLERS;
}

/* Only the page that is in sight gets a table. */
static void
load_table(FwFunctionDetails *self)
{
  static const FwWork work = {
      .run = make_table,
      .ends_early = TRUE,
      .done = show_table,
      .free_input = free_request,
      .free_result = (GDestroyNotify)fw_table_unref,
  };
  Request *request;

  fw_work_cancel(&self->loading);
  if (!self->function || !visible_page(self))
    return;

  request = g_new(Request, 1);
  *request = (Request){
      .selection = fw_selection_ref(self->selection),
      .function = self->function,
      .kind = kind_of_page(self, visible_page(self)),
      .hide_inlined = self->hide_inlined,
      .source_folder = g_strdup(fw_document_get_source_folder(self->document)),
  };
  fw_work_start(&self->loading, &work, self, request);
}

static void
show_name(FwFunctionDetails *self)
{
  const char *name = self->function ? fw_symbol_label(self->function) : _("Only in the baseline");
  g_autofree char *whole = fw_printable(name);
  g_autofree char *shortened = fw_short_name(whole);

  gtk_label_set_text(self->name, shortened);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->name), whole);
}

void
fw_function_details_show(FwFunctionDetails *self, FwSelection *selection, const FwSymbol *function,
                         gboolean hide_inlined)
{
  fw_selection_ref(selection);
  g_clear_pointer(&self->selection, fw_selection_unref);
  self->selection = selection;
  self->function = function;
  self->hide_inlined = hide_inlined;
  show_name(self);
  gtk_widget_set_child_visible(GTK_WIDGET(self->pages), function != NULL);
  load_table(self);
}

void
fw_function_details_set_document(FwFunctionDetails *self, FwDocument *document)
{
  self->document = document;
}

void
fw_function_details_turn_to_callers(FwFunctionDetails *self)
{
  gtk_stack_set_visible_child(self->pages, GTK_WIDGET(self->callers));
}

void
fw_function_details_set_compact(FwFunctionDetails *self, gboolean is_compact)
{
  fw_table_view_set_compact(self->callers, is_compact);
  fw_table_view_set_compact(self->callees, is_compact);
  fw_table_view_set_compact(self->lines, is_compact);
}

static gboolean
go_to_neighbour(FwFunctionDetails *self, guint row, FwTableView *page)
{
  const FwSymbol *neighbour = fw_functions_symbol(fw_table_view_get_table(page), row);

  /* Back must return here, even if this function was selected only for being the first. */
  fw_document_note_place(self->document, &(FwPlace){.function = self->function});
  fw_go_to(self, &(FwPlace){.view = "functions", .function = neighbour});
  return TRUE;
}

static void
dispose(GObject *object)
{
  FwFunctionDetails *self = FW_FUNCTION_DETAILS(object);

  /* Destroying the pages changes the visible one, which must not start more work. */
  self->function = NULL;
  fw_work_cancel(&self->loading);
  g_clear_pointer(&self->selection, fw_selection_unref);
  G_OBJECT_CLASS(fw_function_details_parent_class)->dispose(object);
}

static void
fw_function_details_class_init(FwFunctionDetailsClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;

  g_type_ensure(FW_TYPE_TABLE_VIEW);
  FW_TEMPLATE("functions/function-details.ui");
  FW_CHILD(FwFunctionDetails, name);
  FW_CHILD(FwFunctionDetails, pages);
  FW_CHILD(FwFunctionDetails, callers);
  FW_CHILD(FwFunctionDetails, callees);
  FW_CHILD(FwFunctionDetails, lines);
  FW_CALLBACK(load_table);
  FW_CALLBACK(go_to_neighbour);
}

static void
fw_function_details_init(FwFunctionDetails *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
