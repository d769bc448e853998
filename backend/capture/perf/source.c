#include "capture/perf/source.h"

#include "capture/perf/trial.h"
#include "events/tracepoints.h"
#include "system/cpus.h"
#include "system/linux.h"

#include <sys/ioctl.h>

/* Without BPF, each sample takes all of this in its ring. */
#define PLAIN_STACK_BYTES 32768

static gboolean
can_use_bpf(const FwSource *source, const FwCaptureOptions *options)
{
  if (source->spec->is_heap)
    return FALSE;
  /* On a tracepoint, a program that drops an event hides it from every other tool too. */
  return options->is_privileged && !source->spec->tracepoint && !source->only_counted;
}

/* With BPF, a sample's stack comes in its note. The heap has no samples of perf's. */
static guint32
stack_bytes_in_sample(const FwSource *source, const FwCaptureOptions *options)
{
  if (can_use_bpf(source, options) || source->spec->is_heap)
    return 0;
  return options->stack_bytes ? options->stack_bytes : PLAIN_STACK_BYTES;
}

/* Switch records have no stacks. The probe of waits cannot follow frame pointers, but the unwinder
 * does where it must. */
static FwCallGraph
call_graph_for(const FwSource *source, const FwCaptureOptions *options)
{
  if (source->has_switches)
    return FW_CALL_GRAPH_NONE;
  if (source->is_probed && options->call_graph == FW_CALL_GRAPH_FP)
    return FW_CALL_GRAPH_DWARF;
  return options->call_graph;
}

/* Those of the @chosen CPUs that @part's PMU serves. A PMU that counts for a whole package names
 * the CPUs to open it on, whichever were chosen. */
static GArray *
cpus_of_part(const FwEventSpec *spec, const FwEventPart *part, const GArray *chosen)
{
  g_autoptr(GArray) served = part->cpus ? fw_cpus_parse(part->cpus, NULL) : NULL;
  GArray *cpus;

  if (served && spec->machine_wide)
    return g_steal_pointer(&served);
  cpus = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < chosen->len; i++) {
    guint cpu = g_array_index(chosen, guint, i);

    if (!served || fw_cpus_contain(served, cpu))
      g_array_append_val(cpus, cpu);
  }
  return cpus;
}

/* Finds each part's CPUs, and attributes with which it opens. Sets errno. */
static gboolean
try_attributes(FwSource *source, const FwCaptureOptions *options, const GArray *chosen)
{
  const FwEventSpec *spec = source->spec;
  FwAttrOptions attr_options = {
      .call_graph = call_graph_for(source, options),
      .stack_bytes = stack_bytes_in_sample(source, options),
      .with_kernel = source->with_kernel,
      .wanted = options->fields | fw_filter_fields(source->filter),
  };
  gboolean follows_threads;
  guint n_cpus = 0;

  source->per_task = options->per_task && !spec->machine_wide && !source->bpf_chooses_threads;
  /* A PMU that cannot follow a thread cannot follow a control group either. */
  follows_threads = source->per_task || (options->per_cgroup && spec->has_memory);
  g_ptr_array_set_size(source->cpus, 0);
  for (guint i = 0; i < spec->parts->len; i++) {
    const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, i);
    struct perf_event_attr *attr = &source->attrs[i];
    GArray *cpus = cpus_of_part(spec, part, chosen);

    g_ptr_array_add(source->cpus, cpus);
    *attr = fw_attr_build(spec, part, &attr_options);
    if (source->bpf_chooses_mode) {
      attr->exclude_user = 0;
      attr->exclude_kernel = 0;
      attr->exclude_hv = 0;
    }
    attr->context_switch = source->has_switches;
    attr->inherit = source->per_task && options->inherit;
    attr->enable_on_exec = source->per_task && options->on_exec;
    /* In another program, a watched address is something else. The kernel refuses this bit together
     * with the one before. */
    attr->remove_on_exec =
        source->per_task && spec->watch.access && !spec->is_steered && !attr->enable_on_exec;
    if (cpus->len > 0 &&
        !fw_trial_open(spec, part, attr, !follows_threads, g_array_index(cpus, guint, 0)))
      return FALSE;
    n_cpus += cpus->len;
    if (attr->sample_period == 0)
      source->only_counted = TRUE;
  }
  source->lacks_cpus = n_cpus < chosen->len && !spec->machine_wide;
  if (n_cpus == 0)
    errno = FW_ENOCPUS;
  return n_cpus > 0;
}

