#include "capture/sampler/sampler.h"

#include "bpf/sampler/sampler.h"
#include "capture/family/family.h"
#include "capture/perf/trial.h"
#include "capture/probe/loader.h"
#include "capture/probe/uprobes.h"

/* The skeleton uses the structs of the program's header, and so comes after it. */
#include "bpf/sampler.skel.h"

#include <sys/mman.h>

/* One source's program. It drops every sample until it is started. */
typedef struct {
  struct fw_sampler *bpf;                          /* NULL if the source has no BPF */
  const volatile struct fw_sampler_counts *counts; /* by CPU, mapped from the kernel */
} Program;

typedef struct {
  FwProbe probe;
  GPtrArray *sources;
  Program *programs; /* by source */
  guint n_cpus;
  FwTypedIdentity identity; /* the last one written */
} Sampler;

static gboolean
is_sampled(const FwSource *source)
{
  return source->has_bpf && !source->is_probed;
}

static gboolean
sampler_is_wanted(const FwProbeSetup *setup)
{
  for (guint i = 0; i < setup->sources->len; i++) {
    const FwSource *source = setup->sources->pdata[i];

    if (is_sampled(source))
      return TRUE;
  }
  return FALSE;
}

static guint32
stack_bytes_for(const FwCaptureOptions *options)
{
  if (options->call_graph != FW_CALL_GRAPH_DWARF)
    return 0;
  if (options->stack_bytes == 0)
    return FW_NOTE_MAX_STACK;
  return MIN(options->stack_bytes, FW_NOTE_MAX_STACK);
}

/* Whether the PMU may put an earlier ip into the registers of its interrupt. IBS does so without
 * being asked, and is one of the PMUs that have a type of their own. Beside uprobes, any event's
 * registers may need to be put right. */
static gboolean
needs_own_registers(const FwSource *source, const FwCaptureOptions *options)
{
  const struct perf_event_attr *attr = &source->attrs[0];

  if (fw_capture_has_uprobes(options))
    return TRUE;
  if (source->spec->is_decoded || source->spec->watch.access)
    return FALSE;
  return attr->precise_ip > 0 || attr->type >= PERF_TYPE_MAX;
}

static struct fw_sampler_config
config_for(const FwSource *source, const FwCaptureOptions *options)
{
  const struct perf_event_attr *attr = &source->attrs[0];

  return (struct fw_sampler_config){
      .fields = source->kernel_slots,
      .fixed_period = attr->freq ? 0 : attr->sample_period,
      .newest_cgroup = fw_bpf_newest_cgroup(source->view.cgroups),
      .pid_namespace = fw_bpf_pid_namespace(),
      .event = source->index,
      .stack_bytes = stack_bytes_for(options),
      .with_red_zone = source->spec->is_decoded,
      .with_registers = needs_own_registers(source, options),
      .hide_kernel = source->bpf_chooses_mode && !source->with_kernel,
      .hide_user = source->bpf_chooses_mode && source->spec->exclude_user,
      .hide_strangers = source->bpf_chooses_threads,
      .only_accesses = source->spec->only_accesses,
      .addr_may_be_zero = fw_perf_is_fault(attr->type, attr->config),
      .split_weight = (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT) != 0,
      .own_only = options->own_only,
      .uid = options->uid,
      .gid = options->gid,
  };
}

static struct fw_watch_config
watch_config_for(const FwEventSpec *spec)
{
  const FwWatch *watch = &spec->watch;

  /* Nothing is known yet of what it will watch, so the program reads whole words. */
  if (spec->is_steered)
    return (struct fw_watch_config){.watches_data = TRUE, .is_steered = TRUE};
  return (struct fw_watch_config){
      .scalar_address = watch->address,
      .scalar_bytes = fw_watch_is_scalar(watch) ? watch->value_bytes : 0,
      .scalar_is_signed = watch->type == FW_VALUE_SIGNED,
      .watches_data = fw_watch_has_values(watch),
  };
}

/* Sets errno. */
static gboolean
load_program(Sampler *sampler, const FwSource *source, const FwProbeSetup *setup)
{
  Program *program = &sampler->programs[source->index];
  struct fw_sampler *bpf = fw_sampler__open();
  gpointer counts;

  if (!bpf)
    return FALSE;
  program->bpf = bpf;
  bpf->rodata->config = config_for(source, setup->options);
  bpf->rodata->watch_config = watch_config_for(source->spec);
  bpf->rodata->uprobe_config = fw_uprobe_config_for(setup->options);
  bpf_map__set_max_entries(bpf->maps.counts, sampler->n_cpus);
  bpf_map__set_max_entries(bpf->maps.drafts, sampler->n_cpus);
  if (source->bpf_chooses_threads &&
      bpf_map__reuse_fd(bpf->maps.family, fw_family_table_fd(setup->probes)) != 0)
    return FALSE;
  if (fw_sampler__load(bpf) != 0)
    return FALSE;

  counts = mmap(NULL, sampler->n_cpus * sizeof *program->counts, PROT_READ, MAP_SHARED,
                bpf_map__fd(bpf->maps.counts), 0);
  if (counts == MAP_FAILED)
    return FALSE;
  program->counts = counts;
  return TRUE;
}

static gboolean
fail_to_load(GError **error)
{
  if (errno == EPERM)
    return fw_fail(error, FW_ERROR_DENIED,
                   _("The kernel does not let this root load BPF, as in a container or a user "
                     "namespace. Grant CAP_BPF and CAP_PERFMON, or record with --unprivileged."));
  return fw_fail(error, FW_ERROR_FAILED,
                 _("The kernel did not load the BPF filter: %s. It needs Linux 5.15 or later, "
                   "with BTF. Record with --unprivileged to do without it."),
                 g_strerror(errno));
}

