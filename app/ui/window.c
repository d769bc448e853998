#include "ui/window.h"

#include "client/download.h"
#include "ui/common/dialogs.h"
#include "ui/common/focus.h"
#include "ui/common/settings.h"
#include "ui/launcher.h"
#include "ui/record/live-page.h"
#include "ui/runs/runs.h"
#include "ui/session/loading-page.h"
#include "ui/session/part-dialog.h"
#include "ui/session/session-page.h"
#include "ui/shortcuts.h"
#include "ui/welcome/welcome-page.h"

struct _FwWindow {
  AdwApplicationWindow parent;

  /* From the template. */
  GtkStack *pages;
  FwWelcomePage *welcome;
  FwLoadingPage *loading;
  FwLivePage *live;
  GMenuModel *app_menu;

  FwSessionPage *session; /* or NULL */
  FwLauncher *launcher;

  char *opening;                 /* the file being loaded; NULL when finding better names */
  gboolean is_opening_recording; /* that file was just recorded in this window */
  gboolean keeps_view;           /* the next session opens on the view that this one shows */

  /* These keep runs from being removed: the open one, and the one being recorded or loaded. */
  int session_hold, next_hold;
  GCancellable *trimming;
};

G_DEFINE_FINAL_TYPE(FwWindow, fw_window, ADW_TYPE_APPLICATION_WINDOW)

static FwDocument *
document_of(FwWindow *self)
{
  return self->session ? fw_session_page_get_document(self->session) : NULL;
}

static gboolean
is_recording(FwWindow *self)
{
  return gtk_stack_get_visible_child(self->pages) == GTK_WIDGET(self->live);
}

/* While the window is recording or loading, nothing else can be started. */
static void
enable_actions(FwWindow *self, gboolean is_idle)
{
  GtkWidget *widget = GTK_WIDGET(self);

  gtk_widget_action_set_enabled(widget, "win.record", is_idle);
  gtk_widget_action_set_enabled(widget, "win.record-again", is_idle);
  gtk_widget_action_set_enabled(widget, "win.demo", is_idle);
  gtk_widget_action_set_enabled(widget, "win.simulate", is_idle && self->session);
  gtk_widget_action_set_enabled(widget, "win.open", is_idle);
  gtk_widget_action_set_enabled(widget, "win.save", is_idle && self->session);
  gtk_widget_action_set_enabled(widget, "win.close-session", is_idle && self->session);
}

static void
show_page(FwWindow *self, GtkWidget *page, const char *title)
{
  gtk_stack_set_visible_child(self->pages, page);
  gtk_window_set_title(GTK_WINDOW(self), title);
}

/* That is the session if there is one, and otherwise the welcome page. */
static void
show_idle_page(FwWindow *self)
{
  fw_close(&self->next_hold);
  if (self->session) {
    g_autofree char *title =
        g_strdup_printf("%s – Flamewatch", fw_document_get_name(document_of(self)));
    g_autofree char *repetition =
        fw_launcher_describe_repetition(self->launcher, document_of(self));

    fw_session_page_offer_again(self->session, repetition);
    show_page(self, GTK_WIDGET(self->session), title);
  } else {
    show_page(self, GTK_WIDGET(self->welcome), "Flamewatch");
  }
  enable_actions(self, TRUE);
}

static void
show_loading_page(FwWindow *self)
{
  show_page(self, GTK_WIDGET(self->loading), "Flamewatch");
  enable_actions(self, FALSE);
}

static void
show_live_page(FwWindow *self)
{
  show_page(self, GTK_WIDGET(self->live), _("Recording – Flamewatch"));
  enable_actions(self, FALSE);
}

/* Leaving a session */

static void
close_session(FwWindow *self)
{
  FwSessionPage *session = self->session;

  if (!session)
    return;
  fw_document_discard(document_of(self));
  fw_close(&self->session_hold);
  self->session = NULL;
  show_idle_page(self);
  gtk_window_set_focus(GTK_WINDOW(self), NULL);
  gtk_stack_remove(self->pages, GTK_WIDGET(session));
}

static void
on_saved(FwWindow *self)
{
  fw_remember_file(fw_document_get_path(document_of(self)));
  fw_close(&self->session_hold);
  show_idle_page(self);
}

