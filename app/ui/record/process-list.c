#include "ui/record/process-list.h"

#include "ui/record/running-processes.h"

#define ROW_SPACING 12
#define ROW_MARGIN_X 10
#define ROW_MARGIN_Y 4

/* An item of the list is a GtkStringObject with the text that the search looks at. It holds its
 * FwRunningProcess under this key. */
#define PROCESS_KEY "process"

/* A row is a grid. The name and the details share its first line, and the command has the second.
 */
enum { NAME_COLUMN, DETAILS_COLUMN, N_COLUMNS };
enum { FIRST_LINE, SECOND_LINE };

struct _FwProcessList {
  GtkBox parent;

  /* Template */
  GtkEditable *search;
  GtkListView *view;
  GtkSingleSelection *selection; /* of the items that match the search */

  /* Borrowed */
  GListStore *store; /* all items; the model under @selection owns it */

  /* Owned */
  GCancellable *listing;

  guint32 announced_pid; /* the process that "changed" was last emitted for */
};

G_DEFINE_FINAL_TYPE(FwProcessList, fw_process_list, GTK_TYPE_BOX)

static GtkStringObject *
new_item(FwRunningProcess *process)
{
  g_autofree char *text =
      g_strdup_printf("%u %s %s %s", process->pid, process->user ? process->user : "",
                      process->name, process->command);
  GtkStringObject *item = gtk_string_object_new(text);

  g_object_set_data_full(G_OBJECT(item), PROCESS_KEY, fw_running_process_ref(process),
                         (GDestroyNotify)fw_running_process_unref);
  return item;
}

static const FwRunningProcess *
process_of(gpointer item)
{
  return g_object_get_data(item, PROCESS_KEY);
}

/* NULL if there is none. */
static const FwRunningProcess *
selected_process(FwProcessList *self)
{
  gpointer item = gtk_single_selection_get_selected_item(self->selection);

  return item ? process_of(item) : NULL;
}

static void
select_pid(FwProcessList *self, guint32 pid)
{
  GListModel *matches = G_LIST_MODEL(self->selection);

  for (guint i = 0; i < g_list_model_get_n_items(matches); i++) {
    g_autoptr(GObject) item = g_list_model_get_item(matches, i);

    if (process_of(item)->pid == pid) {
      gtk_single_selection_set_selected(self->selection, i);
      return;
    }
  }
}

/* A search selects its first match, so that a name and Enter are enough. */
static void
select_first_match(FwProcessList *self)
{
  if (*gtk_editable_get_text(self->search) && !selected_process(self))
    gtk_single_selection_set_selected(self->selection, 0);
}

static gpointer
list_items(gpointer input, GCancellable *cancellable, GError **error)
{
  g_autoptr(GPtrArray) processes = fw_running_processes();
  GPtrArray *items = g_ptr_array_new_with_free_func(g_object_unref);

  for (guint i = 0; i < processes->len; i++)
    g_ptr_array_add(items, new_item(processes->pdata[i]));
  return items;
}

/* The selected process stays selected if it still runs. */
static void
show_items(gpointer owner, gpointer result, const GError *error)
{
  FwProcessList *self = owner;
  g_autoptr(GPtrArray) items = result;
  const FwRunningProcess *selected = selected_process(self);
  guint32 selected_pid = selected ? selected->pid : 0;
  guint n_old_items = g_list_model_get_n_items(G_LIST_MODEL(self->store));

  g_list_store_splice(self->store, 0, n_old_items, items->pdata, items->len);
  if (selected_pid != 0)
    select_pid(self, selected_pid);
  else
    select_first_match(self);
}

static void
refresh(FwProcessList *self)
{
  static const FwWork work = {
      .run = list_items,
      .done = show_items,
      .free_result = (GDestroyNotify)g_ptr_array_unref,
  };

  fw_work_start(&self->listing, &work, self, NULL);
}

static gboolean
grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(FW_PROCESS_LIST(widget)->search));
}

static void
on_selected(FwProcessList *self)
{
  const FwRunningProcess *process = selected_process(self);

  if (!process || process->pid == self->announced_pid || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  self->announced_pid = process->pid;
  g_signal_emit_by_name(self, "changed");
}

/* Enter and a double click press the dialog's Record button. */
static void
on_activate(FwProcessList *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "default.activate", NULL);
}

/* Tab can put the focus on a row without selecting it. */
static void
on_row_activated(FwProcessList *self, guint position)
{
  gtk_single_selection_set_selected(self->selection, position);
  on_activate(self);
}

