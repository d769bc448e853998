#include "ui/common/ui.h"

typedef struct {
  const FwWork *work;
  gpointer owner, input;
} Job;

static guint n_jobs;

guint
fw_work_count(void)
{
  return n_jobs;
}

static void
run_job(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  GError *error = NULL;
  gpointer result = g_cancellable_is_cancelled(cancellable)
                        ? NULL
                        : job->work->run(job->input, cancellable, &error);

  if (error)
    g_task_return_error(task, error);
  else
    g_task_return_pointer(task, result, result ? job->work->free_result : NULL);
}

static void
finish_job(GObject *source, GAsyncResult *task, gpointer data)
{
  g_autofree Job *job = data;
  g_autoptr(GError) error = NULL;

  if (!g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(task)))) {
    gpointer result = g_task_propagate_pointer(G_TASK(task), &error);

    job->work->done(job->owner, result, error);
  }
  if (job->work->free_input)
    job->work->free_input(job->input);
  n_jobs--;
}

void
fw_work_start(GCancellable **slot, const FwWork *work, gpointer owner, gpointer input)
{
  Job *job = g_memdup2(&(Job){work, owner, input}, sizeof *job);
  g_autoptr(GTask) task = NULL;

  fw_work_cancel(slot);
  *slot = g_cancellable_new();
  task = g_task_new(NULL, *slot, finish_job, job);
  g_task_set_task_data(task, job, NULL);
  n_jobs++;
  g_task_run_in_thread(task, run_job);
}

void
fw_work_cancel(GCancellable **slot)
{
  g_cancellable_cancel(*slot);
  g_clear_object(slot);
}

void
fw_box_clear(GtkBox *box)
{
  for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(box)));)
    gtk_box_remove(box, child);
}

void
fw_label_show(GtkLabel *label, const char *text)
{
  gtk_label_set_text(label, text ? text : "");
  gtk_widget_set_visible(GTK_WIDGET(label), text != NULL);
}

void
fw_label_set_line(GtkLabel *label, const char *text)
{
  g_autoptr(GString) line = g_string_new(text);

  g_string_replace(line, "\n", " · ", 0);
  gtk_label_set_text(label, line->str);
}

void
fw_set_css_class(gpointer widget, const char *name, gboolean is_set)
{
  (is_set ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(widget, name);
}

static gboolean
remove_popover(gpointer popover)
{
  if (gtk_widget_get_parent(popover))
    gtk_widget_unparent(popover);
  return G_SOURCE_REMOVE;
}

/* Later, because an item's action is looked up through the parent after the menu has closed. */
static void
on_menu_closed(GtkPopover *popover)
{
  g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, remove_popover, g_object_ref(popover), g_object_unref);
}

void
fw_popup_menu(GtkWidget *parent, GMenuModel *menu, double x, double y)
{
  GtkPopover *popover = GTK_POPOVER(gtk_popover_menu_new_from_model(menu));

  gtk_widget_set_parent(GTK_WIDGET(popover), parent);
  gtk_widget_set_halign(GTK_WIDGET(popover), GTK_ALIGN_START);
  gtk_popover_set_has_arrow(popover, FALSE);
  gtk_popover_set_pointing_to(popover, &(GdkRectangle){(int)x, (int)y, 1, 1});
  g_signal_connect(popover, "closed", G_CALLBACK(on_menu_closed), NULL);
  gtk_popover_popup(popover);
}

void
fw_menu_add(GMenu *menu, const char *label, const char *action, const char *target)
{
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);

  g_menu_item_set_action_and_target(item, action, "s", target);
  g_menu_append_item(menu, item);
}

typedef struct {
  FwSuggestFunc func;
  gpointer data;
} Suggester;

static void
on_typed(GtkEntry *entry, const Suggester *suggester)
{
  GtkListStore *store =
      GTK_LIST_STORE(gtk_entry_completion_get_model(gtk_entry_get_completion(entry)));
  const char *typed = gtk_editable_get_text(GTK_EDITABLE(entry));
  g_autoptr(GPtrArray) values = suggester->func(typed, suggester->data);

  gtk_list_store_clear(store);
  for (guint i = 0; i < values->len && (values->len > 1 || strcmp(typed, values->pdata[0]) != 0);
       i++)
    gtk_list_store_insert_with_values(store, NULL, -1, 0, values->pdata[i], -1);
}

static gboolean
match_all(GtkEntryCompletion *completion, const char *key, GtkTreeIter *iter, gpointer data)
{
  return TRUE;
}

void
fw_entry_suggest(GtkEntry *entry, FwSuggestFunc func, gpointer data)
{
  g_autoptr(GtkEntryCompletion) completion = gtk_entry_completion_new();
  g_autoptr(GtkListStore) store = gtk_list_store_new(1, G_TYPE_STRING);
  Suggester *suggester = g_memdup2(&(Suggester){func, data}, sizeof *suggester);

  gtk_entry_completion_set_model(completion, GTK_TREE_MODEL(store));
  gtk_entry_completion_set_text_column(completion, 0);
  gtk_entry_completion_set_match_func(completion, match_all, suggester, g_free);
  g_signal_connect(entry, "changed", G_CALLBACK(on_typed), suggester);
  gtk_entry_set_completion(entry, completion);
}
