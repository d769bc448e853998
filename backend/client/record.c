/* A simulation needs no helper, and is left to simulate.c. For any other plan, fw_record() holds
 * the command, prepares the session's file, and deals with both afterwards. In between,
 * record_through_helper() gets the samples written. */
#include "client/record.h"

#include "client/command.h"
#include "client/destination.h"
#include "client/jit-names.h"
#include "client/place.h"
#include "client/preload.h"
#include "client/remote.h"
#include "client/simulate.h"
#include "system/processes.h"

#include <fcntl.h>
#include <locale.h>
#include <sys/resource.h>

#define LEAST_DESCRIPTORS 64

typedef struct {
  FwPlan *plan;
  const FwRecordObserver *observer;
  FwOutcome *outcome;
  FwDestination *destination;
  FwCommand *command; /* or NULL */
  FwPreload *preload; /* NULL unless a library follows its allocations */
  FwPlacing *placing;
  FwRemote *remote; /* while a helper records */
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

/* Says in the session why a command's allocations are followed in the costly way. */
static void
note_probes(FwRequest *request, const char *reason)
{
  g_autofree char *before = request->note;
  g_autofree char *note = g_strdup_printf(
      _("%s So probes follow its allocations, and not the preloaded library."), reason);

  request->note = before ? g_strjoin(" ", before, note, NULL) : g_steal_pointer(&note);
}

/* To probe a process that could gain privileges takes the wider action. */
static void
prepare_for_probes(FwLaunch *launch)
{
  launch->forgoes_privileges = geteuid() != 0;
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
  if (recording->preload)
    request.heap_memory_fd = recording->preload->memory_fd;
  request.locale = locale;
  request.session_fd = recording->destination->fd;
  request.program_fd = program_fd;
  return fw_remote_start(&request, &options, error);
}

/* A helper that does not know the library's memory refuses it by name. The library then finds that
 * nobody reads it, and does nothing. */
static FwRemote *
start_on_any_helper(Recording *recording, GError **error)
{
  FwRequest *request = recording->plan->request;
  g_autoptr(GError) cause = NULL;
  FwRemote *remote = start_remote(recording, &cause);
  FwLaunch *launch;

  if (remote)
    return remote;
  if (!recording->preload || !g_error_matches(cause, FW_ERROR, FW_ERROR_INVALID) ||
      !strstr(cause->message, "heap-memory")) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
  }
  recording->preload = NULL;
  launch = fw_command_launch(recording->command);
  note_probes(request, _("The helper is of another version than the program that started the "
                         "command."));
  prepare_for_probes(launch);
  if (!fw_place_allocator(recording->placing, error))
    return NULL;
  return start_remote(recording, error);
}

/* Lets the command run, now that the events are armed. */
static gboolean
begin(Recording *recording, GError **error)
{
  if (g_cancellable_is_cancelled(recording->observer->stop)) {
    stop(recording, NULL);
    return fw_fail(error, FW_ERROR_CANCELLED, _("Cancelled before the recording started."));
  }
  if (!fw_placing_start(recording->placing, error) ||
      (recording->command &&
       !fw_command_run(recording->command, on_command_end, recording, error))) {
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
    fw_destination_check(recording->destination, observer);
    observer->progress(status, recording->destination->path, observer->data);
  }
}

static void
record_through_helper(Recording *recording, GError **error)
{
  g_autoptr(GSource) stop_source = NULL;

  recording->remote = start_on_any_helper(recording, error);
  if (!recording->remote)
    return;
  stop_source = g_cancellable_source_new(recording->observer->stop);
  g_source_set_callback(stop_source, G_SOURCE_FUNC(on_stop_requested), recording, NULL);
  g_source_attach(stop_source, g_main_context_get_thread_default());
  /* Even if the command cannot run, the recorder must finish before its file is removed. */
  if (begin(recording, error))
    recording->destination->may_be_written = !report_progress(recording, error);
  else
    report_progress(recording, NULL);
  g_source_destroy(stop_source);
  g_clear_pointer(&recording->remote, fw_remote_free);
}

