#include "ui/record/record-dialog.h"

#include "base/text.h"
#include "client/command.h"
#include "client/connect.h"
#include "client/launch.h"
#include "events/catalog.h"
#include "system/cpus.h"
#include "ui/common/dialog-words.h"
#include "ui/common/dialogs.h"
#include "ui/common/focus.h"
#include "ui/common/scrolling.h"
#include "ui/common/settings.h"
#include "ui/record/command-line.h"
#include "ui/record/event-card.h"
#include "ui/record/form-problem.h"
#include "ui/record/memory-group.h"
#include "ui/record/process-list.h"
#include "ui/record/watch-list.h"

/* The dialog is a little shorter than its window, within these limits. */
#define DIALOG_WIDTH 720
#define MIN_DIALOG_HEIGHT 400
#define MAX_DIALOG_HEIGHT 740
#define HEIGHT_MARGIN 40
/* The room around a control that has been scrolled into sight. */
#define FOCUS_MARGIN 90

/* What a new card shows if there is an event already. Every machine has this one. */
#define SECOND_EVENT "page-faults"

/* The items of the heap's menu. The settings store these numbers. */
enum { HEAP_SAMPLED, HEAP_EVERY_BLOCK };

#define FOR_EACH_CARD(card, self)                                                                  \
  for (gpointer card = gtk_widget_get_first_child(GTK_WIDGET((self)->events)); card;               \
       (card) = gtk_widget_get_next_sibling(card))

struct _FwRecordDialog {
  AdwWindow parent;

  /* Template: the notices */
  GtkLabel *problem;
  GtkWidget *sandbox;
  GtkWidget *from_file; /* in sight while the command is one from a session's file */
  GtkLabel *whole_command;
  GtkScrolledWindow *scroller; /* that notice is at its top */

  /* Template: the target */
  GtkStack *targets; /* it has a page for a command, a process and the machine */
  GtkEditable *command;
  GtkEditable *folder;
  GtkEditable *environment;
  FwProcessList *processes;
  GtkEditable *thread;
  GtkEditable *cgroup;

  /* Template: what to record, and how */
  AdwPreferencesGroup *events_group;
  GtkBox *events; /* of FwEventCard */
  GtkWidget *waits_group;
  GtkSwitch *waits;
  AdwActionRow *heap_row;
  GtkSwitch *heap;
  GtkDropDown *heap_blocks;
  FwMemoryGroup *memory;
  FwWatchList *watches;
  GtkEditable *cpus;
  GtkEditable *duration;
  AdwComboRow *call_graph; /* its items are in the order of the request's values */
  AdwComboRow *kernel;     /* its items are in the order of FwKernelMode */
  GtkWidget *unprivileged_row;
  GtkSwitch *unprivileged;
  GtkSwitch *jit_names, *no_code;
  GtkSwitch *no_arguments;

  /* Owned */
  GPtrArray *pmus; /* NULL while the template is built */
  GPtrArray *catalog;
  GSettings *settings; /* changes are held back until a recording starts */
};

G_DEFINE_FINAL_TYPE(FwRecordDialog, fw_record_dialog, ADW_TYPE_WINDOW)

static gboolean
target_is(FwRecordDialog *self, const char *page)
{
  return strcmp(gtk_stack_get_visible_child_name(self->targets), page) == 0;
}

static gboolean
has_bpf(FwRecordDialog *self)
{
  return !gtk_switch_get_active(self->unprivileged);
}

static gboolean
takes_every_block(FwRecordDialog *self)
{
  return gtk_drop_down_get_selected(self->heap_blocks) == HEAP_EVERY_BLOCK;
}

/* From the controls to a plan */

static gboolean
fill_command(FwRecordDialog *self, FwPlan *plan, GError **error)
{
  g_autofree char *command = fw_editable_dup_stripped(self->command);
  g_autofree char *folder = fw_editable_dup_stripped(self->folder);
  g_autofree char *environment = fw_editable_dup_stripped(self->environment);

  if (!command)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("There is no command. Type one as you would in a terminal, or choose a "
                     "running process."));
  return fw_plan_set_typed_command(plan, command, folder, environment, error);
}

