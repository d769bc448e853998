#include "ui/record/process-list.h"

#include "base/text.h"
#include "client/connect.h"

#include <pwd.h>

#define BUSY_WINDOW_US 200000

typedef struct {
  guint32 pid, uid;
  guint64 start_time, ticks;
  guint percent; /* of one CPU */
  char *name, *command, *detail;
} Process;

struct _FwProcessList {
  GtkBox parent;

  GtkEditable *search;
  GtkListView *view;
  GtkSingleSelection *selection;

  GListStore *store; /* GtkStringObject of what is searched, with its Process */
  GCancellable *listing;
};

G_DEFINE_FINAL_TYPE(FwProcessList, fw_process_list, GTK_TYPE_BOX)

static void
free_process(gpointer data)
{
  Process *process = data;

  g_free(process->name);
  g_free(process->command);
  g_free(process->detail);
  g_free(process);
}

static const Process *
process_of(gconstpointer item)
{
  return g_object_get_data((gpointer)item, "process");
}

static int
compare(gconstpointer left, gconstpointer right)
{
  const Process *a = process_of(*(gpointer const *)left), *b = process_of(*(gpointer const *)right);

  if ((a->uid == getuid()) != (b->uid == getuid()))
    return a->uid == getuid() ? -1 : 1;
  return a->percent != b->percent ? FW_COMPARE(b->percent, a->percent)
                                  : FW_COMPARE(b->start_time, a->start_time);
}

static GtkStringObject *
new_item(Process process, const char *name, const char *command)
{
  struct passwd entry, *user = NULL;
  char buffer[4096];
  g_autofree char *text = NULL;
  GtkStringObject *item;

  getpwuid_r(process.uid, &entry, buffer, sizeof buffer, &user);
  process.name = fw_printable(name);
  process.command = fw_printable(command);
  process.detail = g_strdup_printf(_("%u · %s · %u%% CPU"), process.pid, user ? user->pw_name : "?",
                                   process.percent);
  text = g_strdup_printf("%u %s %s %s", process.pid, user ? user->pw_name : "", process.name,
                         process.command);
  item = gtk_string_object_new(text);
  g_object_set_data_full(G_OBJECT(item), "process", g_memdup2(&process, sizeof process),
                         free_process);
  return item;
}

static gpointer
list(gpointer input, GCancellable *cancellable, GError **error)
{
  FwRoute route = fw_helper_route();
  gint64 start = g_get_monotonic_time();
  g_autoptr(GVariant) before = fw_helper_list_processes(route);
  g_autoptr(GHashTable) ticks = g_hash_table_new(NULL, NULL);
  g_autoptr(GVariant) after = NULL;
  GPtrArray *items = g_ptr_array_new_with_free_func(g_object_unref);
  const char *name, *command;
  double percent_per_tick;
  GVariantIter iter;
  Process process;

  for (g_variant_iter_init(&iter, before); g_variant_iter_next(
           &iter, "(utut&s&s)", &process.pid, NULL, NULL, &process.ticks, NULL, NULL);)
    g_hash_table_insert(ticks, GUINT_TO_POINTER(process.pid), GSIZE_TO_POINTER(process.ticks));
  g_usleep(BUSY_WINDOW_US);
  percent_per_tick = 1e8 / (double)sysconf(_SC_CLK_TCK) / (double)(g_get_monotonic_time() - start);
  after = fw_helper_list_processes(route);
  for (g_variant_iter_init(&iter, after);
       g_variant_iter_next(&iter, "(utut&s&s)", &process.pid, &process.start_time, &process.uid,
                           &process.ticks, &name, &command);) {
    guint64 earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(ticks, GUINT_TO_POINTER(process.pid)));

    process.percent =
        (guint)((double)(process.ticks - MIN(earlier, process.ticks)) * percent_per_tick);
    g_ptr_array_add(items, new_item(process, name, command));
  }
  g_ptr_array_sort(items, compare);
  return items;
}

