#include "protocol/grant.h"

#include "filter/filter.h"
#include "model/perf-abi.h"
#include "system/processes.h"

/* Intel's AnyThread bit also counts what the other thread of the core does. */
#define ANY_THREAD (1ULL << 21)
/* The bit of IBS's config2 with which the kernel drops the samples of an excluded mode. */
#define IBS_SOFTWARE_FILTER 1
/* An event has a part for each kind of core, and no CPU has more kinds than this. The limit matters
 * because each part costs a counter for each thread on each CPU. */
#define MAX_OWN_PARTS 4

/* Returns 0 if the process has ended, or is outside our pid namespace. */
static guint32
pid_of(int pidfd)
{
  g_autofree char *info = fw_read_line("/proc/self/fdinfo/%d", pidfd);
  const char *label = "\nPid:";
  const char *line;
  gint64 pid;

  if (!info)
    return 0;
  line = strstr(info, label);
  if (!line)
    return 0;
  pid = g_ascii_strtoll(line + strlen(label), NULL, 10);
  return MAX(pid, 0);
}

/* Whether @task_fd, which was opened by the number @pid, is the task that @request names, and is
 * still running. */
static gboolean
is_requested_task(const FwRequest *request, guint32 pid, int task_fd)
{
  FwTaskStat stat;

  if (!fw_task_stat(task_fd, &stat) || stat.has_ended)
    return FALSE;
  if (request->pidfd >= 0)
    return pid_of(request->pidfd) == pid;
  return stat.start_time == request->start_time;
}

int
fw_request_open_task(const FwRequest *request, GError **error)
{
  guint32 pid = request->pidfd >= 0 ? pid_of(request->pidfd) : request->pid;
  fw_autofd int task_fd = fw_task_open(pid);

  /* The check comes after the opening, when the number can no longer pass to another task
   * unnoticed. */
  if (!is_requested_task(request, pid, task_fd)) {
    g_set_error(error, FW_ERROR, FW_ERROR_TARGET,
                _("The process has ended. Choose one that is running."));
    return -1;
  }
  return fw_steal_fd(&task_fd);
}

static gboolean
is_pmu(guint32 type, const char *name)
{
  g_autofree char *number = fw_read_line("/sys/bus/event_source/devices/%s/type", name);

  return number && g_ascii_strtoull(number, NULL, 10) == type;
}

static gboolean
is_core_pmu(guint32 type)
{
  static const char *const names[] = {"cpu", "cpu_core", "cpu_atom", "cpu_lowpower"};

  for (guint i = 0; i < G_N_ELEMENTS(names); i++)
    if (is_pmu(type, names[i]))
      return TRUE;
  return type == PERF_TYPE_RAW;
}

/* A kernel that has this filter can also follow a thread with IBS. An older one refuses to exclude
 * the kernel, whatever the bit says. */
static gboolean
is_filtered_ibs(const FwEventPart *part)
{
  return is_pmu(part->type, "ibs_op") && (part->config2 & IBS_SOFTWARE_FILTER) &&
         part->leader_config == 0;
}

/* This lists what is known to count for one thread alone. Anything else is taken to count for more.
 */
static gboolean
counts_one_thread(const FwEventPart *part)
{
  switch (part->type) {
  case PERF_TYPE_SOFTWARE:
  case PERF_TYPE_BREAKPOINT:
  case PERF_TYPE_HARDWARE:
  case PERF_TYPE_HW_CACHE:
    return part->leader_config == 0;
  default:
    if (is_filtered_ibs(part))
      return TRUE;
    return is_core_pmu(part->type) && !(part->config & ANY_THREAD) &&
           !(part->leader_config & ANY_THREAD);
  }
}

static gboolean
watches_kernel_address(const FwEventSpec *spec)
{
  for (guint i = 0; spec->watch.access && i < spec->parts->len; i++) {
    const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, i);

    if (!fw_is_user_range(part->config1, part->config2))
      return TRUE;
  }
  return FALSE;
}

gboolean
fw_request_check_filters(const FwRequest *request, GError **error)
{
  for (guint i = 0; i < request->events->len; i++) {
    const FwEventSpec *spec = request->events->pdata[i];
    g_autoptr(FwFilter) filter = NULL;

    if (!spec->filter)
      continue;
    filter = fw_filter_parse(spec->filter, NULL, error);
    if (!filter)
      return FALSE;
  }
  return TRUE;
}