/* Runs */

static void
hold_next(FwWindow *self, const char *path)
{
  int hold = fw_run_hold(path);

  fw_close(&self->next_hold);
  self->next_hold = hold;
}

static gpointer
trim(gpointer input, GCancellable *cancellable, GError **error)
{
  fw_runs_trim(FW_RUNS_MOST, FW_RUNS_MOST_BYTES);
  return NULL;
}

/* The run that the header offers for comparing may be gone. */
static void
on_trimmed(gpointer owner, gpointer result, const GError *error)
{
  FwWindow *self = owner;

  if (self->session)
    fw_session_page_refresh_runs(self->session);
}

static void
make_room(FwWindow *self)
{
  static const FwWork work = {.run = trim, .done = on_trimmed};

  fw_work_start(&self->trimming, &work, self, NULL);
}

/* Opening */

static void
replace_session(FwWindow *self, FwDocument *document)
{
  const char *output = self->is_opening_recording ? fw_live_page_get_output(self->live) : NULL;
  gboolean is_first_of_its_kind = self->is_opening_recording && !self->keeps_view;
  FwOccasion occasion = fw_launcher_get_occasion(self->launcher);
  int hold = fw_run_hold(fw_document_get_path(document));

  if (self->session && self->keeps_view) {
    const char *view = fw_document_get_place(document_of(self))->view;

    fw_document_note_place(document, &(FwPlace){.view = view});
  }
  close_session(self);
  self->session_hold = hold;
  if (self->is_opening_recording)
    fw_document_take_own_command(document, fw_launcher_copy_command(self->launcher));
  self->session = fw_session_page_new(document, self->app_menu, output);
  g_signal_connect_swapped(self->session, "saved", G_CALLBACK(on_saved), self);
  gtk_stack_add_child(self->pages, GTK_WIDGET(self->session));
  if (is_first_of_its_kind && occasion == FW_FROM_DEMO)
    fw_session_page_introduce(self->session,
                              _("Click a finding to see its proof. Back returns here."));
  if (is_first_of_its_kind && occasion == FW_FROM_OFFER)
    gtk_widget_activate_action(GTK_WIDGET(self->session), "session.view", "s", "objects");
  if (fw_document_get_origin(document) != FW_ORIGIN_RECORDED)
    fw_remember_file(self->opening);
}

/* @part may be NULL. */
static void
start_loading(GtkWindow *window, const FwFilter *part)
{
  FwWindow *self = FW_WINDOW(window);

  hold_next(self, self->opening);
  show_loading_page(self);
  fw_loading_page_open(self->loading, self->opening, part);
}

/* The old session stays until the new one is there, so that a failure costs nothing. */
static void
on_loaded(FwWindow *self, FwDocument *document, const GError *error)
{
  if (document)
    replace_session(self, document);
  /* Only a new run pushes old ones out, and never a mere look at one. */
  if (self->is_opening_recording || !self->opening)
    make_room(self);
  self->is_opening_recording = FALSE;
  show_idle_page(self);
  if (self->opening && g_error_matches(error, FW_ERROR, FW_ERROR_TOO_LARGE))
    fw_ask_for_part(GTK_WINDOW(self), error, start_loading);
  else if (error)
    fw_show_error(self, self->opening ? _("Could Not Open the File") : _("No Better Names"), error);
}

static void
set_opening(FwWindow *self, const char *path)
{
  g_free(self->opening);
  self->opening = g_strdup(path);
}

void
fw_window_open(FwWindow *self, const char *path)
{
  if (is_recording(self))
    return;
  /* Of a session that is open in part, the user may want another part. */
  if (self->session && strcmp(path, fw_document_get_path(document_of(self))) == 0 &&
      !fw_document_get_selection(document_of(self))->profile->part)
    return;
  set_opening(self, path);
  self->keeps_view = fw_is_run(path);
  start_loading(GTK_WINDOW(self), NULL);
}

/* Recording */

