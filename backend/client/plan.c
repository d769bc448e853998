#include "client/plan.h"

#include "client/connect.h"
#include "events/attr.h"
#include "events/parse.h"
#include "events/watch.h"
#include "filter/filter.h"
#include "system/processes.h"

#include <sys/pidfd.h>

FwPlan *
fw_plan_new(void)
{
  return g_memdup2(
      &(FwPlan){fw_request_new(), .terminal_fd = -1, .auth_seconds = FW_DEFAULT_AUTH_SECONDS},
      sizeof(FwPlan));
}

void
fw_plan_free(FwPlan *plan)
{
  fw_request_free(plan->request);
  g_strfreev(plan->argv);
  g_strfreev(plan->environment);
  fw_close(&plan->terminal_fd);
  g_free(plan->folder);
  g_free(plan->output);
  g_free(plan);
}

/* A sandbox has other numbers, and sees none of the host's processes. */
static gboolean
set_host_task(FwPlan *plan, guint32 wanted, GError **error)
{
  FwRoute route = fw_helper_route();
  g_autoptr(GVariant) list = fw_helper_list_processes(route);
  const char *command;
  guint64 start_time;
  GVariantIter iter;
  guint32 pid;

  if (route == FW_ROUTE_NONE)
    return fw_fail(error, FW_ERROR_DENIED, "%s", fw_no_route_message());
  for (g_variant_iter_init(&iter, list);
       g_variant_iter_next(&iter, "(utut&s&s)", &pid, &start_time, NULL, NULL, NULL, &command);) {
    if (pid == wanted) {
      fw_plan_set_listed_task(plan, FW_TARGET_PROCESS, pid, start_time, command);
      return TRUE;
    }
  }
  return fw_fail(error, FW_ERROR_TARGET,
                 _("There is no process %u; it may have ended. Find its number with ps or pgrep."),
                 wanted);
}

static gboolean
fail_in_sandbox(GError **error)
{
  return fw_fail(error, FW_ERROR_TARGET,
                 _("From its sandbox, Flamewatch can record a running process or the whole "
                   "machine. To start a command, "
                   "record one thread, watch a name, follow allocations or do without privileges, "
                   "use the Flamewatch that is installed outside it."));
}

gboolean
fw_plan_set_task(FwPlan *plan, FwTargetKind kind, guint32 pid, GError **error)
{
  fw_autofd int task = fw_task_open(pid);
  guint32 process = fw_task_process(task);
  g_autofree char *command = NULL;
  FwTaskStat stat;

  if (fw_is_sandboxed())
    return kind == FW_TARGET_PROCESS ? set_host_task(plan, pid, error) : fail_in_sandbox(error);
  if (!fw_task_stat(task, &stat) || stat.has_ended)
    return fw_fail(
        error, FW_ERROR_TARGET,
        kind == FW_TARGET_THREAD
            ? _("There is no thread %u; it may have ended. Find its number with “ps -eL”.")
            : _("There is no process %u; it may have ended. Find its number with ps or pgrep."),
        pid);
  if (kind == FW_TARGET_PROCESS && process != pid)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("%u is a thread of process %u. Record that process with -p, or only this "
                     "thread with -t."),
                   pid, process);
  command = fw_task_command(task, &stat);
  fw_plan_set_listed_task(plan, kind, pid, stat.start_time, command);
  /* It still names the process if the helper is in another pid namespace. */
  plan->request->pidfd = kind == FW_TARGET_PROCESS ? pidfd_open((int)pid, 0) : -1;
  return TRUE;
}

void
fw_plan_set_listed_task(FwPlan *plan, FwTargetKind kind, guint32 pid, guint64 start_time,
                        const char *command)
{
  FwRequest *request = plan->request;

  request->target = kind;
  request->pid = pid;
  request->start_time = start_time;
  request->description = g_strdup_printf(
      kind == FW_TARGET_THREAD ? _("Thread %u of %s") : _("Process %u, %s"), pid, command);
}

void
fw_plan_set_machine(FwPlan *plan, const char *cgroup)
{
  FwRequest *request = plan->request;

  request->target = cgroup ? FW_TARGET_CGROUP : FW_TARGET_MACHINE;
  request->cgroup = g_strdup(cgroup);
  request->description =
      cgroup ? g_strdup_printf(_("Control group %s"), cgroup) : g_strdup(_("The whole machine"));
}