static gboolean
may_filter_by_physical_address(const FwEventSpec *spec)
{
  g_autoptr(FwFilter) filter = NULL;

  if (!spec->filter)
    return FALSE;
  filter = fw_filter_parse(spec->filter, NULL, NULL);
  /* Nothing is known about a filter that does not parse, so the narrower grant never covers it. */
  if (!filter)
    return TRUE;
  return FW_HAS(fw_filter_fields(filter), FW_FIELD_PHYS_ADDR);
}

static const char *
counters_exceed_own(const FwEventSpec *spec)
{
  if (spec->parts->len > MAX_OWN_PARTS)
    return _("an event with this many counters");
  for (guint i = 0; i < spec->parts->len; i++) {
    const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, i);

    if (!spec->machine_wide && counts_one_thread(part))
      continue;
    if (is_pmu(part->type, "ibs_op"))
      return _("memory accesses with AMD’s IBS");
    return _("an event that counts for more than one thread");
  }
  return NULL;
}

/* Addresses are decoded from the registers of the interrupt. Those of a precise event may be from
 * the first instructions of a system call, where the stack pointer can hold the kernel's values. */
static gboolean
decodes_precise_event(const FwEventSpec *spec)
{
  if (!spec->is_decoded)
    return FALSE;
  for (guint i = 0; i < spec->parts->len; i++)
    if (is_pmu(g_array_index(spec->parts, FwEventPart, i).type, "ibs_op"))
      return TRUE;
  return spec->precise != 0;
}

/* With @after_giving_way, an event that allows decoded addresses in its place is judged as those.
 */
static const char *
event_exceeds_own(const FwEventSpec *spec, gboolean after_giving_way)
{
  if (spec->tracepoint)
    return _("a tracepoint");
  if (spec->kernel == FW_KERNEL_YES || spec->exclude_user || watches_kernel_address(spec))
    return _("the kernel");
  if (may_filter_by_physical_address(spec))
    return _("physical addresses");
  if (decodes_precise_event(spec))
    return _("decoded addresses of a precise event");
  if (after_giving_way && spec->or_decoded)
    return NULL;
  return counters_exceed_own(spec);
}

/* The kernel leaves probes in a process that executes a setuid program. Any thread can execute one,
 * and no_new_privs belongs to each thread, so every thread must be seen to have it. */
static gboolean
can_gain_privileges(int task_fd)
{
  g_autoptr(GArray) tids = fw_thread_ids(task_fd);

  if (tids->len == 0)
    return TRUE;
  for (guint i = 0; i < tids->len; i++) {
    fw_autofd int thread_fd = fw_thread_open(task_fd, g_array_index(tids, guint32, i));
    g_autofree char *status = fw_task_read(thread_fd, "status", NULL);

    if (!status || !strstr(status, "\nNoNewPrivs:\t1"))
      return TRUE;
  }
  return FALSE;
}

static const char *
find_excess(const FwRequest *request, const FwCaller *caller, int task_fd,
            gboolean after_giving_way)
{
  if (request->target == FW_TARGET_CGROUP)
    return _("a control group");
  if (!fw_request_has_task(request))
    return _("the whole machine");
  if (FW_HAS(request->fields, FW_FIELD_PHYS_ADDR))
    return _("physical addresses");
  if (fw_allocator_is_followed(&request->allocator) && !fw_request_is_preloaded(request) &&
      can_gain_privileges(task_fd))
    return _("the allocations of a process that could gain privileges");
  for (guint i = 0; i < request->events->len; i++) {
    const char *excess = event_exceeds_own(request->events->pdata[i], after_giving_way);

    if (excess)
      return excess;
  }
  if (!fw_caller_may_trace(caller, task_fd))
    return _("another user’s or a protected process");
  return NULL;
}

const char *
fw_request_exceeds_own(const FwRequest *request, const FwCaller *caller, int task_fd)
{
  return find_excess(request, caller, task_fd, FALSE);
}

const char *
fw_request_needs_all(const FwRequest *request, const FwCaller *caller, int task_fd)
{
  return find_excess(request, caller, task_fd, TRUE);
}

void
fw_request_narrow_to_own(FwRequest *request)
{
  for (guint i = 0; i < request->events->len; i++) {
    FwEventSpec *spec = request->events->pdata[i];

    if (!spec->or_decoded || !counters_exceed_own(spec))
      continue;
    fw_event_spec_substitute(
        spec, g_strdup_printf(_("Data addresses are decoded from timer samples, because on this "
                                "kernel %s needs the wider permission. They have no cache level or "
                                "latency; --mem=hardware asks for that permission."),
                              spec->name));
  }
}