static void
report_running_command(FwWindow *self)
{
  int pid = fw_live_page_get_running_pid(self->live);
  g_autoptr(GError) error = NULL;

  if (pid == 0)
    return;
  g_set_error(&error, FW_ERROR, FW_ERROR_TARGET,
              _("The recording is over, but the command still runs as process %d."), pid);
  fw_show_error(self, _("The Command Still Runs"), error);
}

/* @path is NULL if the recording never started. With both, it was cut short by @error. */
static void
on_recorded(FwWindow *self, const char *path, const GError *error)
{
  if (!path) {
    show_idle_page(self);
    fw_launcher_report_failed_start(self->launcher, error);
    return;
  }
  set_opening(self, path);
  self->is_opening_recording = TRUE;
  start_loading(GTK_WINDOW(self), NULL);
  if (error)
    fw_show_error(self, _("The Recording Ended Early"), error);
  else
    report_running_command(self);
}

static void
start_recording(gpointer window, FwPlan *plan)
{
  FwWindow *self = window;

  self->keeps_view = FALSE;
  plan->output = fw_run_new_path();
  hold_next(self, plan->output);
  show_live_page(self);
  fw_live_page_start(self->live, plan);
}

static void
record(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_launcher_ask(FW_WINDOW(widget)->launcher);
}

static void
record_watchpoint(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwWindow *self = FW_WINDOW(widget);

  fw_launcher_ask_for_watchpoint(self->launcher, document_of(self),
                                 g_variant_get_string(parameter, NULL));
}

static void
record_waits(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwWindow *self = FW_WINDOW(widget);

  fw_launcher_ask_for_waits(self->launcher, document_of(self));
}

static void
record_heap(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwWindow *self = FW_WINDOW(widget);

  fw_launcher_ask_for_heap(self->launcher, document_of(self));
}

static void
record_memory(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwWindow *self = FW_WINDOW(widget);

  fw_launcher_ask_for_memory(self->launcher, document_of(self));
}

static void
simulate(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwWindow *self = FW_WINDOW(widget);

  fw_launcher_simulate(self->launcher, document_of(self));
}

static void
record_demo(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_launcher_run_demo(FW_WINDOW(widget)->launcher);
}

static void
record_again(GtkWidget *widget, const char *action, GVariant *parameter)
{
  FwWindow *self = FW_WINDOW(widget);

  fw_launcher_repeat(self->launcher, document_of(self));
  self->keeps_view = self->session != NULL;
}

/* Other actions */

static void
open_chosen(gpointer widget, const char *path, const char *detail)
{
  fw_window_open(widget, path);
}

static void
choose_and_open(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_choose_file(widget, _("Open"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, open_chosen, NULL);
}

static void
open_path(GtkWidget *widget, const char *action, GVariant *path)
{
  fw_window_open(FW_WINDOW(widget), g_variant_get_bytestring(path));
}

static void
save(GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_widget_activate_action(GTK_WIDGET(FW_WINDOW(widget)->session), "session.save", NULL);
}

static void
on_names_answer(FwWindow *self, const char *response)
{
  gboolean downloads = strcmp(response, "download") == 0;

  if (strcmp(response, "close") == 0 || !self->session)
    return;
  set_opening(self, NULL);
  self->keeps_view = TRUE;
  show_loading_page(self);
  fw_loading_page_rename(self->loading, fw_document_get_path(document_of(self)), downloads);
}

static void
find_names(GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr(GError) error = NULL;
  const char *servers = fw_download_servers(&error);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
      GTK_WINDOW(widget), _("Find Better Names?"), servers ? NULL : error->message));

  if (servers)
    adw_message_dialog_format_body(dialog, _("Downloading sends the binaries’ build ids to %s."),
                                   servers);
  adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "local",
                                   _("_Look on This Computer"), "download", _("_Download"), NULL);
  adw_message_dialog_set_response_enabled(dialog, "download", servers != NULL);
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_names_answer), widget,
                          G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

static void
on_close_session(GtkWidget *widget, const char *action, GVariant *parameter)
{
  close_session(FW_WINDOW(widget));
}

static void
show_shortcuts(GtkWidget *widget, const char *action, GVariant *parameter)
{
  fw_show_shortcuts(GTK_WINDOW(widget));
}

