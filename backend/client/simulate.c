#include "client/simulate.h"

#include "client/command.h"
#include "client/destination.h"
#include "simulation/simulation.h"
#include "simulation/valgrind.h"

#include <glib-unix.h>

#define COMMIT_MS 250
#define NS_PER_MS 1000000

typedef struct {
  const FwRecordObserver *observer;
  FwOutcome *outcome;
  FwSimulation *simulation;
  FwDestination *destination;
  GPtrArray *sources; /* of the main context */
  gboolean is_over;
} Run;

static void
destroy_source(gpointer source)
{
  g_source_destroy(source);
  g_source_unref(source);
}

static void
attach(Run *run, GSource *source, GSourceFunc callback)
{
  g_source_set_callback(source, callback, run, NULL);
  g_source_attach(source, g_main_context_get_thread_default());
  g_ptr_array_add(run->sources, source);
}

static void
report_progress(const Run *run)
{
  run->observer->progress(fw_simulation_status(run->simulation), run->destination->path,
                          run->observer->data);
}

/* A session that this one replaces is kept until Valgrind is known to run the program. */
static void
notice_start(Run *run)
{
  if (run->destination->has_started || !fw_simulation_has_started(run->simulation))
    return;
  fw_destination_start(run->destination);
  report_progress(run);
}

static gboolean
on_packets(int fd, GIOCondition condition, gpointer data)
{
  Run *run = data;
  gboolean may_get_more = fw_simulation_receive(run->simulation);

  notice_start(run);
  return may_get_more ? G_SOURCE_CONTINUE : G_SOURCE_REMOVE;
}

static gboolean
on_commit_due(gpointer data)
{
  Run *run = data;

  fw_simulation_commit(run->simulation, run->destination->path);
  if (run->destination->has_started) {
    fw_destination_check(run->destination, run->observer);
    report_progress(run);
  }
  if (fw_simulation_status(run->simulation)->error)
    run->is_over = TRUE;
  return G_SOURCE_CONTINUE;
}

static gboolean
on_duration_over(gpointer data)
{
  Run *run = data;

  run->is_over = TRUE;
  return G_SOURCE_REMOVE;
}

static gboolean
on_stop_requested(GCancellable *cancellable, gpointer run)
{
  return on_duration_over(run);
}

static void
on_command_end(int wait_status, gpointer data)
{
  Run *run = data;

  run->outcome->wait_status = wait_status;
  run->outcome->command_ended = TRUE;
  run->is_over = TRUE;
}

static void
follow(Run *run, guint64 duration_ns)
{
  g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(destroy_source);

  run->sources = sources;
  attach(run, g_unix_fd_source_new(fw_simulation_fd(run->simulation), G_IO_IN | G_IO_HUP),
         G_SOURCE_FUNC(on_packets));
  attach(run, g_timeout_source_new(COMMIT_MS), on_commit_due);
  attach(run, g_cancellable_source_new(run->observer->stop), G_SOURCE_FUNC(on_stop_requested));
  if (duration_ns > 0)
    attach(run, g_timeout_source_new(MIN(duration_ns / NS_PER_MS, G_MAXUINT)), on_duration_over);
  while (!run->is_over)
    g_main_context_iteration(g_main_context_get_thread_default(), TRUE);
  run->sources = NULL;
}

static gboolean
fail_to_start(const FwStatus *status, const FwOutcome *outcome, const char *program, GError **error)
{
  if (status->error) {
    g_propagate_error(error, g_error_copy(status->error));
    return FALSE;
  }
  if (!outcome->command_ended)
    return fw_fail(error, FW_ERROR_CANCELLED, _("Cancelled before the recording started."));
  return fw_fail(
      error, FW_ERROR_TARGET,
      _("Valgrind could not start “%s”, and has printed why. Check that the program runs "
        "from a shell, or record with --mem."),
      program);
}

static FwCommand *
hold_command(const FwPlan *plan, const FwSimulation *simulation, GError **error)
{
  g_auto(GStrv) arguments = fw_simulation_arguments(simulation);
  g_autofree char *variable = fw_valgrind_variable();
  FwWrapper valgrind = {
      .arguments = arguments,
      .variable = variable,
      .inherited_fd = fw_simulation_command_fd(simulation),
  };

  return fw_command_hold_wrapped(plan, &valgrind, error);
}

gboolean
fw_simulate(FwPlan *plan, const FwRecordObserver *observer, FwOutcome *outcome, GError **error)
{
  g_autofree char *program = fw_launch_find(plan->argv[0], plan->folder, plan->environment, error);
  /* The simulation has the session's file open, so it must be freed before the destination is. */
  g_autoptr(FwDestination) destination = NULL;
  g_autoptr(FwSimulation) simulation = NULL;
  g_autoptr(FwCommand) command = NULL;
  g_autoptr(FwStatus) status = NULL;
  g_autoptr(GError) file_error = NULL;
  Run run = {.observer = observer, .outcome = outcome};
  GError **failure;

  if (!program)
    return FALSE;
  simulation = fw_simulation_new(plan->request, plan->caches, program, error);
  if (!simulation)
    return FALSE;
  command = hold_command(plan, simulation, error);
  if (!command)
    return FALSE;
  destination = fw_destination_new(plan->output, plan->replace, error);
  if (!destination || !fw_simulation_begin(simulation, destination->path, error))
    return FALSE;
  run.simulation = simulation;
  run.destination = destination;
  if (!fw_command_run(command, on_command_end, &run, error))
    return FALSE;

  follow(&run, plan->request->duration_ns);

  fw_simulation_finish(simulation, outcome->command_ended ? &outcome->wait_status : NULL);
  notice_start(&run);
  status = fw_simulation_steal_status(simulation);
  g_clear_pointer(&simulation, fw_simulation_free);
  if (destination->has_started)
    fw_destination_finish(destination, observer, plan, outcome, &file_error);
  outcome->running_pid = fw_command_conclude(command, status->error, observer);
  if (!destination->has_started)
    return fail_to_start(status, outcome, program, error);

  outcome->status = g_steal_pointer(&status);
  failure = outcome->status->error ? &outcome->status->error : &file_error;
  if (!*failure)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(failure));
  return FALSE;
}