static gboolean
add_source(Sampler *sampler, FwSource *source, const FwProbeSetup *setup, GError **error)
{
  const Program *program = &sampler->programs[source->index];

  if (!load_program(sampler, source, setup))
    return fail_to_load(error);
  if (!fw_bpf_connect_rings(program->bpf->maps.rings, setup->rings))
    return fw_fail_to_open(source->spec, TRUE, error);
  source->program_fd = bpf_program__fd(program->bpf->progs.fw_filter);
  source->stack_is_in_note = stack_bytes_for(setup->options) > 0;
  source->red_zone_bytes = source->spec->is_decoded ? FW_RED_ZONE : 0;
  source->has_own_registers = needs_own_registers(source, setup->options);
  return TRUE;
}

static void
sampler_free(FwProbe *probe)
{
  Sampler *sampler = (Sampler *)probe;

  for (guint i = 0; i < sampler->sources->len; i++) {
    Program *program = &sampler->programs[i];

    if (program->counts)
      munmap((gpointer)program->counts, sampler->n_cpus * sizeof *program->counts);
    fw_sampler__destroy(program->bpf);
  }
  g_free(sampler->programs);
  g_free(sampler);
}

static FwProbe *
sampler_load(const FwProbeSetup *setup, GError **error)
{
  Sampler *sampler = g_new0(Sampler, 1);

  sampler->sources = setup->sources;
  sampler->programs = g_new0(Program, setup->sources->len);
  sampler->n_cpus = MAX(libbpf_num_possible_cpus(), 1);
  for (guint i = 0; i < setup->sources->len; i++) {
    FwSource *source = setup->sources->pdata[i];

    if (is_sampled(source) && !add_source(sampler, source, setup, error)) {
      sampler_free(&sampler->probe);
      return NULL;
    }
  }
  return &sampler->probe;
}

/* The filters are compiled only now, because the times in them count from the start. */
static void
sampler_start(FwProbe *probe, guint64 start_ns)
{
  Sampler *sampler = (Sampler *)probe;

  for (guint i = 0; i < sampler->sources->len; i++) {
    const FwSource *source = sampler->sources->pdata[i];
    g_autoptr(FwProgram) filter = NULL;

    if (!is_sampled(source))
      continue;
    filter = fw_program_new(source->filter, fw_source_basis(source, start_ns), &source->view);
    fw_program_export(filter, &sampler->programs[i].bpf->bss->program);
  }
}

static gboolean
is_same_identity(const FwTypedIdentity *a, const FwTypedIdentity *b)
{
  return a->header.perf.type == b->header.perf.type && a->header.pid == b->header.pid &&
         a->header.tid == b->header.tid && a->uid == b->uid && a->gid == b->gid &&
         a->heap_start == b->heap_start;
}

static void
sampler_annotate(FwProbe *probe, FwNotedSample *sample, const FwRecordOutput *output)
{
  Sampler *sampler = (Sampler *)probe;
  const struct fw_note *note = (const struct fw_note *)sample->note;
  FwTypedIdentity identity = {
      .header = fw_noted_sample_header(sample, FW_TYPED_IDENTITY, sizeof identity),
      .uid = note->uid,
      .gid = note->gid,
      .heap_start = note->heap_start,
  };

  sample->stack = (FwStackCopy){.bytes = note->stack, .length = note->stack_bytes};
  if (!is_same_identity(&identity, &sampler->identity)) {
    sampler->identity = identity;
    fw_output_typed(output, &identity.header);
  }
}

static struct fw_sampler_counts
sum_counts(const Sampler *sampler, const Program *program)
{
  struct fw_sampler_counts sum = {0};

  for (guint cpu = 0; cpu < sampler->n_cpus; cpu++) {
    sum.dropped += program->counts[cpu].dropped;
    sum.passed += program->counts[cpu].passed;
    sum.lost += program->counts[cpu].lost;
  }
  return sum;
}

/* The program counts every sample that passes, and the capture every sample that arrives. Once the
 * rings are empty, the difference is exactly what was lost. Until then it includes samples that are
 * still on their way, so only the notes that found no room are reported. */
static void
sampler_account(const FwProbe *probe, const FwSource *source, gboolean has_stopped, FwEvent *event)
{
  const Sampler *sampler = (const Sampler *)probe;
  FwCounts *counts = &event->counts;
  struct fw_sampler_counts kernel;

  if (!is_sampled(source))
    return;
  kernel = sum_counts(sampler, &sampler->programs[source->index]);
  /* `filtered` also has what the recorder dropped, so only the increase is added. */
  counts->filtered += kernel.dropped - counts->filtered_in_kernel;
  counts->filtered_in_kernel = kernel.dropped;
  if (has_stopped)
    counts->lost = kernel.passed - MIN(kernel.passed, source->received);
  else
    counts->lost = kernel.lost;
}

const FwProbeOps fw_sampler_ops = {
    .is_wanted = sampler_is_wanted,
    .load = sampler_load,
    .free = sampler_free,
    .start = sampler_start,
    .annotate = sampler_annotate,
    .account = sampler_account,
};

struct fw_watch_state *
fw_sampler_watch_state(GPtrArray *probes, const FwSource *source)
{
  const Sampler *sampler = (const Sampler *)fw_probe_find(probes, &fw_sampler_ops);

  return &sampler->programs[source->index].bpf->bss->watch;
}