/* The kernel refuses what a PMU cannot do. Before Linux 6.14 AMD's IBS cannot leave out the kernel,
 * and before 6.2 it cannot follow a thread. BPF can do both in its place, but the counters then see
 * more than the target, so that takes the wider grant. Sets errno, from the plain attempt. */
static gboolean
choose_attributes(FwSource *source, const FwCaptureOptions *options, const GArray *chosen)
{
  static const struct {
    gboolean mode, threads;
  } jobs_for_bpf[] = {{.mode = TRUE}, {.threads = TRUE}, {.mode = TRUE, .threads = TRUE}};
  int reason;

  if (try_attributes(source, options, chosen))
    return TRUE;
  reason = errno;
  if (reason != EINVAL || !source->spec->has_memory || options->own_only ||
      !can_use_bpf(source, options))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(jobs_for_bpf); i++) {
    source->bpf_chooses_mode = jobs_for_bpf[i].mode;
    source->bpf_chooses_threads = jobs_for_bpf[i].threads && options->per_task;
    if (try_attributes(source, options, chosen))
      return TRUE;
  }
  source->bpf_chooses_mode = FALSE;
  source->bpf_chooses_threads = FALSE;
  errno = reason;
  return FALSE;
}

/* The kernel takes a shorter period for a clock, but its timer then fires no more often than this.
 * Each sample would be charged less than it stands for. */
#define SHORTEST_CLOCK_PERIOD_NS 10000
#define NS_PER_SECOND 1000000000

static gboolean
outruns_timer(const FwEventSpec *spec)
{
  guint64 period = spec->frequency ? NS_PER_SECOND / spec->frequency : spec->period;

  for (guint i = 0; i < spec->parts->len; i++) {
    const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, i);

    if (fw_perf_is_clock(part->type, part->config))
      return period < SHORTEST_CLOCK_PERIOD_NS && (spec->frequency || spec->period);
  }
  return FALSE;
}

static gboolean
check_rate(const FwEventSpec *spec, GError **error)
{
  g_autofree char *limit = fw_read_line("/proc/sys/kernel/perf_event_max_sample_rate");

  if (limit && spec->frequency > g_ascii_strtoull(limit, NULL, 10))
    return fw_fail(error, FW_ERROR_EVENT,
                   _("This kernel takes at most %s samples a second "
                     "(kernel.perf_event_max_sample_rate). Choose a lower frequency for %s."),
                   limit, spec->name);
  return TRUE;
}

static gboolean
knows_ids(const FwEventSpec *spec, const FwCaptureOptions *options)
{
  if (spec->tracepoint)
    return FALSE;
  if (options->is_privileged)
    return TRUE;
  /* Without BPF, only an ordinary user's threads are sure to keep their ids: the kernel lets go of
   * one that executes a setuid program. */
  return options->per_task && options->uid != 0;
}

static gboolean
samples_kernel(const FwEventSpec *spec, const FwCaptureOptions *options)
{
  if (options->own_only)
    return FALSE;
  if (spec->kernel == FW_KERNEL_AUTO)
    return fw_trial_kernel() && !(options->is_privileged && fw_linux_can_lock_up_here());
  return spec->kernel == FW_KERNEL_YES;
}

static gboolean
parse_filter(FwSource *source, GError **error)
{
  const FwEventSpec *spec = source->spec;
  g_autofree char *text = fw_filter_join(
      spec->only_accesses ? "mem_op == load || mem_op == store" : NULL, spec->filter);

  g_clear_pointer(&source->filter, fw_filter_free);
  source->filter = fw_filter_parse(text, NULL, error);
  return source->filter && fw_event_check_fields(spec, fw_filter_fields(source->filter), error);
}

