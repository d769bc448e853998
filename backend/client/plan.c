#include "client/plan.h"

#include "client/connect.h"
#include "events/attr.h"
#include "events/parse.h"
#include "events/watch.h"
#include "filter/filter.h"
#include "simulation/geometry.h"
#include "simulation/valgrind.h"
#include "system/processes.h"

#include <sys/pidfd.h>

FwPlan *
fw_plan_new(void)
{
  FwPlan *plan = g_new0(FwPlan, 1);

  plan->request = fw_request_new();
  plan->terminal_fd = -1;
  plan->auth_seconds = FW_DEFAULT_AUTH_SECONDS;
  return plan;
}

void
fw_plan_free(FwPlan *plan)
{
  fw_request_free(plan->request);
  g_strfreev(plan->argv);
  g_strfreev(plan->environment);
  fw_close(&plan->terminal_fd);
  g_free(plan->folder);
  g_free(plan->caches);
  g_free(plan->output);
  g_free(plan);
}

static gboolean
fail_no_task(FwTargetKind kind, guint32 pid, GError **error)
{
  if (kind == FW_TARGET_THREAD)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("There is no thread %u; it may have ended. Find its number with “ps -eL”."),
                   pid);
  return fw_fail(error, FW_ERROR_TARGET,
                 _("There is no process %u; it may have ended. Find its number with ps or pgrep."),
                 pid);
}

/* A sandbox sees none of the host's processes, so @wanted is looked up in the helper's list. */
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
  g_variant_iter_init(&iter, list);
  while (g_variant_iter_next(&iter, "(utut&s&s)", &pid, &start_time, NULL, NULL, NULL, &command)) {
    if (pid == wanted) {
      fw_plan_set_listed_task(plan, FW_TARGET_PROCESS, pid, start_time, command);
      return TRUE;
    }
  }
  return fail_no_task(FW_TARGET_PROCESS, wanted, error);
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

  if (fw_is_sandboxed()) {
    if (kind != FW_TARGET_PROCESS)
      return fail_in_sandbox(error);
    return set_host_task(plan, pid, error);
  }
  if (!fw_proc_check(error))
    return FALSE;
  if (!fw_task_stat(task, &stat) || stat.has_ended)
    return fail_no_task(kind, pid, error);
  if (kind == FW_TARGET_PROCESS && process != pid)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("%u is a thread of process %u. Record that process with -p, or only this "
                     "thread with -t."),
                   pid, process);
  command = fw_task_command(task, &stat);
  fw_plan_set_listed_task(plan, kind, pid, stat.start_time, command);
  /* Unlike the number, a pidfd still names the process in another pid namespace. */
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
  if (kind == FW_TARGET_THREAD)
    request->description = g_strdup_printf(_("Thread %u of %s"), pid, command);
  else
    request->description = g_strdup_printf(_("Process %u, %s"), pid, command);
}

void
fw_plan_set_machine(FwPlan *plan, const char *cgroup)
{
  FwRequest *request = plan->request;

  request->cgroup = g_strdup(cgroup);
  if (cgroup) {
    request->target = FW_TARGET_CGROUP;
    request->description = g_strdup_printf(_("Control group %s"), cgroup);
  } else {
    request->target = FW_TARGET_MACHINE;
    request->description = g_strdup(_("The whole machine"));
  }
}

/* The text is parsed as part of a filter, so that both accept the same units. */
gboolean
fw_plan_set_duration(FwPlan *plan, const char *text, GError **error)
{
  g_autofree char *duration = g_strstrip(g_strdup(text));
  gboolean has_unit = strspn(duration, "0123456789.") < strlen(duration);
  g_autofree char *clause = g_strconcat("time < ", duration, has_unit ? "" : "s", NULL);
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
  GPtrArray *events = plan->request->events;
  g_auto(GStrv) names = NULL;

  if (!list) {
    g_ptr_array_add(events, fw_event_default(pmus));
    return TRUE;
  }
  names = fw_event_split(list);
  for (guint i = 0; names[i]; i++) {
    FwEventSpec *spec;

    if (events->len == FW_REQUEST_MAX_EVENTS)
      return fw_fail(error, FW_ERROR_LIMIT,
                     _("A recording has from 1 to %d events. Record the others separately."),
                     FW_REQUEST_MAX_EVENTS);
    spec = fw_event_parse(names[i], pmus, error);
    if (!spec)
      return FALSE;
    g_ptr_array_add(events, spec);
  }
  return TRUE;
}

