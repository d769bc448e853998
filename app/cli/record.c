#include "client/record.h"

#include "base/text.h"
#include "cli/cli.h"
#include "events/attr.h"
#include "filter/filter.h"
#include "system/cpus.h"

#include <glib-unix.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
  OUTPUT,
  FORCE,
  PID,
  TID,
  ALL,
  CGROUP,
  CPUS,
  EVENT,
  MEMORY,
  LATENCY,
  ALLOCATIONS,
  WATCH,
  FILTER,
  FREQUENCY,
  PERIOD,
  DURATION,
  CALL_GRAPH,
  STACKS,
  KERNEL,
  NO_KERNEL,
  FIELDS,
  FOLDER,
  ENVIRONMENT,
  UNPRIVILEGED,
  AUTH_TIMEOUT,
  N_OPTIONS
};

static const FwOption options[N_OPTIONS + 1] = {
    [OUTPUT] = {"output", 'o', "FILE", N_("The session to write")},
    [FORCE] = {"force", 0, NULL, N_("Replace FILE if it exists")},
    [PID] = {"pid", 'p', "PID", N_("A running process, with its threads and children")},
    [TID] = {"tid", 't', "TID", N_("One running thread")},
    [ALL] = {"all-cpus", 'a', NULL, N_("The whole machine")},
    [CGROUP] = {"cgroup", 0, "PATH", N_("A control group and those below it")},
    [CPUS] = {"cpu", 'C', "CPUS", N_("Only these CPUs, such as 0-3,8")},
    [EVENT] = {"event", 'e', "EVENT",
               N_("In perf’s spelling, repeatable; by default cycles, else cpu-clock")},
    [MEMORY] = {"mem", 0, "[=SOURCE]", N_("Data addresses: auto, hardware, decoded or faults")},
    [LATENCY] = {"ldlat", 0, "CYCLES", N_("Intel samples loads slower than this; by default 30")},
    [ALLOCATIONS] = {"allocations", 0, "[=MIN_BYTES]",
                     N_("Name heap blocks by their stack; by default from 1024 bytes")},
    [WATCH] = {"watch", 0, "NAME[/LEN][:ACCESS]",
               N_("Record every write to a variable, or call of a function")},
    [FILTER] = {"filter", 0, "EXPR", N_("For the event before it; before any event, for all")},
    [FREQUENCY] = {"freq", 'F', "HZ", N_("Samples a second; by default 999")},
    [PERIOD] = {"count", 'c', "PERIOD", N_("Sample every so many events")},
    [DURATION] = {"duration", 0, "SECONDS", N_("Stop after this long, and end the command")},
    [CALL_GRAPH] = {"call-graph", 0, "MODE", N_("dwarf[,BYTES], fp or none; by default dwarf")},
    [STACKS] = {"stacks", 'g', NULL, N_("Record stacks, as is the default")},
    [KERNEL] = {"kernel", 0, NULL, N_("Sample the kernel too, asking for that permission")},
    [NO_KERNEL] = {"no-kernel", 0, NULL, N_("Sample only user space")},
    [FIELDS] = {"fields", 0, "TERMS", N_("Also record phys_addr, code_pgsz, data_pgsz or txn")},
    [FOLDER] = {"cwd", 0, "FOLDER", N_("Run the command there")},
    [ENVIRONMENT] = {"env", 0, "NAME=VALUE", N_("Add to the command’s environment; repeatable")},
    [UNPRIVILEGED] = {"unprivileged", 0, NULL,
                      N_("Use only what the kernel allows without the helper")},
    [AUTH_TIMEOUT] = {"auth-timeout", 0, "SECONDS",
                      N_("How long to wait for a password; by default 120")},
};

typedef struct {
  FwPlan *plan;
  GPtrArray *pmus;
  char *common_filter;
  guint first_of_last; /* the events of the last -e start here */
  guint64 frequency, period, latency;
  guint first_of_memory; /* 1 + the first event of --mem, or 0 */
  FwKernelMode kernel;
  gboolean has_target;
  guint n_notes; /* printed */
} Recording;

static gboolean
set_target(Recording *recording, guint option, const char *value, GError **error)
{
  guint64 number;

  if (recording->has_target)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("A recording has one target. Give only one of -p, -t, -a and --cgroup; for "
                     "several processes, use -a with --filter 'pid == 1 || pid == 2'."));
  recording->has_target = TRUE;
  if (option == PID || option == TID)
    return fw_parse_number(option == PID ? "-p" : "-t", value, 1, G_MAXINT32, &number, error) &&
           fw_plan_set_task(recording->plan, option == PID ? FW_TARGET_PROCESS : FW_TARGET_THREAD,
                            number, error);
  fw_plan_set_machine(recording->plan, value);
  return TRUE;
}