/* Switch records give true waits only if they follow a thread wherever it runs. */
static gboolean
check_switches(const FwSource *source, const FwCaptureOptions *options, GError **error)
{
  const FwFields supplied = FW_BIT(TIME) | FW_BIT(PERIOD) | FW_BIT(CPU) | FW_BIT(DURATION) |
                            FW_BIT(WAIT_REASON) | FW_BIT(WAIT_CUT) | FW_FIELDS_WITH(FW_FROM_EVENT) |
                            (FW_FIELDS_OF_TASK & ~FW_BIT(CGROUP));
  FwFields missing = fw_filter_fields(source->filter) & ~supplied;

  if (options->cpus || options->per_cgroup)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("Waits on chosen CPUs or in a control group are followed with BPF. Record "
                     "without --unprivileged."));
  if (missing)
    return fw_fail(error, FW_ERROR_FILTER,
                   _("Without BPF, waits have no %s. Leave that term out of their filter, or "
                     "record without --unprivileged."),
                   fw_term_for_field(__builtin_ctzll(missing))->name);
  return TRUE;
}

/* Finds all that the attributes depend on. */
static gboolean
prepare(FwSource *source, const FwCaptureOptions *options, GError **error)
{
  FwEventSpec *spec = source->spec;

  if (!parse_filter(source, error) || !check_rate(spec, error))
    return FALSE;
  if (outruns_timer(spec)) {
    spec->frequency = 0;
    spec->period = FW_RELIABLE_CLOCK_PERIOD_NS;
    source->was_slowed = TRUE;
  }
  if (source->has_switches && !check_switches(source, options, error))
    return FALSE;
  if (spec->tracepoint) {
    FwEventPart *part = &g_array_index(spec->parts, FwEventPart, 0);

    if (!fw_tracepoint_id(spec->tracepoint, &part->config, error))
      return FALSE;
  }
  source->with_ids = knows_ids(spec, options);
  if (!source->with_ids && (fw_filter_fields(source->filter) & FW_FIELDS_IDENTITY))
    return fw_fail(error, FW_ERROR_FILTER,
                   _("On this target, uid and gid come from BPF. Record without --unprivileged."));
  source->with_kernel = samples_kernel(spec, options);
  return TRUE;
}

/* Before Linux 6.1, IBS opens but does not say which of its samples are loads or stores. */
static gboolean
cannot_tell_accesses(const FwEventSpec *spec)
{
  return spec->only_accesses && fw_linux_version_here() < FW_LINUX(6, 1, 0);
}

/* Says why @spec gives way, from errno. */
static char *
explain_substitute(const FwEventSpec *spec)
{
  if (cannot_tell_accesses(spec))
    return g_strdup(_("Data addresses are decoded from timer samples, because IBS gives them only "
                      "from Linux 6.1 on. They have no cache level or latency; --mem=simulated "
                      "gives levels."));
  if (!spec->or_decoded)
    return g_strdup(_("The CPU’s cycle counter did not open, so cpu-clock was recorded instead."));
  return g_strdup_printf(
      _("Data addresses are decoded from timer samples, because the kernel lists %s but did not "
        "open it (%s). They have no cache level or latency; --mem=simulated gives levels."),
      spec->name, g_strerror(errno));
}

static gboolean
set_up(FwSource *source, const FwCaptureOptions *options, const GArray *cpus, GError **error)
{
  FwEventSpec *spec = source->spec;

  if (!prepare(source, options, error)) {
    /* The user's filter may have been right for the event that gave way. */
    if (spec->substitution)
      g_prefix_error(error, "%s ", spec->substitution);
    return FALSE;
  }
  if (cannot_tell_accesses(spec)) {
    if (!spec->or_decoded)
      return fw_fail(error, FW_ERROR_EVENT,
                     _("IBS gives data addresses only from Linux 6.1 on. Use --mem=simulated for "
                       "cache levels, or --mem=decoded."));
  } else if (choose_attributes(source, options, cpus)) {
    return TRUE;
  } else if (!spec->or_cpu_clock && !spec->or_decoded) {
    return fw_fail_to_open(spec, options->is_privileged, error);
  }
  /* The substitute has none of its own, so this happens only once. */
  fw_event_spec_substitute(spec, explain_substitute(spec));
  return set_up(source, options, cpus, error);
}

