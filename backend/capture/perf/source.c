#include "capture/perf/source.h"

#include "capture/perf/trial.h"
#include "events/tracepoints.h"
#include "system/cpus.h"

#include <sys/ioctl.h>

/* Without BPF, each sample takes all of this in its ring. */
#define PLAIN_STACK_BYTES 32768

static gboolean
uses_bpf(const FwSource *source, const FwCaptureOptions *options)
{
  /* On a tracepoint, a program that drops an event hides it from every other tool too. */
  return options->is_privileged && !source->spec->tracepoint && !source->only_counted;
}

static GArray *
cpus_of(const FwEventSpec *spec, const FwEventPart *part, const GArray *chosen)
{
  g_autoptr(GArray) served = part->cpus ? fw_cpus_parse(part->cpus, NULL) : NULL;
  GArray *cpus = g_array_new(FALSE, FALSE, sizeof(guint));

  if (served && spec->machine_wide)
    chosen = served;
  for (guint i = 0; i < chosen->len; i++)
    if (!served || fw_cpus_contain(served, g_array_index(chosen, guint, i)))
      g_array_append_val(cpus, g_array_index(chosen, guint, i));
  return cpus;
}

static gboolean
probe_parts(FwSource *source, const FwCaptureOptions *options, const GArray *chosen)
{
  const FwEventSpec *spec = source->spec;
  gboolean whole_cpu = !options->per_task || spec->machine_wide, any = FALSE;
  FwAttrOptions wishes = {options->call_graph,
                          options->stack_bytes ? options->stack_bytes : PLAIN_STACK_BYTES,
                          source->with_kernel, options->fields | fw_filter_fields(source->filter)};

  /* The note brings the stack. The sample only keeps a place for it. */
  if (uses_bpf(source, options))
    wishes.stack_bytes = 8;
  source->per_task = !whole_cpu;
  g_ptr_array_set_size(source->cpus, 0);
  for (guint i = 0; i < spec->parts->len; i++) {
    const FwEventPart *part = &g_array_index(spec->parts, FwEventPart, i);
    struct perf_event_attr *attr = &source->attrs[i];
    GArray *cpus = cpus_of(spec, part, chosen);

    g_ptr_array_add(source->cpus, cpus);
    *attr = fw_attr_build(spec, part, &wishes);
    attr->inherit = options->inherit && !whole_cpu;
    attr->enable_on_exec = options->on_exec && !whole_cpu;
    /* In another program, the address is something else. */
    attr->remove_on_exec = spec->watch.access && !whole_cpu && !attr->enable_on_exec;
    if (cpus->len > 0 && !fw_trial_open(spec, part, attr, whole_cpu, g_array_index(cpus, guint, 0)))
      return FALSE;
    any |= cpus->len > 0;
    source->only_counted |= attr->sample_period == 0;
  }
  errno = ENODEV;
  return any;
}