static gboolean
add_filter(Recording *recording, const char *text, GError **error)
{
  g_autoptr(FwFilter) filter = fw_filter_parse_marked(text, error);
  GPtrArray *events = recording->plan->request->events;

  if (filter && events->len == 0) {
    g_autofree char *before = recording->common_filter;

    recording->common_filter = fw_filter_join(before, text);
  }
  for (guint i = recording->first_of_last; filter && i < events->len; i++)
    if (!fw_plan_add_filter(events->pdata[i], text, error))
      return FALSE;
  return filter != NULL;
}

static gboolean
set_rate(Recording *recording, guint option, const char *value, GError **error)
{
  guint64 *rate = option == PERIOD ? &recording->period : &recording->frequency, before = *rate;

  if (!fw_parse_number(option == PERIOD ? "-c" : "-F", value, 1,
                       option == PERIOD ? G_MAXINT64 : G_MAXINT32, rate, error))
    return FALSE;
  return ((!before || before == *rate) && !(recording->frequency && recording->period)) ||
         fw_fail(error, FW_ERROR_INVALID,
                 _("-F or -c sets one rate for all events. For different rates, write them in the "
                   "events, as in -e page-faults/period=1/ -e cpu-clock/freq=99/."));
}

static gboolean
set_call_graph(FwRequest *request, const char *value, GError **error)
{
  g_auto(GStrv) parts = g_strsplit(value, ",", 2);
  guint64 bytes = 0;
  guint mode;

  if (!fw_parse_choice("--call-graph", parts[0] ? parts[0] : "", fw_call_graph_names, &mode, error))
    return FALSE;
  if (parts[1] && mode != FW_CALL_GRAPH_DWARF)
    return fw_fail(error, FW_ERROR_INVALID, _("Only dwarf takes a size. Write --call-graph %s."),
                   fw_call_graph_names[mode]);
  if (parts[1] &&
      !fw_parse_number("--call-graph dwarf,BYTES", parts[1], 8, FW_MAX_STACK_BYTES, &bytes, error))
    return FALSE;
  request->call_graph = mode;
  request->stack_bytes = (bytes + 7) & ~7U;
  return TRUE;
}

static gboolean
add_fields(FwRequest *request, const char *list, GError **error)
{
  static const char *const optional[] = {"phys_addr", "code_pgsz", "data_pgsz", "txn", NULL};
  g_auto(GStrv) names = g_strsplit(list, ",", -1);
  guint choice;

  for (guint i = 0; names[i]; i++) {
    if (!fw_parse_choice("--fields", names[i], optional, &choice, error))
      return FALSE;
    request->fields |= 1ULL << fw_term_find(optional[choice], NULL)->field;
  }
  return TRUE;
}

static gboolean
add_memory(Recording *recording, const char *value, GError **error)
{
  guint source;

  if (recording->first_of_memory && !value)
    return TRUE;
  recording->first_of_last = recording->plan->request->events->len;
  recording->first_of_memory =
      recording->first_of_memory ? recording->first_of_memory : recording->first_of_last + 1;
  return fw_parse_choice("--mem", value ? value : "auto", fw_memory_source_names, &source, error) &&
         fw_plan_add_memory(recording->plan, source, FW_DEFAULT_LOAD_LATENCY, recording->pmus,
                            error);
}

/* Only now, because --ldlat may come on either side of --mem. */
static gboolean
apply_latency(Recording *recording, GError **error)
{
  g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)fw_event_spec_free);
  FwEventSpec **loads =
      recording->first_of_memory
          ? (FwEventSpec **)&recording->plan->request->events->pdata[recording->first_of_memory - 1]
          : NULL;
  g_autoptr(FwEventSpec) usual = NULL;

  if (!loads || !strstr((*loads)->name, "ldlat"))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--ldlat is for --mem on Intel’s hardware, which this recording does not use. "
                     "Leave it out."));
  if (!fw_memory_add_events(others, FW_MEMORY_HARDWARE, recording->latency, recording->pmus, error))
    return FALSE;
  usual = *loads;
  *loads = g_ptr_array_steal_index(others, 0);
  (*loads)->filter = g_steal_pointer(&usual->filter);
  return TRUE;
}

