#include "cli/trial.h"

#include "base/output.h"
#include "session/session.h"

static void
ignore_progress(const FwStatus *status, const char *path, gpointer data)
{
}

gboolean
fw_record_trial(FwPlan *plan, const char *const *argv, FwOutcome *outcome, FwProfile **profile,
                GError **error)
{
  g_autoptr(GCancellable) stop = g_cancellable_new();
  FwRecordObserver observer = {.progress = ignore_progress, .stop = stop};
  g_autofree char *folder = NULL;
  gboolean succeeded;

  plan->argv = g_strdupv((char **)argv);
  if (!fw_plan_settle(plan, 0, 0, FW_KERNEL_NO, error))
    return FALSE;
  folder = g_dir_make_tmp("flamewatch-XXXXXX", error);
  if (!folder)
    return FALSE;
  plan->output = g_build_filename(folder, "trial", NULL);
  succeeded = fw_record(plan, &observer, outcome, error);
  if (succeeded && profile) {
    *profile = fw_session_load(plan->output, NULL, error);
    succeeded = *profile != NULL;
  }
  fw_session_remove(plan->output);
  rmdir(folder);
  return succeeded;
}