/* A search entry keeps Escape for itself. */
static void
on_escape(FwProcessList *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "window.close", NULL);
}

static GtkWidget *
new_row_label(gboolean expands)
{
  return g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", expands, "ellipsize",
                      PANGO_ELLIPSIZE_END, NULL);
}

static void
set_up_row(FwProcessList *self, GtkListItem *item)
{
  const char *small_print[] = {"dim-label", "caption", "numeric", NULL};
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", ROW_SPACING, "margin-top",
                               ROW_MARGIN_Y, "margin-bottom", ROW_MARGIN_Y, "margin-start",
                               ROW_MARGIN_X, "margin-end", ROW_MARGIN_X, NULL);
  GtkWidget *name = new_row_label(TRUE);
  GtkWidget *details = new_row_label(FALSE);
  GtkWidget *command = new_row_label(TRUE);

  gtk_widget_set_css_classes(details, small_print);
  gtk_widget_set_css_classes(command, small_print);
  gtk_grid_attach(grid, name, NAME_COLUMN, FIRST_LINE, 1, 1);
  gtk_grid_attach(grid, details, DETAILS_COLUMN, FIRST_LINE, 1, 1);
  gtk_grid_attach(grid, command, NAME_COLUMN, SECOND_LINE, N_COLUMNS, 1);
  gtk_list_item_set_child(item, GTK_WIDGET(grid));
}

static void
set_row_text(GtkGrid *grid, int column, int line, const char *text)
{
  gtk_label_set_text(GTK_LABEL(gtk_grid_get_child_at(grid, column, line)), text);
}

static void
bind_row(FwProcessList *self, GtkListItem *item)
{
  const FwRunningProcess *process = process_of(gtk_list_item_get_item(item));
  GtkGrid *grid = GTK_GRID(gtk_list_item_get_child(item));
  g_autofree char *details =
      g_strdup_printf(_("%u · %s · %u%% CPU"), process->pid, process->user ? process->user : "?",
                      process->cpu_percent);

  set_row_text(grid, NAME_COLUMN, FIRST_LINE, process->name);
  set_row_text(grid, DETAILS_COLUMN, FIRST_LINE, details);
  set_row_text(grid, NAME_COLUMN, SECOND_LINE, process->command);
}

gboolean
fw_process_list_fill_plan(FwProcessList *self, FwPlan *plan, GError **error)
{
  const FwRunningProcess *process = selected_process(self);

  if (!process)
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("No process is selected. Choose one from the list, or search for another name."));
  fw_plan_set_listed_task(plan, FW_TARGET_PROCESS, process->pid, process->start_time,
                          process->command);
  return TRUE;
}

static void
dispose(GObject *object)
{
  fw_work_cancel(&FW_PROCESS_LIST(object)->listing);
  G_OBJECT_CLASS(fw_process_list_parent_class)->dispose(object);
}

static void
fw_process_list_class_init(FwProcessListClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  GTK_WIDGET_CLASS(klass)->grab_focus = grab_focus;
  g_signal_new("changed", FW_TYPE_PROCESS_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);

  FW_TEMPLATE("record/process-list.ui");
  FW_CHILD(FwProcessList, search);
  FW_CHILD(FwProcessList, view);
  FW_CHILD(FwProcessList, selection);
  FW_CALLBACK(refresh);
  FW_CALLBACK(on_selected);
  FW_CALLBACK(on_activate);
  FW_CALLBACK(on_row_activated);
  FW_CALLBACK(on_escape);
  FW_CALLBACK(set_up_row);
  FW_CALLBACK(bind_row);
}

static void
fw_process_list_init(FwProcessList *self)
{
  GtkExpression *item_text = gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string");
  GtkStringFilter *filter = gtk_string_filter_new(item_text);
  g_autoptr(GtkFilterListModel) matches = NULL;

  gtk_widget_init_template(GTK_WIDGET(self));
  self->store = g_list_store_new(GTK_TYPE_STRING_OBJECT);
  g_object_bind_property(self->search, "text", filter, "search", G_BINDING_DEFAULT);
  /* This comes after the binding, and so sees the new matches. */
  g_signal_connect_swapped(self->search, "notify::text", G_CALLBACK(select_first_match), self);

  /* This takes over the store and the filter. */
  matches = gtk_filter_list_model_new(G_LIST_MODEL(self->store), GTK_FILTER(filter));
  gtk_single_selection_set_model(self->selection, G_LIST_MODEL(matches));
}
