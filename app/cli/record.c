/* `record`: carries out a plan, and tells the user how the recording goes and how it ended. */
#include "client/record.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/password-agent.h"
#include "cli/record-options.h"
#include "cli/terminal.h"

#include <sys/wait.h>

/* As in a shell, a command that a signal ended has this status plus the signal's number. */
#define SIGNAL_STATUS_BASE 128

#define NS_PER_SECOND 1e9

typedef struct {
  const FwPlan *plan;
  guint n_printed_notes;
} Recording;

static char *
format_counts(FwCounts counts)
{
  g_autofree char *kept = fw_format_count(counts.kept);
  g_autofree char *filtered = fw_format_count(counts.filtered);
  g_autofree char *in_kernel = fw_format_count(counts.filtered_in_kernel);
  g_autofree char *lost = fw_format_count(counts.lost);

  if (counts.filtered)
    return g_strdup_printf(_("%s kept, %s filtered (%s in the kernel), %s lost"), kept, filtered,
                           in_kernel, lost);
  return g_strdup_printf(_("%s kept, 0 filtered, %s lost"), kept, lost);
}

/* Each status has all the notes so far. */
static void
print_new_notes(Recording *recording, const FwStatus *status)
{
  while (recording->n_printed_notes < status->notes->len) {
    fw_say_note(status->notes->pdata[recording->n_printed_notes]);
    recording->n_printed_notes++;
  }
}

static void
on_progress(const FwStatus *status, const char *path, gpointer data)
{
  Recording *recording = data;
  g_autofree char *counts = NULL;
  g_autofree char *line = NULL;

  print_new_notes(recording, status);
  /* A command has the terminal to itself. */
  if (recording->plan->argv) {
    fw_interrupts_leave_to_command();
    return;
  }
  if (status->elapsed_ns == 0)
    fw_say("%s", _("Recording. Ctrl-C stops."));
  counts = format_counts(fw_status_total(status));
  line = g_strdup_printf("%.1f s: %s", (double)status->elapsed_ns / NS_PER_SECOND, counts);
  fw_show_progress(line);
}

static void
on_warning(const char *text, gpointer data)
{
  fw_say_warning(text);
}

static void
print_outcome(Recording *recording, const FwOutcome *outcome)
{
  const FwStatus *status = outcome->status;
  g_autofree char *duration = fw_format_duration((double)status->elapsed_ns);

  print_new_notes(recording, status);
  for (guint i = 0; i < status->events->len; i++) {
    const FwEvent *event = status->events->pdata[i];
    g_autofree char *counts = format_counts(event->counts);

    fw_say("%s: %s", event->name, counts);
  }
  if (outcome->saving == FW_SAVED)
    fw_say(_("Recorded %s to “%s”."), duration, recording->plan->output);
  if (outcome->saving == FW_RESCUED)
    fw_say(_("Rescued %s to “%s”."), duration, recording->plan->output);
  if (outcome->running_pid)
    fw_say(_("The command did not end when it was asked to, and still runs as process %d."),
           outcome->running_pid);
}

/* Says how the recorded command ended, and returns the exit status that passes that on. */
static int
report_command_status(int wait_status)
{
  if (WIFSIGNALED(wait_status)) {
    int number = WTERMSIG(wait_status);

    fw_say(_("The command was ended by signal %d (%s)."), number, g_strsignal(number));
    return SIGNAL_STATUS_BASE + number;
  }
  fw_say(_("The command exited with status %d."), WEXITSTATUS(wait_status));
  return WEXITSTATUS(wait_status);
}

static int
run(int argc, char **argv, GError **error)
{
  g_autoptr(FwPlan) plan = fw_parse_record_options(&fw_record_command, argc, argv, error);
  g_autoptr(GCancellable) stop = g_cancellable_new();
  g_auto(FwOutcome) outcome = {0};
  Recording recording = {.plan = plan};
  FwRecordObserver observer = {
      .progress = on_progress, .warn = on_warning, .data = &recording, .stop = stop};

  if (!plan)
    return EXIT_FAILURE;
  if (!plan->unprivileged && !fw_plan_is_simulated(plan))
    fw_start_password_agent();
  fw_interrupts_connect(stop);

  /* A recording that failed half way has both an error and a session to tell of. */
  fw_record(plan, &observer, &outcome, error);
  if (!outcome.status)
    return EXIT_FAILURE;
  print_outcome(&recording, &outcome);
  if (!outcome.command_ended || g_cancellable_is_cancelled(stop))
    return EXIT_SUCCESS;
  return report_command_status(outcome.wait_status);
}

const FwSubcommand fw_record_command = {
    .name = "record",
    .usage = "[-o FILE] [OPTION…] (-- COMMAND… | -p PID | -t TID | -a | --cgroup PATH)",
    .help = N_("Record a command, a process, a thread, a control group or the machine"),
    .options = fw_record_options,
    .takes_command_line = TRUE,
    .run = run,
};
