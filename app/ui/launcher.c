#include "ui/launcher.h"

#include "base/text.h"
#include "session/folder.h"
#include "ui/common/dialogs.h"
#include "ui/common/settings.h"
#include "ui/record/record-dialog.h"
#include "ui/record/rerun.h"
#include "ui/welcome/demo.h"

struct FwLauncher {
  GtkWindow *window; /* its owner */
  FwLaunchFunc launch;
  FwRecordDialog *dialog; /* NULL until it is first needed */

  /* The latest recording. */
  gboolean has_recorded;
  FwOccasion occasion;
  FwPlan *command; /* or NULL */
};

FwLauncher *
fw_launcher_new(GtkWindow *window, FwLaunchFunc launch)
{
  FwLauncher *self = g_new(FwLauncher, 1);

  *self = (FwLauncher){.window = window, .launch = launch};
  return self;
}

void
fw_launcher_free(FwLauncher *self)
{
  g_clear_pointer(&self->command, fw_plan_free);
  g_free(self);
}

/* Takes over @plan. */
static void
start(FwLauncher *self, FwPlan *plan, FwOccasion occasion)
{
  self->has_recorded = TRUE;
  self->occasion = occasion;
  g_clear_pointer(&self->command, fw_plan_free);
  self->command = fw_rerun_copy(plan);
  if (occasion == FW_FROM_DEMO)
    self->command->caches = g_strdup(FW_DEMO_CACHES);
  self->launch(self->window, plan);
}

FwOccasion
fw_launcher_get_occasion(FwLauncher *self)
{
  return self->occasion;
}

FwPlan *
fw_launcher_copy_command(FwLauncher *self)
{
  return self->command ? fw_rerun_copy(self->command) : NULL;
}

void
fw_launcher_report_failed_start(FwLauncher *self, const GError *error)
{
  if (error->code == FW_ERROR_CANCELLED)
    return;
  /* The dialog comes back so that the user can correct it, if there was one. */
  if (self->occasion == FW_FROM_DIALOG)
    fw_record_dialog_present(self->dialog, error);
  else
    fw_show_error(self->window, _("Could Not Record"), error);
}

/* The dialog */

static void
on_planned(FwLauncher *self, FwPlan *plan)
{
  start(self, plan, FW_FROM_DIALOG);
}

static FwRecordDialog *
dialog_of(FwLauncher *self)
{
  if (!self->dialog) {
    self->dialog = g_object_new(FW_TYPE_RECORD_DIALOG, "transient-for", self->window, NULL);
    g_signal_connect_swapped(self->dialog, "planned", G_CALLBACK(on_planned), self);
  }
  return self->dialog;
}

void
fw_launcher_ask(FwLauncher *self)
{
  fw_record_dialog_present(dialog_of(self), NULL);
}

static void
fill_in_command(FwRecordDialog *dialog, FwDocument *document)
{
  const FwProfile *profile = fw_document_get_selection(document)->profile;
  const char *command = fw_profile_meta(profile, FW_META_COMMAND);
  const FwPlan *own = fw_document_get_own_command(document);

  if (own)
    fw_record_dialog_set_own_command(dialog, own);
  else if (command)
    fw_record_dialog_propose_command(dialog, command, fw_profile_meta(profile, FW_META_FOLDER));
}

static FwRecordDialog *
present_dialog_for(FwLauncher *self, FwDocument *document, const GError *error)
{
  FwRecordDialog *dialog = dialog_of(self);

  fw_record_dialog_present(dialog, error);
  if (document)
    fill_in_command(dialog, document);
  return dialog;
}

void
fw_launcher_ask_for_watchpoint(FwLauncher *self, FwDocument *document, const char *name)
{
  fw_record_dialog_add_watchpoint(present_dialog_for(self, document, NULL), name);
}

void
fw_launcher_ask_for_memory(FwLauncher *self, FwDocument *document)
{
  fw_record_dialog_add_memory(present_dialog_for(self, document, NULL));
}

void
fw_launcher_ask_for_waits(FwLauncher *self, FwDocument *document)
{
  fw_record_dialog_add_waits(present_dialog_for(self, document, NULL));
}

void
fw_launcher_ask_for_heap(FwLauncher *self, FwDocument *document)
{
  fw_record_dialog_add_heap(present_dialog_for(self, document, NULL));
}

/* Without the dialog */

void
fw_launcher_simulate(FwLauncher *self, FwDocument *document)
{
  const FwPlan *own = document ? fw_document_get_own_command(document) : NULL;
  g_autoptr(GError) error = NULL;
  FwPlan *plan = own ? fw_rerun_simulated(own, &error) : NULL;

  if (plan)
    start(self, plan, FW_FROM_OFFER);
  else
    fw_record_dialog_choose_simulation(present_dialog_for(self, document, error));
}

void
fw_launcher_run_demo(FwLauncher *self)
{
  g_autoptr(GError) error = NULL;
  FwPlan *plan = fw_demo_plan(&error);

  if (plan)
    start(self, plan, FW_FROM_DEMO);
  else
    fw_show_error(self->window, _("Could Not Record"), error);
}

/* Repeating */

static void
simulate_again(FwLauncher *self)
{
  g_autoptr(GError) error = NULL;
  FwPlan *plan = fw_rerun_simulated(self->command, &error);

  if (plan)
    start(self, plan, FW_FROM_OFFER);
  else
    fw_show_error(self->window, _("Could Not Record"), error);
}

/* The demo and an offered simulation are repeated only while a session is open, since the welcome
 * page names the dialog's recording. */
void
fw_launcher_repeat(FwLauncher *self, FwDocument *document)
{
  if (!document || self->occasion == FW_FROM_DIALOG)
    fw_record_dialog_submit(dialog_of(self));
  else if (self->occasion == FW_FROM_DEMO)
    fw_launcher_run_demo(self);
  else
    simulate_again(self);
}

char *
fw_launcher_describe_repetition(FwLauncher *self, FwDocument *document)
{
  g_autoptr(GSettings) settings = fw_settings_new("recording");
  g_autofree char *title = NULL;

  if (self->occasion != FW_FROM_DIALOG) {
    title = g_strjoinv(" ", self->command->argv);
    return fw_printable(title);
  }
  if (!self->has_recorded && fw_document_get_origin(document) != FW_ORIGIN_RECORDED)
    return NULL;
  title = g_settings_get_string(settings, "title");
  return *title ? g_steal_pointer(&title) : NULL;
}