static void
show(gpointer owner, gpointer result, const GError *error)
{
  FwProcessList *self = owner;
  g_autoptr(GPtrArray) items = result;
  gpointer selected = gtk_single_selection_get_selected_item(self->selection);
  guint32 pid = selected ? process_of(selected)->pid : 0;

  g_list_store_splice(self->store, 0, g_list_model_get_n_items(G_LIST_MODEL(self->store)),
                      items->pdata, items->len);
  for (guint i = 0; pid && i < g_list_model_get_n_items(G_LIST_MODEL(self->selection)); i++) {
    g_autoptr(GObject) item = g_list_model_get_item(G_LIST_MODEL(self->selection), i);

    if (process_of(item)->pid == pid)
      gtk_single_selection_set_selected(self->selection, i);
  }
}

static void
refresh(FwProcessList *self)
{
  static const FwWork work = {list, show, NULL, (GDestroyNotify)g_ptr_array_unref};

  fw_work_start(&self->listing, &work, self, NULL);
}

static void
on_map(FwProcessList *self)
{
  refresh(self);
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

static void
on_selected(FwProcessList *self)
{
  if (gtk_widget_get_mapped(GTK_WIDGET(self)))
    g_signal_emit_by_name(self, "changed");
}

static void
on_activate(FwProcessList *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "default.activate", NULL);
}

static void
set_up_row(FwProcessList *self, GtkListItem *item)
{
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "margin-top", 4,
                               "margin-bottom", 4, "margin-start", 10, "margin-end", 10, NULL);

  for (int i = 0; i < 3; i++) {
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", i != 1, "ellipsize",
                                    PANGO_ELLIPSIZE_END, NULL);

    gtk_widget_set_css_classes(label, i ? (const char *[]){"dim-label", "caption", "numeric", NULL}
                                        : (const char *[]){NULL});
    gtk_grid_attach(grid, label, i % 2, i / 2, 1 + i / 2, 1);
  }
  gtk_list_item_set_child(item, GTK_WIDGET(grid));
}

static void
bind_row(FwProcessList *self, GtkListItem *item)
{
  const Process *process = process_of(gtk_list_item_get_item(item));
  const char *texts[] = {process->name, process->detail, process->command};

  for (int i = 0; i < 3; i++)
    gtk_label_set_text(
        GTK_LABEL(gtk_grid_get_child_at(GTK_GRID(gtk_list_item_get_child(item)), i % 2, i / 2)),
        texts[i]);
}

gboolean
fw_process_list_fill_plan(FwProcessList *self, FwPlan *plan, GError **error)
{
  gpointer item = gtk_single_selection_get_selected_item(self->selection);

  if (!item)
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("No process is selected. Choose one from the list, or search for another name."));
  fw_plan_set_listed_task(plan, FW_TARGET_PROCESS, process_of(item)->pid,
                          process_of(item)->start_time, process_of(item)->command);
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
  g_signal_new("changed", FW_TYPE_PROCESS_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  FW_TEMPLATE("record/process-list.ui");
  FW_CHILD(FwProcessList, search);
  FW_CHILD(FwProcessList, view);
  FW_CHILD(FwProcessList, selection);
  FW_CALLBACK(refresh);
  FW_CALLBACK(on_selected);
  FW_CALLBACK(on_map);
  FW_CALLBACK(on_activate);
  FW_CALLBACK(set_up_row);
  FW_CALLBACK(bind_row);
}

static void
fw_process_list_init(FwProcessList *self)
{
  GtkStringFilter *filter =
      gtk_string_filter_new(gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string"));
  g_autoptr(GtkFilterListModel) matches = NULL;

  gtk_widget_init_template(GTK_WIDGET(self));
  self->store = g_list_store_new(GTK_TYPE_STRING_OBJECT);
  g_object_bind_property(self->search, "text", filter, "search", G_BINDING_DEFAULT);
  matches = gtk_filter_list_model_new(G_LIST_MODEL(self->store), GTK_FILTER(filter));
  gtk_single_selection_set_model(self->selection, G_LIST_MODEL(matches));
}