/* Without BPF the view stays empty, so every clause falls to the recorder. */
static void
divide_filter(FwSource *source)
{
  gboolean needs_cgroups = FW_HAS(fw_filter_fields(source->filter), FW_FIELD_CGROUP);
  g_autoptr(FwProgram) program = NULL;
  g_autofree char *in_both = NULL;
  g_autofree char *in_recorder = NULL;

  if (source->has_bpf)
    source->view = fw_kernel_view_here(source->spec, needs_cgroups);
  program = fw_program_new(source->filter, (FwBasis){0}, &source->view);
  if (source->has_bpf) {
    source->kernel_slots = fw_program_slots(program);
    source->kernel_clauses = fw_program_clauses_in(program, FW_PLACE_KERNEL);
  }
  in_both = fw_program_clauses_in(program, FW_PLACE_BOTH);
  in_recorder = fw_program_clauses_in(program, FW_PLACE_RECORDER);
  if (in_both || in_recorder)
    source->recorder_clauses = fw_filter_join(in_both, in_recorder);
}

static void
close_counter(gpointer data)
{
  FwCounter *counter = data;

  fw_close(&counter->fd);
  fw_close(&counter->leader_fd);
}

FwSource *
fw_source_new(guint index, FwEventSpec *spec, const FwCaptureOptions *options, const GArray *cpus,
              GError **error)
{
  FwSource *source = g_new0(FwSource, 1);

  source->index = index;
  source->spec = spec;
  source->is_probed = spec->is_waits && options->is_privileged;
  source->has_switches = spec->is_waits && !options->is_privileged;
  source->program_fd = -1;
  source->attrs = g_new0(struct perf_event_attr, spec->parts->len);
  source->cpus = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  source->counters = g_array_new(FALSE, FALSE, sizeof(FwCounter));
  g_array_set_clear_func(source->counters, close_counter);
  if (!set_up(source, options, cpus, error)) {
    fw_source_free(source);
    return NULL;
  }
  source->has_bpf = can_use_bpf(source, options);
  divide_filter(source);
  return source;
}

void
fw_source_free(FwSource *source)
{
  g_array_unref(source->counters);
  g_clear_pointer(&source->filter, fw_filter_free);
  g_clear_pointer(&source->view.cgroups, g_hash_table_unref);
  g_ptr_array_unref(source->cpus);
  g_free(source->attrs);
  g_free(source->kernel_clauses);
  g_free(source->recorder_clauses);
  g_free(source);
}

FwBasis
fw_source_basis(const FwSource *source, guint64 start_ns)
{
  return (FwBasis){.start_ns = start_ns, .value_type = source->spec->watch.type};
}

/* Sets errno, and leaves what it opened in @counter. */
static gboolean
open_counter(const FwSource *source, FwCounter *counter, guint cpu, unsigned long flags,
             int ring_fd)
{
  const FwEventPart *part = &g_array_index(source->spec->parts, FwEventPart, counter->part);
  struct perf_event_attr *attr = &source->attrs[counter->part];

  if (part->leader_config) {
    struct perf_event_attr leader = fw_attr_leader(attr, part);

    counter->leader_fd = fw_perf_open(&leader, counter->pid, (int)cpu, FW_NO_GROUP, flags);
    if (counter->leader_fd < 0)
      return FALSE;
  }
  counter->fd = fw_perf_open(attr, counter->pid, (int)cpu, counter->leader_fd, flags);
  if (counter->fd < 0)
    return FALSE;
  /* The program comes before the ring, so that no sample arrives that it has not seen. */
  if (source->has_bpf && ioctl(counter->fd, PERF_EVENT_IOC_SET_BPF, source->program_fd) != 0)
    return FALSE;
  if (!source->only_counted && ioctl(counter->fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) != 0)
    return FALSE;
  return ioctl(counter->fd, PERF_EVENT_IOC_ID, &counter->id) == 0;
}

const FwCounter *
fw_source_open(FwSource *source, guint part, int pid, guint cpu, unsigned long flags, int ring_fd)
{
  FwCounter counter = {.fd = -1, .leader_fd = FW_NO_GROUP, .part = part, .pid = pid};

  if (!open_counter(source, &counter, cpu, flags, ring_fd)) {
    close_counter(&counter);
    return NULL;
  }
  g_array_append_val(source->counters, counter);
  return &g_array_index(source->counters, FwCounter, source->counters->len - 1);
}

