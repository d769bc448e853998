#include "ui/record/record-dialog.h"

#include "base/text.h"
#include "client/connect.h"
#include "client/launch.h"
#include "events/catalog.h"
#include "system/cpus.h"
#include "ui/common/dialogs.h"
#include "ui/common/settings.h"
#include "ui/record/event-card.h"
#include "ui/record/memory-group.h"
#include "ui/record/process-list.h"
#include "ui/record/watch-list.h"

struct _FwRecordDialog {
  AdwWindow parent;

  GtkLabel *problem;
  GtkStack *targets;
  GtkEditable *command, *folder, *environment, *thread, *cgroup, *cpus, *duration;
  FwProcessList *processes;
  GtkBox *events;
  FwWatchList *watches;
  FwMemoryGroup *memory;
  AdwComboRow *call_graph, *kernel;
  GtkSwitch *unprivileged;

  GtkWidget *sandbox;
  GPtrArray *pmus, *catalog;
  GSettings *settings; /* changes wait until a recording starts */
};

G_DEFINE_FINAL_TYPE(FwRecordDialog, fw_record_dialog, ADW_TYPE_WINDOW)

/* Without spaces around it; NULL if that leaves nothing. */
static char *
answer(GtkEditable *entry)
{
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(entry)));

  return *text ? g_steal_pointer(&text) : NULL;
}

static void
expand_home(char **path)
{
  g_autofree char *old = NULL;

  if (*path && (*path)[0] == '~' && strchr("/", (*path)[1])) {
    old = *path;
    *path = g_strconcat(g_get_home_dir(), old + 1, NULL);
  }
}

static gboolean
split_words(const char *text, char ***words, GError **error)
{
  return !text || g_shell_parse_argv(text, NULL, words, NULL) ||
         fw_fail(error, FW_ERROR_INVALID,
                 _("“%s” has a quote that is not closed. Close it, or put a backslash before it."),
                 text);
}

static gboolean
fill_command(FwRecordDialog *self, FwPlan *plan, GError **error)
{
  static const char *const shell_words[] = {"|", "||", "&&", "&",    ";", "<",
                                            ">", ">>", "2>", "2>&1", NULL};
  g_autofree char *command = answer(self->command);
  g_autofree char *environment = answer(self->environment);
  g_autofree char *program = NULL;

  if (!command)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("There is no command. Type one as you would in a terminal, or choose a "
                     "running process."));
  if (!split_words(command, &plan->argv, error) ||
      !split_words(environment, &plan->environment, error))
    return FALSE;
  plan->folder = answer(self->folder);
  expand_home(&plan->folder);
  for (guint i = 0; plan->argv[i]; i++) {
    if (g_strv_contains(shell_words, plan->argv[i])) {
      g_strfreev(plan->argv);
      plan->argv = g_strdupv((char *[]){"/bin/sh", "-c", command, NULL});
      break;
    }
    expand_home(&plan->argv[i]);
  }
  program = fw_launch_find(plan->argv[0], plan->folder, plan->environment, error);
  return program != NULL;
}

static gboolean
fill_target(FwRecordDialog *self, FwPlan *plan, GError **error)
{
  const char *target = gtk_stack_get_visible_child_name(self->targets);
  g_autofree char *thread = answer(self->thread);
  g_autofree char *cgroup = answer(self->cgroup);
  guint64 tid;

  if (strcmp(target, "command") == 0)
    return fill_command(self, plan, error);
  if (strcmp(target, "machine") == 0) {
    fw_plan_set_machine(plan, cgroup);
    return TRUE;
  }
  if (!thread)
    return fw_process_list_fill_plan(self->processes, plan, error);
  if (!g_ascii_string_to_unsigned(thread, 10, 1, G_MAXINT32, &tid, NULL))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("“%s” is not a thread’s number. Find it with “ps -eL”, or leave it empty for "
                     "the whole process."),
                   thread);
  return fw_plan_set_task(plan, FW_TARGET_THREAD, tid, error);
}

static gboolean
fill_plan(FwRecordDialog *self, FwPlan *plan, GError **error)
{
  g_autofree char *duration = answer(self->duration);
  g_autoptr(GArray) cpus = NULL;

  plan->request->cpus = answer(self->cpus);
  plan->request->call_graph = adw_combo_row_get_selected(self->call_graph);
  plan->unprivileged = gtk_switch_get_active(self->unprivileged);
  if (!fill_target(self, plan, error) || !(cpus = fw_cpus_online(plan->request->cpus, error)) ||
      (duration && !fw_plan_set_duration(plan, duration, error)))
    return FALSE;
  if (!fw_memory_group_fill_plan(self->memory, plan, error))
    return FALSE;
  for (GtkWidget *card = gtk_widget_get_first_child(GTK_WIDGET(self->events)); card;
       card = gtk_widget_get_next_sibling(card))
    if (!fw_event_card_fill_plan(FW_EVENT_CARD(card), plan, error))
      return FALSE;
  if (!fw_watch_list_fill_plan(self->watches, plan, error))
    return FALSE;
  if (plan->request->events->len == 0)
    return fw_fail(error, FW_ERROR_INVALID, _("There is no event to record. Add one."));
  return fw_plan_settle(plan, 0, 0, adw_combo_row_get_selected(self->kernel), error);
}