static void
fall_back(FwSource *source)
{
  FwEventSpec *spec = source->spec;

  source->fell_back = TRUE;
  g_free(spec->name);
  g_free(spec->unit);
  spec->name = g_strdup("cpu-clock");
  spec->unit = g_strdup("ns");
  g_array_set_size(spec->parts, 0);
  fw_event_spec_add_part(spec, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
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
prepare(FwSource *source, const FwCaptureOptions *options, const GArray *cpus, GError **error)
{
  FwEventSpec *spec = source->spec;

  if (!(source->filter = fw_filter_parse(spec->filter ? spec->filter : "", NULL, error)) ||
      !fw_event_check_fields(spec, fw_filter_fields(source->filter), error) ||
      !check_rate(spec, error))
    return FALSE;
  if (spec->tracepoint &&
      !fw_tracepoint_id(spec->tracepoint, &g_array_index(spec->parts, FwEventPart, 0).config,
                        error))
    return FALSE;
  /* Without BPF, only an ordinary user's threads are sure to keep their ids: the kernel lets go of
   * one that executes a setuid program. */
  source->with_ids =
      !spec->tracepoint && (options->is_privileged || (options->per_task && options->uid != 0));
  if (!source->with_ids && (fw_filter_fields(source->filter) & FW_FIELDS_IDENTITY))
    return fw_fail(error, FW_ERROR_FILTER,
                   _("On this target, uid and gid come from BPF. Record without --unprivileged."));
  source->with_kernel =
      !options->own_only &&
      (spec->kernel == FW_KERNEL_YES || (spec->kernel == FW_KERNEL_AUTO && fw_trial_kernel()));
  if (probe_parts(source, options, cpus))
    return TRUE;
  if (spec->or_cpu_clock)
    fall_back(source);
  return (source->fell_back && probe_parts(source, options, cpus)) ||
         fw_fail_to_open(spec, options->is_privileged, error);
}

static guint64
newest_of(GHashTable *cgroups)
{
  GHashTableIter iter;
  guint64 newest = 0;
  gpointer id;

  g_hash_table_iter_init(&iter, cgroups);
  while (g_hash_table_iter_next(&iter, &id, NULL))
    newest = MAX(newest, GPOINTER_TO_SIZE(id));
  return newest;
}

static gboolean
load_sampler(FwSource *source, guint index, const FwCaptureOptions *options, GError **error)
{
  const struct perf_event_attr *attr = &source->attrs[0];
  guint32 stack_bytes =
      options->stack_bytes ? MIN(options->stack_bytes, FW_NOTE_MAX_STACK) : FW_NOTE_MAX_STACK;
  g_autoptr(FwProgram) program = NULL;

  source->view =
      fw_kernel_view_here(source->spec, FW_HAS(fw_filter_fields(source->filter), FW_FIELD_CGROUP));
  program = fw_program_new(source->filter, (FwBasis){0}, &source->view);
  source->kernel_clauses = fw_program_clauses_in(program, FW_PLACE_KERNEL);
  source->sampler = fw_sampler_new(
      &(struct fw_sampler_config){
          .fields = fw_program_slots(program),
          .fixed_period = attr->freq ? 0 : attr->sample_period,
          .newest_cgroup = source->view.cgroups ? newest_of(source->view.cgroups) : 0,
          .event = index,
          .stack_bytes = options->call_graph == FW_CALL_GRAPH_DWARF ? stack_bytes : 0,
          .addr_may_be_zero = fw_perf_is_fault(attr->type, attr->config),
          .split_weight = (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT) != 0,
          .own_only = options->own_only,
          .uid = options->uid,
          .gid = options->gid,
          .scalar_address = source->spec->watch.address,
          .scalar_bytes =
              fw_watch_is_scalar(&source->spec->watch) ? source->spec->watch.value_bytes : 0,
          .scalar_is_signed = source->spec->watch.type == FW_VALUE_SIGNED,
          .watches_data = fw_watch_has_values(&source->spec->watch),
          .with_red_zone = source->spec->is_decoded,
      },
      error);
  return source->sampler != NULL;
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
  g_autoptr(FwProgram) program = NULL;
  g_autofree char *both = NULL;
  g_autofree char *later = NULL;

  source->spec = spec;
  source->attrs = g_new0(struct perf_event_attr, spec->parts->len);
  source->cpus = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  source->counters = g_array_new(FALSE, FALSE, sizeof(FwCounter));
  g_array_set_clear_func(source->counters, close_counter);
  if (!prepare(source, options, cpus, error) ||
      (uses_bpf(source, options) && !load_sampler(source, index, options, error))) {
    fw_source_free(source);
    return NULL;
  }
  program = fw_program_new(source->filter, (FwBasis){0}, &source->view);
  both = fw_program_clauses_in(program, FW_PLACE_BOTH);
  later = fw_program_clauses_in(program, FW_PLACE_RECORDER);
  source->recorder_clauses = both || later ? fw_filter_join(both, later) : NULL;
  return source;
}

void
fw_source_free(FwSource *source)
{
  g_array_unref(source->counters);
  g_clear_pointer(&source->sampler, fw_sampler_free);
  g_clear_pointer(&source->filter, fw_filter_free);
  g_clear_pointer(&source->view.cgroups, g_hash_table_unref);
  g_ptr_array_unref(source->cpus);
  g_free(source->attrs);
  g_free(source->kernel_clauses);
  g_free(source->recorder_clauses);
  g_free(source);
}

gboolean
fw_source_open(FwSource *source, guint part, int pid, guint cpu, unsigned long flags, int ring_fd)
{
  const FwEventPart *description = &g_array_index(source->spec->parts, FwEventPart, part);
  struct perf_event_attr *attr = &source->attrs[part], leading = fw_attr_leader(attr, description);
  FwCounter counter = {-1, -1, part, pid};

  if (!description->leader_config ||
      (counter.leader_fd = fw_perf_open(&leading, pid, (int)cpu, -1, flags)) >= 0)
    counter.fd = fw_perf_open(attr, pid, (int)cpu, counter.leader_fd, flags);
  if (counter.fd < 0 ||
      (source->sampler &&
       ioctl(counter.fd, PERF_EVENT_IOC_SET_BPF, fw_sampler_fd(source->sampler)) != 0) ||
      (!source->only_counted && ioctl(counter.fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) != 0) ||
      ioctl(counter.fd, PERF_EVENT_IOC_ID, &counter.id) != 0) {
    close_counter(&counter);
    return FALSE;
  }
  g_array_append_val(source->counters, counter);
  return TRUE;
}

static void
switch_counters(FwSource *source, unsigned long request, gboolean also_on_exec)
{
  for (guint i = 0; i < source->counters->len; i++) {
    const FwCounter *counter = &g_array_index(source->counters, FwCounter, i);

    if (also_on_exec || !source->attrs[counter->part].enable_on_exec)
      ioctl(counter->leader_fd >= 0 ? counter->leader_fd : counter->fd, request,
            PERF_IOC_FLAG_GROUP);
  }
}

void
fw_source_set_start(FwSource *source, guint64 start_ns)
{
  g_autoptr(FwProgram) program =
      fw_program_new(source->filter, (FwBasis){start_ns, source->spec->watch.type}, &source->view);

  if (source->sampler)
    fw_program_export(program, fw_sampler_filter(source->sampler));
}

void
fw_source_enable(FwSource *source)
{
  switch_counters(source, PERF_EVENT_IOC_ENABLE, FALSE);
}

void
fw_source_stop(FwSource *source)
{
  switch_counters(source, PERF_EVENT_IOC_DISABLE, TRUE);
}

/* Returns the samples that the kernel says it lost. */
static guint64
read_counters(const FwSource *source, FwEvent *event)
{
  guint64 lost = 0;

  event->has_count = TRUE;
  for (guint i = 0; i < source->counters->len; i++) {
    const FwCounter *counter = &g_array_index(source->counters, FwCounter, i);
    guint32 type = source->attrs[counter->part].type;
    struct {
      guint64 value, enabled, running, lost;
    } reading = {0};

    event->has_count &= read(counter->fd, &reading, sizeof reading) > 0;
    event->count += reading.value;
    event->time_running += reading.running;
    lost += reading.lost;
    /* Software events never wait for a counter. Each of a thread's other counters is enabled while
     * the thread runs on any CPU, so that time is added once. */
    if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT || type == PERF_TYPE_BREAKPOINT)
      event->time_enabled += reading.running;
    else if (!source->per_task || i == 0 || counter[-1].pid != counter->pid)
      event->time_enabled += reading.enabled;
  }
  event->time_enabled = MAX(event->time_enabled, event->time_running);
  return lost;
}

void
fw_source_account(const FwSource *source, gboolean has_stopped, FwEvent *event)
{
  struct fw_sampler_cpu bpf =
      source->sampler ? fw_sampler_counts(source->sampler) : (struct fw_sampler_cpu){0};
  FwCounts *counts = &event->counts;
  guint64 lost;

  counts->filtered += bpf.dropped - counts->filtered_in_kernel;
  counts->filtered_in_kernel = bpf.dropped;
  counts->lost =
      source->sampler ? bpf.lost : __atomic_load_n(&source->lost_records, __ATOMIC_RELAXED);
  if (!has_stopped)
    return;
  lost = read_counters(source, event);
  if (source->sampler)
    counts->lost = bpf.passed - MIN(bpf.passed, source->received);
  /* Newer kernels also count a timer's missed ticks here, which no buffer cost. */
  else if ((source->attrs[0].read_format & PERF_FORMAT_LOST) &&
           (source->ring_was_full || counts->lost))
    counts->lost = lost;
}