static void
switch_group(const FwCounter *counter, unsigned long request)
{
  int fd = counter->leader_fd >= 0 ? counter->leader_fd : counter->fd;

  ioctl(fd, request, PERF_IOC_FLAG_GROUP);
}

void
fw_source_enable(FwSource *source)
{
  for (guint i = 0; !source->spec->is_steered && i < source->counters->len; i++) {
    const FwCounter *counter = &g_array_index(source->counters, FwCounter, i);

    if (!source->attrs[counter->part].enable_on_exec)
      switch_group(counter, PERF_EVENT_IOC_ENABLE);
  }
}

gboolean
fw_source_aim(const FwSource *source, guint part, FwAccessKind access, FwAimRegister target)
{
  struct perf_event_attr attr = source->attrs[part];
  gboolean succeeded = TRUE;

  attr.size = sizeof attr;
  attr.bp_type = access;
  attr.bp_addr = target.address;
  attr.bp_len = target.length;
  attr.disabled = 0;
  for (guint i = 0; i < source->counters->len; i++) {
    const FwCounter *counter = &g_array_index(source->counters, FwCounter, i);

    if (counter->part != part)
      continue;
    if (target.length == 0)
      switch_group(counter, PERF_EVENT_IOC_DISABLE);
    else if (ioctl(counter->fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attr) != 0)
      succeeded = FALSE;
  }
  return succeeded;
}

void
fw_source_disable(FwSource *source)
{
  for (guint i = 0; i < source->counters->len; i++)
    switch_group(&g_array_index(source->counters, FwCounter, i), PERF_EVENT_IOC_DISABLE);
}

/* Whether events of this type never have to wait for a hardware counter. */
static gboolean
is_never_multiplexed(guint32 type)
{
  return type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT || type == PERF_TYPE_BREAKPOINT;
}

/* Adds the counters' totals to @event. Returns how many samples the kernel says it lost. */
static guint64
read_counters(const FwSource *source, FwEvent *event)
{
  const FwCounter *previous = NULL;
  guint64 lost = 0;

  event->has_count = TRUE;
  for (guint i = 0; i < source->counters->len; i++) {
    const FwCounter *counter = &g_array_index(source->counters, FwCounter, i);
    gboolean is_same_thread = source->per_task && previous && previous->pid == counter->pid;
    struct {
      guint64 value, enabled, running, lost;
    } reading = {0};

    if (read(counter->fd, &reading, sizeof reading) <= 0)
      event->has_count = FALSE;
    event->count += reading.value;
    event->time_running += reading.running;
    lost += reading.lost;
    /* A thread has a counter on each CPU. All of them count as enabled while it runs on any CPU, so
     * that time is added once for each thread. */
    if (is_never_multiplexed(source->attrs[counter->part].type))
      event->time_enabled += reading.running;
    else if (!is_same_thread)
      event->time_enabled += reading.enabled;
    previous = counter;
  }
  event->time_enabled = MAX(event->time_enabled, event->time_running);
  return lost;
}

/* perf reports losses in two ways. A PERF_RECORD_LOST is written when a full ring has room again,
 * so the last losses may never get one. From Linux 6.0 each counter also has a total. But newer
 * kernels add a timer's missed ticks to that, so it is believed only if a ring really was full. */
void
fw_source_account(const FwSource *source, gboolean has_stopped, FwEvent *event)
{
  gboolean has_total = (source->attrs[0].read_format & PERF_FORMAT_LOST) != 0;
  guint64 total;

  event->counts.lost = __atomic_load_n(&source->lost_records, __ATOMIC_RELAXED);
  if (!has_stopped)
    return;
  total = read_counters(source, event);
  /* Such counters have also counted what BPF left out, or have counted nothing. */
  if (source->bpf_chooses_mode || source->bpf_chooses_threads || source->has_switches ||
      source->spec->is_heap || source->spec->is_steered)
    event->has_count = FALSE;
  if (has_total && (source->ring_full_ns > 0 || event->counts.lost > 0))
    event->counts.lost = total;
}