gboolean
fw_plan_set_duration(FwPlan *plan, const char *text, GError **error)
{
  g_autofree char *number = g_strstrip(g_strdup(text));
  g_autofree char *clause =
      g_strconcat("time < ", number, number[strspn(number, "0123456789.")] ? "" : "s", NULL);
  g_autoptr(FwFilter) filter = fw_filter_parse(clause, NULL, NULL);

  if (!filter || filter->kind != FW_FILTER_COMPARISON || !filter->value.is_duration ||
      filter->value.number <= 0)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("“%s” is not a duration. Write seconds, such as 10 or 0.5, or add a unit, as "
                     "in 500ms or 2min."),
                   text);
  plan->request->duration_ns = (guint64)filter->value.number;
  return TRUE;
}

gboolean
fw_plan_add_events(FwPlan *plan, const char *list, const GPtrArray *pmus, GError **error)
{
  g_auto(GStrv) names = list ? fw_event_split(list) : NULL;
  GPtrArray *events = plan->request->events;

  if (!list)
    g_ptr_array_add(events, fw_event_default(pmus));
  for (guint i = 0; names && names[i]; i++) {
    FwEventSpec *spec;

    if (events->len == FW_REQUEST_MAX_EVENTS)
      return fw_fail(error, FW_ERROR_LIMIT,
                     _("A recording has from 1 to %d events. Record the others separately."),
                     FW_REQUEST_MAX_EVENTS);
    if (!(spec = fw_event_parse(names[i], pmus, error)))
      return FALSE;
    g_ptr_array_add(events, spec);
  }
  return TRUE;
}

gboolean
fw_plan_add_memory(FwPlan *plan, FwMemorySource source, guint latency, const GPtrArray *pmus,
                   GError **error)
{
  const char *reason = NULL;

  if (source == FW_MEMORY_AUTO) {
    source = fw_memory_choose(pmus, &reason);
    g_free(plan->request->note);
    plan->request->note = g_strdup(reason);
  }
  if (source == FW_MEMORY_FAULTS)
    plan->request->fields |= FW_BIT(DATA_PGSZ);
  return fw_memory_add_events(plan->request->events, source, latency, pmus, error);
}

gboolean
fw_plan_add_watch(FwPlan *plan, const char *text, GError **error)
{
  FwEventSpec *spec = fw_watch_parse_name(text, error);

  if (spec)
    g_ptr_array_add(plan->request->events, spec);
  return spec != NULL;
}

gboolean
fw_plan_add_filter(FwEventSpec *spec, const char *filter, GError **error)
{
  g_autoptr(FwFilter) parsed = fw_filter_parse(filter, NULL, error);
  g_autofree char *before = NULL;

  if (!parsed || !fw_event_check_fields(spec, fw_filter_fields(parsed), error))
    return FALSE;
  before = spec->filter;
  spec->filter = fw_filter_join(before, filter);
  return TRUE;
}

gboolean
fw_plan_settle(FwPlan *plan, guint32 frequency, guint64 period, FwKernelMode kernel, GError **error)
{
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *events = plan->request->events;
  gboolean needs_host = plan->request->target == FW_TARGET_COMMAND ||
                        plan->request->allocator.least_bytes || plan->unprivileged;
  FwFields supplied = 0;

  for (guint i = 0; i < events->len; i++) {
    FwEventSpec *spec = events->pdata[i];

    fw_event_default_rate(spec, frequency, period);
    if (spec->kernel == FW_KERNEL_AUTO)
      spec->kernel = kernel;
    fw_event_make_name_unique(names, &spec->name);
    supplied |= fw_event_fields(spec);
    needs_host |= spec->watch.object && spec->parts->len == 0;
  }
  if (needs_host && fw_is_sandboxed())
    return fail_in_sandbox(error);
  if (plan->request->allocator.least_bytes && !(supplied & FW_BIT(ADDR)))
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("Allocations name data addresses, and none of these events has any. Add --mem."));
  if (plan->request->allocator.least_bytes && !fw_request_has_task(plan->request))
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("Allocations are followed in one process. Record a command, or a process with -p."));
  return fw_event_check_fields(events->pdata[0], plan->request->fields & ~supplied, error);
}
