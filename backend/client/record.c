/* A simulation needs no helper, and is left to simulate.c. For any other plan, fw_record() holds
 * the command, prepares the session's file, and deals with both afterwards. In between,
 * record_through_helper() gets the samples written. */
#include "client/record.h"

#include "client/command.h"
#include "client/destination.h"
#include "client/place.h"
#include "client/remote.h"
#include "client/simulate.h"
#include "session/folder.h"

#include <fcntl.h>
#include <locale.h>

typedef struct {
  FwPlan *plan;
  const FwRecordObserver *observer;
  FwOutcome *outcome;
  FwDestination *destination;
  FwCommand *command; /* or NULL */
  FwRemote *remote;   /* while a helper records */
  gboolean is_stopping;
} Recording;

/* @wait_status is NULL unless the reason is that the command ended. */
static void
stop(Recording *recording, const int *wait_status)
{
  if (recording->is_stopping)
    return;
  recording->is_stopping = TRUE;
  recording->outcome->command_ended = wait_status != NULL;
  fw_remote_stop(recording->remote, wait_status);
}

static gboolean
on_stop_requested(GCancellable *cancellable, gpointer recording)
{
  stop(recording, NULL);
  return G_SOURCE_REMOVE;
}

static void
on_command_end(int wait_status, gpointer data)
{
  Recording *recording = data;

  recording->outcome->wait_status = wait_status;
  stop(recording, &wait_status);
}

/* Sends the plan's request, with the descriptors and the locale that a plan does not have. */
static FwRemote *
start_remote(const Recording *recording, GError **error)
{
  const FwPlan *plan = recording->plan;
  const FwRemoteOptions options = {
      .unprivileged = plan->unprivileged,
      .auth_seconds = plan->auth_seconds,
      .cancellable = recording->observer->stop,
  };
  g_autofree char *locale = g_strdup(setlocale(LC_MESSAGES, NULL));
  FwRequest request = *plan->request; /* borrows all that it points to */
  fw_autofd int program_fd = -1;

  if (recording->command) {
    const FwLaunch *launch = fw_command_launch(recording->command);

    program_fd = open(launch->path, O_RDONLY | O_CLOEXEC);
    if (request.target == FW_TARGET_COMMAND)
      request.pidfd = launch->pidfd;
  }
  request.locale = locale;
  request.session_fd = recording->destination->fd;
  request.program_fd = program_fd;
  return fw_remote_start(&request, &options, error);
}

/* Lets the command run, now that the events are armed. */
static gboolean
begin(Recording *recording, GError **error)
{
  if (g_cancellable_is_cancelled(recording->observer->stop)) {
    stop(recording, NULL);
  } else if (recording->command &&
             !fw_command_run(recording->command, on_command_end, recording, error)) {
    stop(recording, NULL);
    return FALSE;
  }
  fw_destination_start(recording->destination);
  return TRUE;
}

/* Passes each status to the observer until the last one, which stays in the outcome. */
static gboolean
report_progress(Recording *recording, GError **error)
{
  const FwRecordObserver *observer = recording->observer;

  for (;;) {
    gboolean is_last;
    FwStatus *status = fw_remote_next_status(recording->remote, &is_last, error);

    if (!status)
      return FALSE;
    g_clear_pointer(&recording->outcome->status, fw_status_free);
    recording->outcome->status = status;
    if (is_last)
      return TRUE;
    observer->progress(status, recording->destination->path, observer->data);
  }
}

static void
record_through_helper(Recording *recording, GError **error)
{
  g_autoptr(GSource) stop_source = NULL;

  recording->remote = start_remote(recording, error);
  if (!recording->remote)
    return;
  stop_source = g_cancellable_source_new(recording->observer->stop);
  g_source_set_callback(stop_source, G_SOURCE_FUNC(on_stop_requested), recording, NULL);
  g_source_attach(stop_source, g_main_context_get_thread_default());
  /* Even if the command cannot run, the recorder must finish before its file is removed. */
  if (begin(recording, error))
    report_progress(recording, error);
  else
    report_progress(recording, NULL);
  g_source_destroy(stop_source);
  g_clear_pointer(&recording->remote, fw_remote_free);
}

/* Completes the outcome and the session's file. *@error may be set already, and then it is kept. */
static void
finish(Recording *recording, GError **error)
{
  FwOutcome *outcome = recording->outcome;

  if (recording->command)
    outcome->running_pid = fw_command_terminate(recording->command);
  if (!recording->destination->has_started) {
    g_clear_pointer(&outcome->status, fw_status_free);
    return;
  }
  if (!outcome->status)
    outcome->status = fw_status_new();
  if (!*error)
    *error = g_steal_pointer(&outcome->status->error);
  if (!*error && recording->plan->request->target == FW_TARGET_COMMAND)
    fw_session_add_folder(recording->destination->path, recording->plan->folder);
  fw_destination_finish(recording->destination, *error ? NULL : error);
}

/* The session keeps this description, so it has arguments only if it may. */
static void
describe_target(FwPlan *plan)
{
  FwRequest *request = plan->request;
  char *program[] = {plan->argv ? plan->argv[0] : NULL, NULL};

  if (!request->description && plan->argv) {
    request->description = fw_command_describe(request->omits_arguments ? program : plan->argv);
  } else if (request->omits_arguments && request->target == FW_TARGET_PROCESS) {
    g_free(request->description);
    request->description = g_strdup_printf(_("Process %u"), request->pid);
  } else if (request->omits_arguments && request->target == FW_TARGET_THREAD) {
    g_free(request->description);
    request->description = g_strdup_printf(_("Thread %u"), request->pid);
  }
}

gboolean
fw_record(FwPlan *plan, const FwRecordObserver *observer, FwOutcome *outcome, GError **error)
{
  g_autoptr(FwCommand) command = NULL;
  g_autoptr(FwDestination) destination = NULL;
  FwLaunch *launch = NULL;
  GError *first_error = NULL;
  Recording recording;

  describe_target(plan);
  if (fw_plan_is_simulated(plan))
    return fw_simulate(plan, observer, outcome, error);

  /* The command is forked first, so that it holds none of the descriptors that follow. */
  if (plan->argv) {
    command = fw_command_hold(plan, error);
    if (!command)
      return FALSE;
    launch = fw_command_launch(command);
  }
  destination = fw_destination_new_for_recorder(plan->output, plan->replace, error);
  if (!destination)
    return FALSE;
  if (!fw_place_watches(plan->request, launch, error) ||
      !fw_place_allocator(plan->request, launch, error))
    return FALSE;

  recording = (Recording){
      .plan = plan,
      .observer = observer,
      .outcome = outcome,
      .destination = destination,
      .command = command,
  };
  record_through_helper(&recording, &first_error);
  finish(&recording, &first_error);
  if (first_error) {
    g_propagate_error(error, first_error);
    return FALSE;
  }
  return TRUE;
}
