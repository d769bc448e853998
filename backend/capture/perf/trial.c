#include "capture/perf/trial.h"

#include "capture/perf/abi.h"

#define HIGHEST_UPSTREAM_PARANOIA 2

/* Opens the event and closes it again. @part may be NULL. Sets errno. */
static gboolean
opens(struct perf_event_attr attr, const FwEventPart *part, int pid, int cpu)
{
  fw_autofd int leader_fd = FW_NO_GROUP;
  fw_autofd int fd = -1;

  attr.enable_on_exec = 0;
  if (part && part->leader_config) {
    struct perf_event_attr leader = fw_attr_leader(&attr, part);

    leader_fd = fw_perf_open(&leader, pid, cpu, FW_NO_GROUP, 0);
    if (leader_fd < 0)
      return FALSE;
  }
  fd = fw_perf_open(&attr, pid, cpu, leader_fd, 0);
  return fd >= 0;
}

/* A kernel answers EINVAL for bits that it is too old for. Other errors say nothing about them. */
static gboolean
kernel_knows(guint64 sample_type, guint64 read_format)
{
  struct perf_event_attr attr = fw_attr_base(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

  attr.sample_type |= sample_type;
  attr.read_format = read_format;
  return opens(attr, NULL, FW_THIS_THREAD, FW_ANY_CPU) || errno != EINVAL;
}

gboolean
fw_trial_cgroups(void)
{
  return kernel_knows(PERF_SAMPLE_CGROUP, 0);
}

gboolean
fw_trial_lost_totals(void)
{
  return kernel_knows(0, PERF_FORMAT_LOST);
}

gboolean
fw_trial_kernel(void)
{
  struct perf_event_attr attr = fw_attr_base(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

  attr.exclude_kernel = 0;
  return opens(attr, NULL, FW_THIS_THREAD, FW_ANY_CPU);
}

static void
drop_unknown_features(struct perf_event_attr *attr)
{
  const guint64 page_sizes = PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE;

  if (!fw_trial_lost_totals())
    attr->read_format &= ~(guint64)PERF_FORMAT_LOST;
  if (!fw_trial_cgroups())
    attr->sample_type &= ~(guint64)PERF_SAMPLE_CGROUP;
  if (!kernel_knows(page_sizes, 0))
    attr->sample_type &= ~page_sizes;
  if ((attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT) &&
      !kernel_knows(PERF_SAMPLE_WEIGHT_STRUCT, 0)) {
    attr->sample_type &= ~(guint64)PERF_SAMPLE_WEIGHT_STRUCT;
    attr->sample_type |= PERF_SAMPLE_WEIGHT;
  }
}

/* Whether a total count, of all privilege levels together, is still what the user asked for. */
static gboolean
count_is_enough(const FwEventSpec *spec, const struct perf_event_attr *attr)
{
  if (spec->precise || spec->has_memory || spec->watch.access || spec->or_cpu_clock)
    return FALSE;
  return !attr->exclude_kernel && !attr->exclude_user;
}

static struct perf_event_attr
without_sampling(const struct perf_event_attr *attr)
{
  return (struct perf_event_attr){
      .type = attr->type,
      .config = attr->config,
      .config1 = attr->config1,
      .config2 = attr->config2,
      .read_format = attr->read_format,
      .disabled = 1,
      .inherit = attr->inherit,
      .enable_on_exec = attr->enable_on_exec,
  };
}

/* Without PEBS, Intel's events for loads and stores may still open, but never have an address. */
static guint
least_precision(const FwEventSpec *spec)
{
  return spec->needs_precision ? 1 : 0;
}

gboolean
fw_trial_open(const FwEventSpec *spec, const FwEventPart *part, struct perf_event_attr *attr,
              gboolean whole_cpu, guint cpu)
{
  int pid = whole_cpu ? FW_EVERY_THREAD : FW_THIS_THREAD;

  drop_unknown_features(attr);
  while (!opens(*attr, part, pid, (int)cpu)) {
    int reason = errno;
    struct perf_event_attr counting = without_sampling(attr);

    if (reason != EINVAL && reason != EOPNOTSUPP)
      return FALSE;
    if (spec->precise == FW_PRECISE_HIGHEST && attr->precise_ip > least_precision(spec)) {
      attr->precise_ip--;
    } else if (count_is_enough(spec, attr) && opens(counting, NULL, pid, (int)cpu)) {
      /* Counters of energy and of model-specific registers raise no interrupts. */
      *attr = counting;
    } else {
      errno = reason;
      return FALSE;
    }
  }
  return TRUE;
}

/* Debian's and Ubuntu's kernels have levels above 2, at which CAP_PERFMON is not enough. */
static const char *
needed_capability(const char *paranoid)
{
  if (paranoid && g_ascii_strtoll(paranoid, NULL, 10) > HIGHEST_UPSTREAM_PARANOIA)
    return "CAP_SYS_ADMIN";
  return "CAP_PERFMON";
}

gboolean
fw_fail_to_open(const FwEventSpec *spec, gboolean is_privileged, GError **error)
{
  int reason = errno;
  g_autofree char *paranoid = fw_read_line("/proc/sys/kernel/perf_event_paranoid");
  const char *name = spec->name;

  switch (reason) {
  case EACCES:
  case EPERM:
    if (is_privileged)
      return fw_fail(error, FW_ERROR_DENIED,
                     _("The kernel does not let even root open %s. Outside a container, check the "
                       "kernel’s lockdown mode. Inside one, grant %s and CAP_BPF."),
                     name, needed_capability(paranoid));
    return fw_fail(
        error, FW_ERROR_DENIED,
        _("Without privileges, the kernel does not allow %s on this target "
          "(kernel.perf_event_paranoid is %s). Record through the helper, without --unprivileged."),
        name, paranoid ? paranoid : "?");
  case ENOENT:
  case ENODEV:
  case ENXIO:
    return fw_fail(error, FW_ERROR_EVENT,
                   _("This machine has no counter for %s: its CPU lacks it, or it is a virtual "
                     "machine that hides it. Use cpu-clock for time, or --mem for data addresses."),
                   name);
  case FW_ENOCPUS:
    return fw_fail(error, FW_ERROR_EVENT,
                   _("%s is for a kind of core that none of the chosen CPUs is. Choose other CPUs, "
                     "or leave out -C."),
                   name);
  case EMFILE:
  case ENFILE:
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("%s needs a descriptor for each thread on each CPU, and there are no more. "
                     "Record fewer CPUs, or the whole machine with a filter on the pid."),
                   name);
  case ENOSPC:
    return fw_fail(error, FW_ERROR_LIMIT,
                   _("No debug register is free for %s. End the debugger or the other recording "
                     "that uses them, or watch less."),
                   name);
  case EBUSY:
    return fw_fail(error, FW_ERROR_EVENT,
                   _("Another program holds the counter for %s. End it, or use cpu-clock."), name);
  case ENOSYS:
    return fw_fail(error, FW_ERROR_EVENT,
                   _("This kernel has no perf events. Use one built with CONFIG_PERF_EVENTS."));
  default:
    if (spec->watch.access)
      return fw_fail(error, FW_ERROR_EVENT,
                     _("The kernel refuses to watch %s (%s). An address in the kernel needs "
                       "--kernel, and some cannot be watched at all."),
                     name, g_strerror(reason));
    if (spec->has_memory && !spec->precise && !is_privileged)
      return fw_fail(error, FW_ERROR_EVENT,
                     _("The kernel refuses %s (%s). Before Linux 6.14 IBS cannot leave out the "
                       "kernel, and before 6.2 it cannot follow a process. Record without "
                       "--unprivileged, so that BPF does that."),
                     name, g_strerror(reason));
    if (spec->needs_precision && spec->precise == FW_PRECISE_HIGHEST)
      return fw_fail(error, FW_ERROR_EVENT,
                     _("The kernel lists %s, but cannot sample it (%s), as in a virtual machine "
                       "without PEBS. Use --mem=simulated for cache levels, or --mem=decoded."),
                     name, g_strerror(reason));
    if (spec->precise)
      return fw_fail(error, FW_ERROR_EVENT,
                     _("This CPU cannot sample %s that precisely (%s). Use the modifier P for the "
                       "best that it has."),
                     name, g_strerror(reason));
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The kernel refuses %s (%s). Leave out its modifiers and terms, try it on the "
                     "whole machine, or use cpu-clock."),
                   name, g_strerror(reason));
  }
}