/* A thread's number takes precedence over the selected process. */
static gboolean
fill_running_task(FwRecordDialog *self, FwPlan *plan, GError **error)
{
  g_autofree char *thread = fw_editable_dup_stripped(self->thread);
  guint64 tid;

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
fill_target(FwRecordDialog *self, FwPlan *plan, GError **error)
{
  if (target_is(self, "command"))
    return fill_command(self, plan, error);
  if (target_is(self, "machine")) {
    g_autofree char *cgroup = fw_editable_dup_stripped(self->cgroup);

    fw_plan_set_machine(plan, cgroup);
    return TRUE;
  }
  return fill_running_task(self, plan, error);
}

static gboolean
check_cpus(const char *list, GError **error)
{
  g_autoptr(GArray) cpus = fw_cpus_online(list, error);

  return cpus != NULL;
}

static gboolean
fill_heap(FwRecordDialog *self, FwPlan *plan, GError **error)
{
  if (!gtk_switch_get_active(self->heap))
    return TRUE;
  if (!fw_request_has_task(plan->request))
    return fw_fail(error, FW_ERROR_TARGET,
                   _("The heap is recorded for one program. Choose a command or a running "
                     "process, or switch Heap off."));
  fw_plan_add_heap(plan,
                   takes_every_block(self) ? FW_HEAP_EVERY_BLOCK : FW_HEAP_DEFAULT_MEAN_BYTES);
  return TRUE;
}

static gboolean
fill_events(FwRecordDialog *self, FwPlan *plan, GError **error)
{
  if (!fw_memory_group_fill_plan(self->memory, plan, error))
    return FALSE;
  FOR_EACH_CARD (card, self) {
    if (!fw_event_card_fill_plan(card, plan, error))
      return FALSE;
  }
  if (!fw_watch_list_fill_plan(self->watches, plan, error) || !fill_heap(self, plan, error))
    return FALSE;

  if (plan->request->events->len == 0)
    return fw_fail(error, FW_ERROR_INVALID, _("There is no event to record. Add one."));
  if (gtk_switch_get_active(self->waits))
    fw_plan_add_waits(plan);
  return TRUE;
}

/* The controls that do not apply are hidden, and keep their values for the next recording. */
static gboolean
fill_simulation(FwRecordDialog *self, FwPlan *plan, GError **error)
{
  g_autofree char *duration = fw_editable_dup_stripped(self->duration);

  plan->request->call_graph = adw_combo_row_get_selected(self->call_graph);
  if (!fw_memory_group_fill_plan(self->memory, plan, error))
    return FALSE;
  if (!target_is(self, "command"))
    return fw_fail(error, FW_ERROR_TARGET,
                   _("The simulator has to start the program, so it cannot record what already "
                     "runs. Choose Command, or another source of data addresses."));
  if (plan->request->call_graph == FW_CALL_GRAPH_FP)
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("The simulator does not use frame pointers. For Stacks, choose unwind rules."));
  if (!fill_command(self, plan, error) || !fill_heap(self, plan, error))
    return FALSE;
  if (duration && !fw_plan_set_duration(plan, duration, error))
    return FALSE;
  return fw_plan_settle(plan, 0, 0, FW_KERNEL_AUTO, error);
}

static gboolean
fill_plan(FwRecordDialog *self, FwPlan *plan, GError **error)
{
  g_autofree char *duration = fw_editable_dup_stripped(self->duration);
  FwKernelMode kernel = adw_combo_row_get_selected(self->kernel);

  plan->wants_jit_names = gtk_switch_get_active(self->jit_names);
  plan->request->omits_code = gtk_switch_get_active(self->no_code);
  plan->request->omits_arguments = gtk_switch_get_active(self->no_arguments);
  if (fw_memory_group_is_simulated(self->memory))
    return fill_simulation(self, plan, error);

  plan->request->cpus = fw_editable_dup_stripped(self->cpus);
  plan->request->call_graph = adw_combo_row_get_selected(self->call_graph);
  plan->unprivileged = gtk_switch_get_active(self->unprivileged);

  if (!fill_target(self, plan, error))
    return FALSE;
  if (!check_cpus(plan->request->cpus, error))
    return FALSE;
  if (duration && !fw_plan_set_duration(plan, duration, error))
    return FALSE;
  if (!fill_events(self, plan, error))
    return FALSE;

  /* Each card has set its own rate, so there is no common frequency or period. */
  return fw_plan_settle(plan, 0, 0, kernel, error);
}

