#include "protocol/grant.h"

#include "filter/filter.h"
#include "model/perf-abi.h"
#include "system/processes.h"

/* Intel's AnyThread bit also counts what the other thread of the core does. */
#define ANY_THREAD (1ULL << 21)
/* Each part is a counter for each thread on each CPU. No CPU has more kinds of core than this. */
#define MAX_OWN_PARTS 4

/* 0 if the process has ended, or is outside our pid namespace. */
static guint32
pid_of(int pidfd)
{
  g_autofree char *info = fw_read_line("/proc/self/fdinfo/%d", pidfd);
  const char *line = info ? strstr(info, "\nPid:") : NULL;
  gint64 pid = line ? g_ascii_strtoll(line + strlen("\nPid:"), NULL, 10) : 0;

  return MAX(pid, 0);
}

int
fw_request_open_task(const FwRequest *request, GError **error)
{
  guint32 pid = request->pidfd >= 0 ? pid_of(request->pidfd) : request->pid;
  fw_autofd int fd = fw_task_open(pid);
  FwTaskStat stat;

  /* Checked after opening, when the number can no longer pass to another task unnoticed. */
  if (fw_task_stat(fd, &stat) && !stat.has_ended &&
      (request->pidfd >= 0 ? pid_of(request->pidfd) == pid
                           : stat.start_time == request->start_time))
    return fw_steal_fd(&fd);
  g_set_error(error, FW_ERROR, FW_ERROR_TARGET,
              _("The process has ended. Choose one that is running."));
  return -1;
}

static gboolean
is_core_pmu(guint32 type)
{
  static const char *const names[] = {"cpu", "cpu_core", "cpu_atom", "cpu_lowpower"};

  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *number = fw_read_line("/sys/bus/event_source/devices/%s/type", names[i]);

    if (number && g_ascii_strtoull(number, NULL, 10) == type)
      return TRUE;
  }
  return type == PERF_TYPE_RAW;
}

/* A list of what is known to count for one thread alone. */
static gboolean
is_private(const FwEventPart *part)
{
  if (part->type == PERF_TYPE_SOFTWARE || part->type == PERF_TYPE_BREAKPOINT ||
      part->type == PERF_TYPE_HARDWARE || part->type == PERF_TYPE_HW_CACHE)
    return part->leader_config == 0;
  return is_core_pmu(part->type) && !((part->config | part->leader_config) & ANY_THREAD);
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
event_exceeds_own(const FwEventSpec *spec)
{
  if (spec->tracepoint)
    return _("a tracepoint");
  if (spec->kernel == FW_KERNEL_YES || spec->exclude_user ||
      (spec->watch.address | (spec->watch.address + spec->watch.length)) >> 56)
    return _("the kernel");
  if (spec->parts->len > MAX_OWN_PARTS)
    return _("an event with this many counters");
  for (guint i = 0; i < spec->parts->len; i++)
    if (spec->machine_wide || !is_private(&g_array_index(spec->parts, FwEventPart, i)))
      return _("an event that counts for more than one thread");
  return may_filter_by_physical_address(spec) ? _("physical addresses") : NULL;
}

/* The kernel leaves probes in a process that executes a setuid program, which any thread may do. */
static gboolean
can_gain_privileges(int task_fd)
{
  g_autoptr(GArray) tids = fw_thread_ids(task_fd);

  for (guint i = 0; i < tids->len; i++) {
    fw_autofd int thread_fd = fw_thread_open(task_fd, g_array_index(tids, guint32, i));
    g_autofree char *status = fw_task_read(thread_fd, "status", NULL);

    if (!status || !strstr(status, "\nNoNewPrivs:\t1"))
      return TRUE;
  }
  return tids->len == 0;
}

const char *
fw_request_exceeds_own(const FwRequest *request, const FwCaller *caller, int task_fd)
{
  const char *excess = NULL;

  if (!fw_request_has_task(request))
    return request->target == FW_TARGET_CGROUP ? _("a control group") : _("the whole machine");
  if (request->fields & FW_BIT(PHYS_ADDR))
    return _("physical addresses");
  if (request->allocator.least_bytes && can_gain_privileges(task_fd))
    return _("the allocations of a process that could gain privileges");
  for (guint i = 0; i < request->events->len && !excess; i++)
    excess = event_exceeds_own(request->events->pdata[i]);
  return excess || fw_caller_may_trace(caller, task_fd)
             ? excess
             : _("another user’s or a protected process");
}