/* Completes the outcome and the session's file. *@error may be set already, and then it is kept. */
static void
finish(Recording *recording, GError **error)
{
  const FwRecordObserver *observer = recording->observer;
  FwDestination *destination = recording->destination;
  FwOutcome *outcome = recording->outcome;
  g_autoptr(GError) file_error = NULL;

  if (!destination->has_started) {
    g_clear_pointer(&outcome->status, fw_status_free);
    return;
  }
  if (!outcome->status)
    outcome->status = fw_status_new();
  if (!*error)
    *error = g_steal_pointer(&outcome->status->error);
  fw_destination_finish(destination, observer, recording->plan, outcome, &file_error);
  if (recording->command)
    outcome->running_pid = fw_command_conclude(recording->command, *error, observer);
  if (!*error)
    *error = g_steal_pointer(&file_error);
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

/* Leaves *@preload NULL if the library is not needed, or if probes must take its place. */
static gboolean
choose_preload(FwPlan *plan, FwPreload **preload, GError **error)
{
  FwRequest *request = plan->request;
  g_autoptr(GError) obstacle = NULL;

  if (request->target != FW_TARGET_COMMAND || !fw_allocator_is_followed(&request->allocator))
    return TRUE;
  *preload = fw_preload_new(plan, &obstacle);
  if (*preload)
    return TRUE;
  if (plan->unprivileged)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("%s So only probes can follow its allocations. Record without "
                     "--unprivileged."),
                   obstacle->message);
  note_probes(request, obstacle->message);
  return TRUE;
}

/* With too few descriptors, any step may fail, and would blame something else. */
static gboolean
check_surroundings(GError **error)
{
  struct rlimit limit;

  if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < LEAST_DESCRIPTORS)
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("The limit on open files is %d, and a recording needs %d. Raise it with "
                     "“ulimit -n”."),
                   (int)limit.rlim_cur, LEAST_DESCRIPTORS);
  return fw_proc_check(error);
}

gboolean
fw_record(FwPlan *plan, const FwRecordObserver *observer, FwOutcome *outcome, GError **error)
{
  g_autoptr(FwPreload) preload = NULL;
  g_autoptr(FwCommand) command = NULL;
  g_autoptr(FwDestination) destination = NULL;
  g_auto(FwPlacing) placing = {.request = plan->request, .has_bpf = !plan->unprivileged};
  GError *first_error = NULL;
  Recording recording;

  if (!check_surroundings(error))
    return FALSE;
  describe_target(plan);
  if (plan->wants_jit_names && plan->argv)
    fw_plan_ask_for_jit_names(plan);
  if (fw_plan_is_simulated(plan))
    return fw_simulate(plan, observer, outcome, error);

  if (!choose_preload(plan, &preload, error))
    return FALSE;
  /* The command is forked first, so that it holds none of the descriptors that follow. */
  if (plan->argv) {
    command = fw_command_hold(plan, preload ? preload->variables : NULL, error);
    if (!command)
      return FALSE;
    placing.launch = fw_command_launch(command);
    if (!preload && fw_allocator_is_followed(&plan->request->allocator))
      prepare_for_probes(placing.launch);
  }
  destination = fw_destination_new_for_recorder(plan->output, plan->replace, error);
  if (!destination)
    return FALSE;
  if (!fw_place_watches(&placing, error))
    return FALSE;
  if (!preload && !fw_place_allocator(&placing, error))
    return FALSE;

  recording = (Recording){
      .plan = plan,
      .observer = observer,
      .outcome = outcome,
      .destination = destination,
      .command = command,
      .preload = preload,
      .placing = &placing,
  };
  record_through_helper(&recording, &first_error);
  fw_placing_clear(&placing);
  finish(&recording, &first_error);
  if (first_error) {
    g_propagate_error(error, first_error);
    return FALSE;
  }
  return TRUE;
}