static gboolean
replace(char **text, const char *value)
{
  g_free(*text);
  *text = g_strdup(value);
  return TRUE;
}

static gboolean
take_option(guint option, const char *value, gpointer data, GError **error)
{
  Recording *recording = data;
  FwPlan *plan = recording->plan;
  g_autoptr(GArray) cpus = NULL;
  guint64 number;

  switch (option) {
  case OUTPUT:
    return replace(&plan->output, value);
  case FORCE:
    return plan->replace = TRUE;
  case CPUS:
    return (cpus = fw_cpus_online(value, error)) && replace(&plan->request->cpus, value);
  case EVENT:
    recording->first_of_last = plan->request->events->len;
    return fw_plan_add_events(plan, value, recording->pmus, error);
  case MEMORY:
    return add_memory(recording, value, error);
  case LATENCY:
    return fw_parse_number("--ldlat", value, 3, G_MAXUINT16, &recording->latency, error);
  case ALLOCATIONS:
    plan->request->allocator.least_bytes = FW_DEFAULT_ALLOCATION_BYTES;
    return !value || fw_parse_number("--allocations", value, 1, G_MAXINT64,
                                     &plan->request->allocator.least_bytes, error);
  case WATCH:
    recording->first_of_last = plan->request->events->len;
    return fw_plan_add_watch(plan, value, error);
  case FILTER:
    return add_filter(recording, value, error);
  case FREQUENCY:
  case PERIOD:
    return set_rate(recording, option, value, error);
  case DURATION:
    return fw_plan_set_duration(plan, value, error);
  case CALL_GRAPH:
    return set_call_graph(plan->request, value, error);
  case STACKS:
    return TRUE;
  case KERNEL:
  case NO_KERNEL:
    recording->kernel = option == KERNEL ? FW_KERNEL_YES : FW_KERNEL_NO;
    return TRUE;
  case FIELDS:
    return add_fields(plan->request, value, error);
  case FOLDER:
    return replace(&plan->folder, value);
  case ENVIRONMENT:
    number = plan->environment ? g_strv_length(plan->environment) : 0;
    plan->environment = g_renew(char *, plan->environment, number + 2);
    plan->environment[number] = g_strdup(value);
    plan->environment[number + 1] = NULL;
    return TRUE;
  case UNPRIVILEGED:
    return plan->unprivileged = TRUE;
  case AUTH_TIMEOUT:
    return fw_parse_number("--auth-timeout", value, 1, 86400, &plan->auth_seconds, error);
  default:
    return set_target(recording, option, value, error);
  }
}

static gboolean
make_plan(Recording *recording, int argc, char **argv, GError **error)
{
  char **command =
      fw_parse_options(&fw_record_command, argc, argv, TRUE, take_option, recording, error);
  FwPlan *plan = recording->plan;
  GPtrArray *events = plan->request->events;

  if (!command)
    return FALSE;
  if (command[0] && recording->first_of_memory &&
      g_strv_contains(fw_memory_source_names, command[0]) && strcmp(command[-1], "--mem") == 0)
    return fw_fail(error, FW_ERROR_INVALID, _("The source follows an equals sign. Write --mem=%s."),
                   command[0]);
  plan->argv = command[0] ? g_strdupv(command) : NULL;
  if (!plan->argv && !recording->has_target && plan->request->cpus)
    fw_plan_set_machine(plan, NULL);
  else if (!plan->argv && !recording->has_target)
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("There is nothing to record. Add “-- COMMAND”, -p PID, -t TID, -a or --cgroup PATH."));
  if (!plan->output)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("No output was named. Add -o FILE.flamewatch, before any command."));
  if (strcmp(plan->output, "-") == 0)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("A session cannot go to standard output. Name a file."));
  if (events->len == 0 && plan->request->allocator.least_bytes &&
      !add_memory(recording, NULL, error))
    return FALSE;
  if (recording->latency && !apply_latency(recording, error))
    return FALSE;
  if (events->len == 0)
    fw_plan_add_events(plan, NULL, recording->pmus, NULL);
  for (guint i = 0; recording->common_filter && i < events->len; i++)
    if (!fw_plan_add_filter(events->pdata[i], recording->common_filter, error))
      return FALSE;
  return fw_plan_settle(plan, recording->frequency, recording->period, recording->kernel, error);
}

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