static gboolean
on_drop(FwWindow *self, const GValue *value)
{
  const char *path = g_file_peek_path(g_value_get_object(value));

  if (!path || is_recording(self))
    return FALSE;
  fw_window_open(self, path);
  return TRUE;
}

/* While the window records, closing it only stops the recording, so that the user sees how that
 * has ended. */
static gboolean
close_request(GtkWindow *window)
{
  FwWindow *self = FW_WINDOW(window);

  if (is_recording(self)) {
    fw_live_page_stop(self->live);
  } else {
    close_session(self);
    gtk_window_destroy(window);
  }
  return TRUE;
}

static void
dispose(GObject *object)
{
  FwWindow *self = FW_WINDOW(object);

  fw_work_cancel(&self->trimming);
  fw_close(&self->session_hold);
  fw_close(&self->next_hold);
  G_OBJECT_CLASS(fw_window_parent_class)->dispose(object);
}

static void
finalize(GObject *object)
{
  g_free(FW_WINDOW(object)->opening);
  fw_launcher_free(FW_WINDOW(object)->launcher);
  G_OBJECT_CLASS(fw_window_parent_class)->finalize(object);
}

static void
fw_window_class_init(FwWindowClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = dispose;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GTK_WINDOW_CLASS(klass)->close_request = close_request;
  g_type_ensure(FW_TYPE_WELCOME_PAGE);
  g_type_ensure(FW_TYPE_LOADING_PAGE);
  g_type_ensure(FW_TYPE_LIVE_PAGE);
  FW_TEMPLATE("window.ui");
  FW_CHILD(FwWindow, pages);
  FW_CHILD(FwWindow, welcome);
  FW_CHILD(FwWindow, loading);
  FW_CHILD(FwWindow, live);
  FW_CHILD(FwWindow, app_menu);
  FW_CALLBACK(on_loaded);
  FW_CALLBACK(on_recorded);
  FW_ACTION("win.record", NULL, record);
  FW_ACTION("win.record-again", NULL, record_again);
  FW_ACTION("win.demo", NULL, record_demo);
  FW_ACTION("win.watch", "s", record_watchpoint);
  FW_ACTION("win.record-memory", NULL, record_memory);
  FW_ACTION("win.record-waits", NULL, record_waits);
  FW_ACTION("win.record-heap", NULL, record_heap);
  FW_ACTION("win.simulate", NULL, simulate);
  FW_ACTION("win.open", NULL, choose_and_open);
  FW_ACTION("win.open-path", "ay", open_path);
  FW_ACTION("win.names", NULL, find_names);
  FW_ACTION("win.save", NULL, save);
  FW_ACTION("win.close-session", NULL, on_close_session);
  FW_ACTION("win.shortcuts", NULL, show_shortcuts);
  FW_KEY(GDK_KEY_question, GDK_CONTROL_MASK, "win.shortcuts");
  FW_KEY(GDK_KEY_r, GDK_CONTROL_MASK, "win.record");
  FW_KEY(GDK_KEY_r, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "win.record-again");
  FW_KEY(GDK_KEY_o, GDK_CONTROL_MASK, "win.open");
  FW_KEY(GDK_KEY_s, GDK_CONTROL_MASK, "win.save");
  FW_KEY(GDK_KEY_w, GDK_CONTROL_MASK, "win.close-session");
  FW_KEY(GDK_KEY_q, GDK_CONTROL_MASK, "window.close");
}

static void
fw_window_init(FwWindow *self)
{
  GtkDropTarget *drop = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
  g_autoptr(GSettings) settings = fw_settings_new("window");
  static const char *const remembered[] = {"default-width", "default-height", "maximized"};

  self->launcher = fw_launcher_new(GTK_WINDOW(self), start_recording);
  self->session_hold = self->next_hold = -1;
  gtk_widget_init_template(GTK_WIDGET(self));
  for (guint i = 0; i < G_N_ELEMENTS(remembered); i++)
    g_settings_bind(settings, remembered[i], self, remembered[i], FW_BIND_OWN);
  fw_keep_focus_in_sight(GTK_WINDOW(self));
  fw_welcome_page_set_menu(self->welcome, self->app_menu);
  g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));
  show_idle_page(self);
}