gboolean
fw_plan_can_simulate(GError **error)
{
  if (fw_is_sandboxed())
    return fw_fail(error, FW_ERROR_TARGET,
                   _("From its sandbox, Flamewatch cannot start a command, so it cannot simulate "
                     "caches. Use the Flamewatch that is installed outside it."));
  return fw_valgrind_is_available(error);
}

gboolean
fw_plan_add_memory(FwPlan *plan, FwMemorySource source, guint latency, const GPtrArray *pmus,
                   GError **error)
{
  GPtrArray *events = plan->request->events;
  gboolean is_automatic = source == FW_MEMORY_AUTO;
  guint first = events->len;

  if (is_automatic) {
    const char *reason = NULL;

    source = fw_memory_choose(pmus, &reason);
    g_free(plan->request->note);
    plan->request->note = g_strdup(reason);
  }
  if (source == FW_MEMORY_SIMULATED && !fw_plan_can_simulate(error))
    return FALSE;
  if (source == FW_MEMORY_FAULTS)
    plan->request->fields |= FW_BIT(DATA_PGSZ);
  if (!fw_memory_add_events(events, source, latency, pmus, error))
    return FALSE;
  /* Only the recorder, with its privileges, can find out whether the hardware really opens. */
  if (is_automatic && source == FW_MEMORY_HARDWARE)
    ((FwEventSpec *)events->pdata[first])->or_decoded = TRUE;
  return TRUE;
}

gboolean
fw_plan_is_simulated(const FwPlan *plan)
{
  const GPtrArray *events = plan->request->events;

  for (guint i = 0; i < events->len; i++) {
    const FwEventSpec *spec = events->pdata[i];

    if (spec->is_simulated)
      return TRUE;
  }
  return FALSE;
}

gboolean
fw_plan_add_watch(FwPlan *plan, const char *text, GError **error)
{
  FwEventSpec *spec = fw_watch_parse_name(text, error);

  if (!spec)
    return FALSE;
  g_ptr_array_add(plan->request->events, spec);
  return TRUE;
}

FwEventSpec *
fw_plan_add_waits(FwPlan *plan)
{
  FwEventSpec *spec = fw_event_spec_new(FW_WAITS);

  spec->is_waits = TRUE;
  spec->unit = g_strdup("ns");
  spec->period = FW_WAIT_ALWAYS_KEPT_NS;
  fw_event_spec_add_part(spec, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  g_ptr_array_add(plan->request->events, spec);
  return spec;
}

FwEventSpec *
fw_plan_add_heap(FwPlan *plan, guint64 mean_bytes)
{
  FwEventSpec *spec = fw_event_spec_new(FW_HEAP);

  spec->is_heap = TRUE;
  spec->unit = g_strdup(FW_HEAP_UNIT);
  spec->period = mean_bytes;
  spec->kernel = FW_KERNEL_NO;
  fw_event_spec_add_part(spec, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  g_ptr_array_add(plan->request->events, spec);
  plan->request->allocator.mean_bytes = mean_bytes;
  return spec;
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

/* Whether the plan needs to start or inspect a process itself, which a sandbox cannot do. */
static gboolean
needs_host(const FwPlan *plan)
{
  const FwRequest *request = plan->request;

  if (request->target == FW_TARGET_COMMAND || fw_allocator_is_followed(&request->allocator) ||
      plan->unprivileged)
    return TRUE;
  for (guint i = 0; i < request->events->len; i++) {
    const FwEventSpec *spec = request->events->pdata[i];
    gboolean has_unresolved_name = spec->watch.object && spec->parts->len == 0;

    if (has_unresolved_name)
      return TRUE;
  }
  return FALSE;
}

static gboolean
check_simulation(const FwPlan *plan, gboolean has_rate, FwKernelMode kernel, GError **error)
{
  const FwRequest *request = plan->request;
  guint n_allowed_events = fw_request_find_heap(request) ? 2 : 1;
  FwCaches caches;

  if (request->target != FW_TARGET_COMMAND)
    return fw_fail(error, FW_ERROR_TARGET,
                   _("The simulator has to start the program, so it cannot record what already "
                     "runs. Give a command, or record with --mem."));
  if (request->events->len > n_allowed_events)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("Other events, waits and watchpoints would measure the simulator, and not the "
                     "program. Record them separately."));
  if (has_rate)
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("The simulator samples each cache level at a rate of its own. Leave out -F and -c."));
  if (kernel == FW_KERNEL_YES || request->cpus)
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("The simulator sees neither the kernel nor the real CPUs. Leave out --kernel and -C."));
  if (request->call_graph == FW_CALL_GRAPH_FP)
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("The simulator unwinds stacks without frame pointers. Leave out --call-graph fp."));
  return fw_geometry_choose(plan->caches, FW_CPU_CACHE_FOLDER, &caches, error);
}