static void
print_new_notes(Recording *recording, const FwStatus *status)
{
  for (; recording->n_notes < status->notes->len; recording->n_notes++)
    fw_say("%s %s", _("Note:"), (char *)status->notes->pdata[recording->n_notes]);
}

static void
on_progress(const FwStatus *status, const char *path, gpointer data)
{
  Recording *recording = data;
  g_autofree char *counts = format_counts(fw_status_total(status));
  g_autofree char *line = g_strdup_printf("%.1f s: %s", (double)status->elapsed_ns / 1e9, counts);

  print_new_notes(recording, status);
  /* A command has the terminal to itself. */
  if (!recording->plan->argv && status->elapsed_ns == 0)
    fw_say("%s", _("Recording. Ctrl-C stops."));
  if (!recording->plan->argv)
    fw_show_progress(line);
}

static gboolean
on_interrupt(gpointer stop)
{
  g_cancellable_cancel(stop);
  return G_SOURCE_CONTINUE;
}

static void
die_with_parent(gpointer unused)
{
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Asks for the password on the terminal, where the session has no agent that would. */
static void
start_terminal_agent(void)
{
  g_autofree char *pid = g_strdup_printf("%d", getpid());
  const char *argv[] = {"pkttyagent", "--process", pid, "--notify-fd", "3", "--fallback", NULL};
  int ready[2];
  char byte;

  if (geteuid() == 0 || !isatty(STDIN_FILENO) || !g_unix_open_pipe(ready, FD_CLOEXEC, NULL))
    return;
  g_spawn_async_with_pipes_and_fds(NULL, argv, NULL,
                                   G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                       G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_STDERR_TO_DEV_NULL,
                                   die_with_parent, NULL, -1, -1, -1, &ready[1], &(int){3}, 1, NULL,
                                   NULL, NULL, NULL, NULL);
  close(ready[1]);
  /* It closes the pipe when it has registered. */
  while (read(ready[0], &byte, 1) > 0)
    continue;
  close(ready[0]);
}

static int
conclude(Recording *recording, const FwOutcome *outcome, gboolean was_interrupted)
{
  const FwStatus *status = outcome->status;
  g_autofree char *duration = fw_format_duration((double)status->elapsed_ns);
  int ended = outcome->wait_status;

  print_new_notes(recording, status);
  for (guint i = 0; i < status->events->len; i++) {
    const FwEvent *event = status->events->pdata[i];
    g_autofree char *counts = format_counts(event->counts);

    fw_say("%s: %s", event->name, counts);
  }
  fw_say(_("Recorded %s to “%s”."), duration, recording->plan->output);
  if (outcome->running_pid)
    fw_say(_("The command did not end when it was asked to, and still runs as process %d."),
           outcome->running_pid);
  if (!outcome->command_ended || was_interrupted)
    return 0;
  if (WIFSIGNALED(ended))
    fw_say(_("The command was ended by signal %d (%s)."), WTERMSIG(ended),
           g_strsignal(WTERMSIG(ended)));
  else
    fw_say(_("The command exited with status %d."), WEXITSTATUS(ended));
  return WIFSIGNALED(ended) ? 128 + WTERMSIG(ended) : WEXITSTATUS(ended);
}

static int
run(int argc, char **argv, GError **error)
{
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
  g_autoptr(FwPlan) plan = fw_plan_new();
  g_autoptr(GPtrArray) pmus = fw_pmus_load(FW_PMU_FOLDER);
  g_autoptr(GCancellable) stop = g_cancellable_new();
  g_auto(FwOutcome) outcome = {0};
  Recording recording = {plan, pmus};
  gboolean planned = make_plan(&recording, argc, argv, error);

  g_free(recording.common_filter);
  if (!planned)
    return 1;
  if (!plan->unprivileged)
    start_terminal_agent();
  for (guint i = 0; i < G_N_ELEMENTS(signals); i++)
    g_unix_signal_add(signals[i], on_interrupt, stop);
  fw_record(plan, &(FwRecordObserver){on_progress, &recording, stop}, &outcome, error);
  return outcome.status ? conclude(&recording, &outcome, g_cancellable_is_cancelled(stop)) : 1;
}

const FwCommand fw_record_command = {
    "record", "-o FILE [OPTION…] (-- COMMAND… | -p PID | -t TID | -a | --cgroup PATH)",
    N_("Record a command, a process, a thread, a control group or the machine"), options, run};