/* Following the user's edits */

/* The file of the program to be recorded. NULL if the target is not one program, or not valid. */
static char *
find_target_program(FwRecordDialog *self)
{
  g_autoptr(FwPlan) plan = fw_plan_new();

  if (!fill_target(self, plan, NULL) || !fw_request_has_task(plan->request))
    return NULL;
  if (plan->argv)
    return fw_launch_find(plan->argv[0], plan->folder, plan->environment, NULL);
  return g_strdup_printf("/proc/%u/exe", plan->request->pid);
}

/* Tells the watchpoints in which program to look up their names. */
static void
on_target(FwRecordDialog *self)
{
  g_autofree char *program = NULL;

  if (!self->pmus || !gtk_widget_get_visible(GTK_WIDGET(self)))
    return;
  program = find_target_program(self);
  fw_watch_list_set_target(self->watches, program, has_bpf(self));
}

static void
start_at_target(FwRecordDialog *self)
{
  if (target_is(self, "command"))
    gtk_widget_grab_focus(GTK_WIDGET(self->command));
  else if (target_is(self, "machine"))
    gtk_widget_grab_focus(GTK_WIDGET(self->cgroup));
  else
    gtk_widget_grab_focus(GTK_WIDGET(self->processes));
  fw_scroller_go_to_top(self->scroller);
}

static void
on_page(FwRecordDialog *self)
{
  on_target(self);
  if (gtk_widget_get_visible(GTK_WIDGET(self)))
    start_at_target(self);
}

static void
on_process(FwRecordDialog *self)
{
  fw_form_problem_show(self->problem, NULL);
  on_target(self);
}

static void
on_privileges(FwRecordDialog *self)
{
  on_target(self);
  FOR_EACH_CARD (card, self) {
    fw_event_card_set_has_bpf(card, has_bpf(self));
  }
}

/* Events, waits and watchpoints would measure the simulator, which sees neither the kernel nor the
 * CPUs. They keep their values while they are hidden. */
static void
on_memory_source(FwRecordDialog *self)
{
  gboolean measures = !fw_memory_group_is_simulated(self->memory);

  gtk_widget_set_visible(GTK_WIDGET(self->events_group), measures);
  gtk_widget_set_visible(self->waits_group, measures);
  gtk_widget_set_visible(GTK_WIDGET(self->watches), measures);
  gtk_widget_set_visible(GTK_WIDGET(self->kernel), measures);
  gtk_widget_set_visible(GTK_WIDGET(self->cpus), measures);
  gtk_widget_set_visible(self->unprivileged_row, measures);
}

static void
on_heap(FwRecordDialog *self)
{
  const char *subtitle;

  if (!gtk_switch_get_active(self->heap))
    subtitle = _("Who allocates memory, who holds it, and what is never freed");
  else if (takes_every_block(self))
    subtitle = _("Exact, but slow for a program that allocates often");
  else
    subtitle = _("Estimates of who allocates and holds memory");
  adw_action_row_set_subtitle(self->heap_row, subtitle);
}

/* NULL for the default event. Waits add up with a clock, and not with cycles. */
static const char *
name_next_event(FwRecordDialog *self)
{
  if (gtk_widget_get_first_child(GTK_WIDGET(self->events)))
    return SECOND_EVENT;
  return gtk_switch_get_active(self->waits) ? "cpu-clock" : NULL;
}

static FwEventCard *
add_event_card(FwRecordDialog *self)
{
  FwEventCard *card = fw_event_card_new(self->pmus, self->catalog, name_next_event(self));

  gtk_box_append(self->events, GTK_WIDGET(card));
  fw_event_card_set_has_bpf(card, has_bpf(self));
  return card;
}

static void
on_add_event(FwRecordDialog *self)
{
  gtk_widget_child_focus(GTK_WIDGET(add_event_card(self)), GTK_DIR_TAB_FORWARD);
}