static void on_target(FwRecordDialog *self);

void
fw_record_dialog_present(FwRecordDialog *self, const GError *error)
{
  g_autofree char *message = error ? g_utf8_make_valid(error->message, -1) : NULL;

  fw_label_show(self->problem, message);
  if (!gtk_widget_get_realized(GTK_WIDGET(self)))
    gtk_window_set_default_size(
        GTK_WINDOW(self), 720,
        CLAMP(gtk_widget_get_height(GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(self)))) -
                  40,
              400, 740));
  gtk_window_present(GTK_WINDOW(self));
  on_target(self);
  if (!error && strcmp(gtk_stack_get_visible_child_name(self->targets), "command") == 0)
    gtk_widget_grab_focus(GTK_WIDGET(self->command));
}

static void
remember(FwRecordDialog *self, const FwPlan *plan)
{
  GVariantBuilder events = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sdus)"));
  g_autofree char *title =
      fw_printable(plan->argv ? gtk_editable_get_text(self->command) : plan->request->description);

  for (GtkWidget *card = gtk_widget_get_first_child(GTK_WIDGET(self->events)); card;
       card = gtk_widget_get_next_sibling(card))
    g_variant_builder_add_value(&events, fw_event_card_save(FW_EVENT_CARD(card)));
  g_settings_set_string(self->settings, "title", title);
  g_settings_set_value(self->settings, "events", g_variant_builder_end(&events));
  g_settings_set_value(self->settings, "memory", fw_memory_group_save(self->memory));
  g_settings_set_value(self->settings, "watchpoints", fw_watch_list_save(self->watches));
  g_settings_apply(self->settings);
}

void
fw_record_dialog_submit(FwRecordDialog *self)
{
  g_autoptr(FwPlan) plan = fw_plan_new();
  g_autoptr(GError) error = NULL;

  if (!fill_plan(self, plan, &error)) {
    fw_record_dialog_present(self, error);
    return;
  }
  remember(self, plan);
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
  g_signal_emit_by_name(self, "planned", g_steal_pointer(&plan));
}

static void
on_target(FwRecordDialog *self)
{
  g_autoptr(FwPlan) plan = fw_plan_new();
  g_autofree char *program = NULL;

  if (!self->pmus || !gtk_widget_get_visible(GTK_WIDGET(self)))
    return;
  if (fill_target(self, plan, NULL) && fw_request_has_task(plan->request))
    program = plan->argv ? fw_launch_find(plan->argv[0], plan->folder, plan->environment, NULL)
                         : g_strdup_printf("/proc/%u/exe", plan->request->pid);
  fw_watch_list_set_target(self->watches, program, !gtk_switch_get_active(self->unprivileged));
}

void
fw_record_dialog_add_watchpoint(FwRecordDialog *self, const char *name)
{
  fw_watch_list_add(self->watches, name);
}

void
fw_record_dialog_add_memory(FwRecordDialog *self)
{
  fw_memory_group_switch_on(self->memory);
}

void
fw_record_dialog_set_command(FwRecordDialog *self, const char *command)
{
  g_autoptr(GVariant) none = g_variant_ref_sink(g_variant_new("a(sus)", NULL));

  if (fw_is_sandboxed())
    return;
  gtk_stack_set_visible_child_name(self->targets, "command");
  if (strcmp(gtk_editable_get_text(self->command), command) != 0) {
    fw_watch_list_restore(self->watches, none);
    gtk_editable_set_text(self->command, command);
  }
}

static void
on_privileges(FwRecordDialog *self)
{
  on_target(self);
  for (GtkWidget *card = gtk_widget_get_first_child(GTK_WIDGET(self->events)); card;
       card = gtk_widget_get_next_sibling(card))
    fw_event_card_set_has_bpf(FW_EVENT_CARD(card), !gtk_switch_get_active(self->unprivileged));
}

static void
on_add_event(FwRecordDialog *self)
{
  gtk_box_append(self->events,
                 GTK_WIDGET(fw_event_card_new(
                     self->pmus, self->catalog,
                     gtk_widget_get_first_child(GTK_WIDGET(self->events)) ? "page-faults" : NULL)));
  on_privileges(self);
}

static void
take_file(gpointer widget, const char *path, const char *detail)
{
  g_autofree char *quoted = strpbrk(path, " '\"\\#") ? g_shell_quote(path) : g_strdup(path);

  if (strcmp(detail, "folder") == 0)
    gtk_editable_set_text(FW_RECORD_DIALOG(widget)->folder, path);
  else
    gtk_editable_set_text(FW_RECORD_DIALOG(widget)->command, quoted);
}