static gboolean
samples_accesses(const FwEventSpec *spec)
{
  if (spec->is_waits || spec->is_heap || fw_event_spec_is_watch(spec))
    return FALSE;
  return FW_HAS(fw_event_fields(spec), FW_FIELD_ADDR);
}

/* Whether it is a watchpoint on an address, or on what a pointer may lead to. */
static gboolean
may_watch_heap(const FwEventSpec *spec)
{
  if (!spec->watch.object)
    return fw_watch_has_values(&spec->watch);
  return strpbrk(spec->watch.object, "*[") || strstr(spec->watch.object, "->");
}

/* A site's bytes are shown beside its accesses, which needs its blocks named. Naming only the
 * sampled ones would miss most of those accesses, so all are named from some size on. */
static void
settle_heap(FwRequest *request, FwEventSpec *heap)
{
  FwAllocator *allocator = &request->allocator;
  GPtrArray *events = request->events;
  guint index = 0;

  g_ptr_array_find(events, heap, &index);
  g_ptr_array_add(events, g_ptr_array_steal_index(events, index));
  /* A hit may be in any block, however small. */
  for (guint i = 0; i < events->len && allocator->least_bytes == 0; i++)
    if (may_watch_heap(events->pdata[i]))
      allocator->least_bytes = 1;
  for (guint i = 0; i < events->len && allocator->least_bytes == 0; i++)
    if (samples_accesses(events->pdata[i]))
      allocator->least_bytes = MIN(heap->period, FW_DEFAULT_ALLOCATION_BYTES);
}

gboolean
fw_plan_settle(FwPlan *plan, guint32 frequency, guint64 period, FwKernelMode kernel, GError **error)
{
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *events = plan->request->events;
  FwEventSpec *heap = fw_request_find_heap(plan->request);
  FwFields supplied = 0;

  if (heap)
    settle_heap(plan->request, heap);
  for (guint i = 0; i < events->len; i++) {
    FwEventSpec *spec = events->pdata[i];

    fw_event_default_rate(spec, frequency, period);
    if (spec->kernel == FW_KERNEL_AUTO)
      spec->kernel = kernel;
    fw_event_make_name_unique(names, &spec->name);
    if (!spec->is_heap)
      supplied |= fw_event_fields(spec);
  }
  if (needs_host(plan) && fw_is_sandboxed())
    return fail_in_sandbox(error);
  if (fw_plan_is_simulated(plan) && !check_simulation(plan, frequency || period, kernel, error))
    return FALSE;
  if (plan->caches && !fw_plan_is_simulated(plan))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--caches sets the sizes of simulated caches. Add --mem=simulated."));
  if (plan->request->allocator.least_bytes && !(supplied & FW_BIT(ADDR)))
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("Allocations name data addresses, and none of these events has any. Add --mem."));
  if (fw_allocator_is_followed(&plan->request->allocator) && !fw_request_has_task(plan->request))
    return fw_fail(
        error, FW_ERROR_INVALID,
        _("Allocations are followed in one process. Record a command, or a process with -p."));
  /* If no event supplies one of the fields, the first event is named in the error. */
  return fw_event_check_fields(events->pdata[0], plan->request->fields & ~supplied, error);
}