static void
on_program_chosen(gpointer widget, const char *path, const char *detail)
{
  g_autofree char *word = fw_command_quote_path(path);

  gtk_editable_set_text(FW_RECORD_DIALOG(widget)->command, word);
}

static void
on_choose_program(FwRecordDialog *self)
{
  /* Without a detail, the chooser would list only sessions. */
  fw_choose_file(self, _("Choose a Program"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_program_chosen,
                 "program");
}

static void
on_folder_chosen(gpointer widget, const char *path, const char *detail)
{
  gtk_editable_set_text(FW_RECORD_DIALOG(widget)->folder, path);
}

static void
on_choose_folder(FwRecordDialog *self)
{
  fw_choose_file(self, _("Choose a Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                 on_folder_chosen, NULL);
}

/* The remembered settings */

static void
bind_setting(FwRecordDialog *self, const char *key, gpointer control, const char *property)
{
  g_settings_bind(self->settings, key, control, property, FW_BIND_OWN);
}

static void
restore_event_cards(FwRecordDialog *self)
{
  g_autoptr(GVariant) events = g_settings_get_value(self->settings, "events");
  g_autoptr(GVariant) title = g_settings_get_user_value(self->settings, "title");
  gboolean has_recorded_before = title != NULL;

  fw_box_clear(self->events);
  /* A recording of only memory or watchpoints leaves no cards, and then none is added. */
  if (!has_recorded_before)
    add_event_card(self);

  for (gsize i = 0; i < g_variant_n_children(events); i++) {
    g_autoptr(GVariant) event = g_variant_get_child_value(events, i);

    fw_event_card_restore(add_event_card(self), event);
  }
}

static void
restore_settings(FwRecordDialog *self)
{
  g_autoptr(GVariant) memory = g_settings_get_value(self->settings, "memory");
  g_autoptr(GVariant) watches = g_settings_get_value(self->settings, "watchpoints");

  bind_setting(self, "target", self->targets, "visible-child-name");
  bind_setting(self, "command", self->command, "text");
  bind_setting(self, "folder", self->folder, "text");
  bind_setting(self, "environment", self->environment, "text");
  bind_setting(self, "cgroup", self->cgroup, "text");
  bind_setting(self, "cpus", self->cpus, "text");
  bind_setting(self, "duration", self->duration, "text");
  bind_setting(self, "call-graph", self->call_graph, "selected");
  bind_setting(self, "kernel", self->kernel, "selected");
  bind_setting(self, "unprivileged", self->unprivileged, "active");
  bind_setting(self, "jit-names", self->jit_names, "active");
  bind_setting(self, "no-code", self->no_code, "active");
  bind_setting(self, "waits", self->waits, "active");
  bind_setting(self, "heap", self->heap, "active");
  bind_setting(self, "heap-blocks", self->heap_blocks, "selected");
  bind_setting(self, "no-arguments", self->no_arguments, "active");
  bind_setting(self, "caches", fw_memory_group_get_caches(self->memory), "text");

  restore_event_cards(self);
  fw_memory_group_restore(self->memory, memory);
  fw_watch_list_restore(self->watches, watches);
}

static void
save_settings(FwRecordDialog *self, const FwPlan *plan)
{
  GVariantBuilder events = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(sdus)"));
  /* The welcome page shows this under Record Again. */
  g_autofree char *title =
      fw_printable(plan->argv ? gtk_editable_get_text(self->command) : plan->request->description);

  FOR_EACH_CARD (card, self) {
    g_variant_builder_add_value(&events, fw_event_card_save(card));
  }
  g_settings_set_string(self->settings, "title", title);
  g_settings_set_value(self->settings, "events", g_variant_builder_end(&events));
  g_settings_set_value(self->settings, "memory", fw_memory_group_save(self->memory));
  g_settings_set_value(self->settings, "watchpoints", fw_watch_list_save(self->watches));
  g_settings_apply(self->settings);
}

/* The dialog as a whole */

static void
fit_to_parent(FwRecordDialog *self)
{
  GtkWindow *parent = gtk_window_get_transient_for(GTK_WINDOW(self));
  int height = gtk_widget_get_height(GTK_WIDGET(parent)) - HEIGHT_MARGIN;

  gtk_window_set_default_size(GTK_WINDOW(self), DIALOG_WIDTH,
                              CLAMP(height, MIN_DIALOG_HEIGHT, MAX_DIALOG_HEIGHT));
}

void
fw_record_dialog_present(FwRecordDialog *self, const GError *error)
{
  g_autofree char *message = error ? fw_in_dialog_words(error->message) : NULL;
  gboolean was_open = gtk_widget_get_visible(GTK_WIDGET(self));

  fw_form_problem_show(self->problem, message);
  /* After the first time, it keeps the size that the user has given it. */
  if (!gtk_widget_get_realized(GTK_WIDGET(self)))
    fit_to_parent(self);
  gtk_window_present(GTK_WINDOW(self));

  on_target(self);
  if (!was_open)
    start_at_target(self);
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
  save_settings(self, plan);
  gtk_widget_set_visible(self->from_file, FALSE);
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
  g_signal_emit_by_name(self, "planned", g_steal_pointer(&plan));
}

void
fw_record_dialog_add_watchpoint(FwRecordDialog *self, const char *name)
{
  fw_memory_group_set_simulated(self->memory, FALSE);
  fw_watch_list_add(self->watches, name);
}

void
fw_record_dialog_add_memory(FwRecordDialog *self)
{
  fw_memory_group_switch_on(self->memory);
}

void
fw_record_dialog_add_waits(FwRecordDialog *self)
{
  fw_memory_group_set_simulated(self->memory, FALSE);
  gtk_switch_set_active(self->waits, TRUE);
}

void
fw_record_dialog_add_heap(FwRecordDialog *self)
{
  gtk_switch_set_active(self->heap, TRUE);
}

void
fw_record_dialog_choose_simulation(FwRecordDialog *self)
{
  gtk_stack_set_visible_child_name(self->targets, "command");
  gtk_widget_grab_focus(GTK_WIDGET(self->command));
  fw_memory_group_set_simulated(self->memory, TRUE);
}

static void
set_command(FwRecordDialog *self, const char *command, const char *folder, const char *environment)
{
  g_autoptr(GVariant) no_watchpoints = g_variant_ref_sink(g_variant_new("a(sus)", NULL));

  gtk_stack_set_visible_child_name(self->targets, "command");
  if (strcmp(gtk_editable_get_text(self->command), command) != 0)
    fw_watch_list_restore(self->watches, no_watchpoints);
  gtk_editable_set_text(self->command, command);
  gtk_editable_set_text(self->folder, folder ? folder : "");
  gtk_editable_set_text(self->environment, environment ? environment : "");
}

void
fw_record_dialog_set_own_command(FwRecordDialog *self, const FwPlan *plan)
{
  g_autofree char *command = fw_command_describe(plan->argv);
  g_autofree char *environment = plan->environment ? fw_command_describe(plan->environment) : NULL;
  g_autoptr(FwPlan) typed = fw_plan_new();

  /* If the dialog still has the command, it keeps the user's own spelling. */
  if (target_is(self, "command") && fill_command(self, typed, NULL) &&
      g_strcmp0(typed->folder, plan->folder) == 0 &&
      g_strv_equal((const char *const *)typed->argv, (const char *const *)plan->argv))
    return;
  set_command(self, command, plan->folder, environment);
}

/* An entry shows only the start of a long text, and hides control characters. */
static void
show_whole_command(FwRecordDialog *self, const char *command, const char *folder)
{
  g_autofree char *quoted_folder = folder ? fw_command_quote_path(folder) : NULL;
  g_autofree char *line =
      folder ? g_strdup_printf("cd %s && %s", quoted_folder, command) : g_strdup(command);
  g_autofree char *text = fw_printable(line);

  gtk_label_set_text(self->whole_command, text);
  gtk_widget_set_visible(self->from_file, TRUE);
  fw_scroller_go_to_top(self->scroller);
}

static gboolean
is_whole_text(const char *text)
{
  return strlen(text) < FW_MAX_DESCRIBED_BYTES && g_utf8_validate(text, -1, NULL);
}

void
fw_record_dialog_propose_command(FwRecordDialog *self, const char *command, const char *folder)
{
  if (fw_is_sandboxed())
    return;
  if (!is_whole_text(command) || (folder && !is_whole_text(folder))) {
    fw_form_problem_show(self->problem,
                         _("The session’s command is too long to have been kept, or is not "
                           "text. Type the command to record."));
    return;
  }
  set_command(self, command, folder, NULL);
  show_whole_command(self, command, folder);
}

/* Record Again submits the dialog unseen, so a command that the user has declined must not stay. */
static gboolean
on_close(FwRecordDialog *self)
{
  if (gtk_widget_get_visible(self->from_file)) {
    gtk_widget_set_visible(self->from_file, FALSE);
    g_settings_revert(self->settings);
    restore_settings(self);
  }
  return FALSE;
}

/* From inside a sandbox, no command can be started. */
static void
adapt_to_sandbox(FwRecordDialog *self)
{
  gboolean is_sandboxed = fw_is_sandboxed();
  GtkWidget *command_page = gtk_stack_get_child_by_name(self->targets, "command");

  gtk_widget_set_visible(self->sandbox, is_sandboxed);
  gtk_widget_set_visible(command_page, !is_sandboxed);
  gtk_stack_page_set_visible(gtk_stack_get_page(self->targets, command_page), !is_sandboxed);
}

static void
finalize(GObject *object)
{
  FwRecordDialog *self = FW_RECORD_DIALOG(object);

  g_object_unref(self->settings);
  g_ptr_array_unref(self->pmus);
  g_ptr_array_unref(self->catalog);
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
  FW_CHILD(FwRecordDialog, from_file);
  FW_CHILD(FwRecordDialog, whole_command);
  FW_CHILD(FwRecordDialog, scroller);
  FW_CHILD(FwRecordDialog, targets);
  FW_CHILD(FwRecordDialog, command);
  FW_CHILD(FwRecordDialog, folder);
  FW_CHILD(FwRecordDialog, environment);
  FW_CHILD(FwRecordDialog, thread);
  FW_CHILD(FwRecordDialog, cgroup);
  FW_CHILD(FwRecordDialog, cpus);
  FW_CHILD(FwRecordDialog, duration);
  FW_CHILD(FwRecordDialog, processes);
  FW_CHILD(FwRecordDialog, events_group);
  FW_CHILD(FwRecordDialog, events);
  FW_CHILD(FwRecordDialog, waits_group);
  FW_CHILD(FwRecordDialog, waits);
  FW_CHILD(FwRecordDialog, heap_row);
  FW_CHILD(FwRecordDialog, heap);
  FW_CHILD(FwRecordDialog, heap_blocks);
  FW_CHILD(FwRecordDialog, watches);
  FW_CHILD(FwRecordDialog, memory);
  FW_CHILD(FwRecordDialog, call_graph);
  FW_CHILD(FwRecordDialog, kernel);
  FW_CHILD(FwRecordDialog, jit_names);
  FW_CHILD(FwRecordDialog, no_code);
  FW_CHILD(FwRecordDialog, no_arguments);
  FW_CHILD(FwRecordDialog, unprivileged_row);
  FW_CHILD(FwRecordDialog, unprivileged);
  FW_CALLBACK(fw_record_dialog_submit);
  FW_CALLBACK(on_close);
  FW_CALLBACK(on_target);
  FW_CALLBACK(on_page);
  FW_CALLBACK(on_process);
  FW_CALLBACK(on_memory_source);
  FW_CALLBACK(on_heap);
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
  fw_keep_focus_in_sight(GTK_WINDOW(self));
  fw_scroller_follow_focus(self->scroller, FOCUS_MARGIN);
  fw_form_problem_attach(self->problem, GTK_WIDGET(self->scroller));
  self->pmus = fw_pmus_load(FW_PMU_FOLDER);
  self->catalog = fw_event_catalog(self->pmus, FW_CATALOG_TRACEPOINTS);
  self->settings = fw_settings_new("recording");
  g_settings_delay(self->settings);
  restore_settings(self);
  on_heap(self);
  adapt_to_sandbox(self);
}