static void
on_choose_program(FwRecordDialog *self)
{
  fw_choose_file(self, _("Choose a Program"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, take_file,
                 "program");
}

static void
on_choose_folder(FwRecordDialog *self)
{
  fw_choose_file(self, _("Choose a Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL, take_file,
                 "folder");
}

static void
restore(FwRecordDialog *self)
{
  const struct {
    const char *key;
    gpointer object;
    const char *property;
  } bound[] = {
      {"target", self->targets, "visible-child-name"},
      {"command", self->command, "text"},
      {"folder", self->folder, "text"},
      {"environment", self->environment, "text"},
      {"cgroup", self->cgroup, "text"},
      {"cpus", self->cpus, "text"},
      {"duration", self->duration, "text"},
      {"call-graph", self->call_graph, "selected"},
      {"kernel", self->kernel, "selected"},
      {"unprivileged", self->unprivileged, "active"},
  };
  g_autoptr(GVariant) events = g_settings_get_value(self->settings, "events");
  g_autoptr(GVariant) memory = g_settings_get_value(self->settings, "memory");
  g_autoptr(GVariant) watches = g_settings_get_value(self->settings, "watchpoints");
  g_autoptr(GVariant) title = g_settings_get_user_value(self->settings, "title");

  g_settings_delay(self->settings);
  for (guint i = 0; i < G_N_ELEMENTS(bound); i++)
    g_settings_bind(self->settings, bound[i].key, bound[i].object, bound[i].property, FW_BIND_OWN);
  if (!title)
    on_add_event(self);
  for (gsize i = 0; i < g_variant_n_children(events); i++) {
    g_autoptr(GVariant) event = g_variant_get_child_value(events, i);

    on_add_event(self);
    fw_event_card_restore(FW_EVENT_CARD(gtk_widget_get_last_child(GTK_WIDGET(self->events))),
                          event);
  }
  fw_memory_group_restore(self->memory, memory);
  fw_watch_list_restore(self->watches, watches);
}

static void
finalize(GObject *object)
{
  g_object_unref(FW_RECORD_DIALOG(object)->settings);
  g_ptr_array_unref(FW_RECORD_DIALOG(object)->pmus);
  g_ptr_array_unref(FW_RECORD_DIALOG(object)->catalog);
  G_OBJECT_CLASS(fw_record_dialog_parent_class)->finalize(object);
}

static void
fw_record_dialog_class_init(FwRecordDialogClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = finalize;
  g_signal_new("planned", FW_TYPE_RECORD_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_POINTER);
  g_type_ensure(FW_TYPE_PROCESS_LIST);
  g_type_ensure(FW_TYPE_WATCH_LIST);
  g_type_ensure(FW_TYPE_MEMORY_GROUP);
  FW_TEMPLATE("record/record-dialog.ui");
  FW_CHILD(FwRecordDialog, problem);
  FW_CHILD(FwRecordDialog, sandbox);
  FW_CHILD(FwRecordDialog, targets);
  FW_CHILD(FwRecordDialog, command);
  FW_CHILD(FwRecordDialog, folder);
  FW_CHILD(FwRecordDialog, environment);
  FW_CHILD(FwRecordDialog, thread);
  FW_CHILD(FwRecordDialog, cgroup);
  FW_CHILD(FwRecordDialog, cpus);
  FW_CHILD(FwRecordDialog, duration);
  FW_CHILD(FwRecordDialog, processes);
  FW_CHILD(FwRecordDialog, events);
  FW_CHILD(FwRecordDialog, watches);
  FW_CHILD(FwRecordDialog, memory);
  FW_CALLBACK(on_target);
  FW_CHILD(FwRecordDialog, call_graph);
  FW_CHILD(FwRecordDialog, kernel);
  FW_CHILD(FwRecordDialog, unprivileged);
  FW_CALLBACK(fw_record_dialog_submit);
  FW_CALLBACK(on_privileges);
  FW_CALLBACK(on_add_event);
  FW_CALLBACK(on_choose_program);
  FW_CALLBACK(on_choose_folder);
  FW_KEY(GDK_KEY_Escape, 0, "window.close");
}

static void
fw_record_dialog_init(FwRecordDialog *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->pmus = fw_pmus_load(FW_PMU_FOLDER);
  self->catalog = fw_event_catalog(self->pmus, FW_CATALOG_TRACEPOINTS);
  self->settings = fw_settings_new("recording");
  restore(self);
  gtk_widget_set_visible(self->sandbox, fw_is_sandboxed());
  gtk_widget_set_visible(gtk_stack_get_child_by_name(self->targets, "command"), !fw_is_sandboxed());
  gtk_stack_page_set_visible(
      gtk_stack_get_page(self->targets, gtk_stack_get_child_by_name(self->targets, "command")),
      !fw_is_sandboxed());
}
