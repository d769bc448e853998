#include "capture/waits/waits.h"

#include "capture/family/family.h"
#include "capture/probe/loader.h"
#include "capture/probe/uprobes.h"
#include "capture/waits/calls.h"
#include "capture/waits/iterator.h"
#include "capture/waits/translate.h"
#include "system/linux.h"

/* The skeleton uses the structs of the programs' header, and so comes after it. */
#include "bpf/waits.skel.h"

#include <bpf/bpf.h>
#include <sys/stat.h>

/* There is a slot for each thread that the target has at the start, and this many more, as far as
 * they fit into the kernel memory that a recording may take for them. */
#define SPARE_SLOTS 1024
#define ALL_SLOTS_BYTES (256 * 1024 * 1024UL)
/* How long the stacks of a few blocked threads may take to read. */
#define SEARCH_TIMEOUT_S 10

typedef struct {
  FwProbe probe;
  FwSource *source;
  struct fw_waits *bpf;
  guint n_slots;
  int search_fd, finish_fd; /* reading from them runs the two iterators, once */
  FwWaitDraft draft;
} Waits;

static FwSource *
find_source(const FwProbeSetup *setup)
{
  for (guint i = 0; i < setup->sources->len; i++) {
    FwSource *source = setup->sources->pdata[i];

    if (source->is_probed)
      return source;
  }
  return NULL;
}

static gboolean
waits_is_wanted(const FwProbeSetup *setup)
{
  return find_source(setup) != NULL;
}

static void
waits_free(FwProbe *probe)
{
  Waits *waits = (Waits *)probe;

  fw_close(&waits->search_fd);
  fw_close(&waits->finish_fd);
  fw_waits__destroy(waits->bpf);
  g_free(waits);
}

static gboolean
can_read_foreign_stacks(void)
{
  return fw_linux_version_here() >= FW_LINUX(5, 18, 0);
}

static guint32
stack_bytes_for(const FwCaptureOptions *options)
{
  /* Such a kernel takes a lock to read user memory, and the scheduler's lock is held already. */
  if (options->call_graph == FW_CALL_GRAPH_NONE || fw_linux_can_lock_up_here())
    return 0;
  if (options->stack_bytes == 0)
    return FW_WAITS_MAX_STACK;
  return MIN(options->stack_bytes, FW_WAITS_MAX_STACK);
}

static void
configure(struct fw_waits_config *config, const FwSource *source, const FwProbeSetup *setup)
{
  const FwCaptureOptions *options = setup->options;
  const GArray *cpus = source->cpus->pdata[0];

  *config = (struct fw_waits_config){
      .newest_cgroup = fw_bpf_newest_cgroup(source->view.cgroups),
      .pid_namespace = fw_bpf_pid_namespace(),
      .probe = setup->number,
      .stack_bytes = stack_bytes_for(options),
      .with_kernel = source->with_kernel,
      .with_kernel_stacks = source->with_kernel && options->call_graph != FW_CALL_GRAPH_NONE,
      .per_task = options->per_task,
      .per_cgroup = options->per_cgroup,
      .own_only = options->own_only,
      .uid = options->uid,
      .gid = options->gid,
  };
  fw_waits_list_calls(config);
  for (guint i = 0; i < cpus->len; i++) {
    guint cpu = g_array_index(cpus, guint, i) % FW_WAITS_CPUS;

    config->cpus[cpu / 8] |= 1U << (cpu % 8);
  }
}

static void
size_maps(Waits *waits, const FwCaptureOptions *options)
{
  struct fw_waits *bpf = waits->bpf;
  guint32 unused_bytes = FW_WAITS_MAX_STACK - bpf->rodata->config.stack_bytes;
  guint32 slot_bytes = bpf_map__value_size(bpf->maps.slots) - unused_bytes;

  /* A single thread passes nothing on to those that it starts. */
  if (options->inherit)
    waits->n_slots = MIN((gsize)options->n_threads + SPARE_SLOTS, ALL_SLOTS_BYTES / slot_bytes);
  else
    waits->n_slots = 1;
  bpf_map__set_value_size(bpf->maps.slots, slot_bytes);
  bpf_map__set_max_entries(bpf->maps.slots, waits->n_slots);
  bpf_map__set_value_size(bpf->maps.drafts, slot_bytes);
  bpf_map__set_max_entries(bpf->maps.drafts, FW_DRAFT_FOR_FIRST_CPU + libbpf_num_possible_cpus());
}

/* Sets errno. */
static gboolean
open_iterators(Waits *waits)
{
  const struct fw_waits *bpf = waits->bpf;
  const struct bpf_link *search = bpf->links.fw_waits_search;

  if (!search)
    search = bpf->links.fw_waits_search_without_stacks;
  waits->search_fd = bpf_iter_create(bpf_link__fd(search));
  if (waits->search_fd < 0)
    return FALSE;
  waits->finish_fd = bpf_iter_create(bpf_link__fd(bpf->links.fw_waits_finish));
  return waits->finish_fd >= 0;
}

/* The programs follow nothing until the probe is prepared. Sets errno. */
static gboolean
load_programs(Waits *waits, const FwProbeSetup *setup)
{
  const FwCaptureOptions *options = setup->options;
  struct fw_waits *bpf = fw_waits__open();

  if (!bpf)
    return FALSE;
  waits->bpf = bpf;
  configure(&bpf->rodata->config, waits->source, setup);
  bpf->rodata->uprobe_config = fw_uprobe_config_for(options);
  size_maps(waits, options);
  bpf_program__set_autoload(bpf->progs.fw_waits_exec, options->own_only);
  bpf_program__set_autoload(bpf->progs.fw_waits_search, can_read_foreign_stacks());
  bpf_program__set_autoload(bpf->progs.fw_waits_search_without_stacks, !can_read_foreign_stacks());
  if (options->per_task &&
      bpf_map__reuse_fd(bpf->maps.family, fw_family_table_fd(setup->probes)) != 0)
    return FALSE;
  if (fw_waits__load(bpf) != 0 || !fw_bpf_connect_rings(bpf->maps.rings, setup->rings))
    return FALSE;
  return fw_waits__attach(bpf) == 0 && open_iterators(waits);
}

static FwProbe *
waits_load(const FwProbeSetup *setup, GError **error)
{
  Waits *waits = g_new0(Waits, 1);

  waits->source = find_source(setup);
  waits->search_fd = -1;
  waits->finish_fd = -1;
  if (!load_programs(waits, setup)) {
    g_set_error(error, FW_ERROR, FW_ERROR_FAILED,
                _("The kernel did not load the BPF programs that follow waits: %s. They need "
                  "Linux 5.15 or later, with BTF and tracepoints. Record without --waits."),
                g_strerror(errno));
    waits_free(&waits->probe);
    return NULL;
  }
  waits->source->stack_is_in_note = setup->options->call_graph != FW_CALL_GRAPH_NONE;
  return &waits->probe;
}

/* A group's id is the inode number of its folder. */
static void
waits_add_cgroup(FwProbe *probe, int folder_fd)
{
  Waits *waits = (Waits *)probe;
  struct stat folder;

  if (fstat(folder_fd, &folder) == 0)
    waits->bpf->bss->control.cgroup = folder.st_ino;
}

static gboolean
waits_prepare(FwProbe *probe, GError **error)
{
  Waits *waits = (Waits *)probe;

  __atomic_store_n(&waits->bpf->bss->control.is_following, TRUE, __ATOMIC_SEQ_CST);
  if (!fw_iterator_run(g_steal_fd(&waits->search_fd), (guint64)SEARCH_TIMEOUT_S * G_USEC_PER_SEC))
    return fw_fail(error, FW_ERROR_TARGET,
                   _("The stack of a blocked thread could not be read within %d seconds. Its "
                     "process may be stuck on a file system that does not answer. Record with "
                     "--call-graph none, or without --waits."),
                   SEARCH_TIMEOUT_S);
  return TRUE;
}

static void
waits_start(FwProbe *probe, guint64 start_ns)
{
  Waits *waits = (Waits *)probe;
  const FwSource *source = waits->source;
  g_autoptr(FwProgram) filter =
      fw_program_new(source->filter, fw_source_basis(source, start_ns), &source->view);

  fw_program_export(filter, &waits->bpf->bss->program);
  __atomic_store_n(&waits->bpf->bss->control.start_ns, start_ns, __ATOMIC_SEQ_CST);
}

static void
waits_stop(FwProbe *probe)
{
  Waits *waits = (Waits *)probe;

  __atomic_store_n(&waits->bpf->bss->control.end_ns, fw_now_ns(), __ATOMIC_SEQ_CST);
}

static gboolean
waits_flush(FwProbe *probe)
{
  return fw_iterator_step(((Waits *)probe)->finish_fd);
}

static void
waits_translate(FwProbe *probe, const struct fw_ring_header *record, const FwRecordOutput *output)
{
  Waits *waits = (Waits *)probe;

  if (record->type == FW_RING_WAKER) {
    fw_translate_waker((const struct fw_waker *)record, &waits->draft, output);
  } else if (record->type == FW_RING_WAIT) {
    waits->source->received++;
    fw_translate_wait((const struct fw_wait *)record, &waits->draft, output);
  }
}

/* As for the sampler, what passed and did not arrive was lost, once the rings are empty. */
static void
waits_account(const FwProbe *probe, const FwSource *source, gboolean has_stopped, FwEvent *event)
{
  const Waits *waits = (const Waits *)probe;
  struct fw_waits_counts kernel = waits->bpf->bss->counts;
  FwCounts *counts = &event->counts;

  if (source != waits->source)
    return;
  event->has_count = FALSE;
  /* `filtered` also has what the recorder dropped, so only the increase is added. */
  counts->filtered += kernel.dropped - counts->filtered_in_kernel;
  counts->filtered_in_kernel = kernel.dropped;
  counts->lost = kernel.without_slot;
  if (has_stopped)
    counts->lost += kernel.passed - MIN(kernel.passed, source->received);
  else
    counts->lost += kernel.without_room;
}

static char *
waits_describe(const FwProbe *probe)
{
  const Waits *waits = (const Waits *)probe;

  if (!waits->source->stack_is_in_note)
    return NULL;
  if (fw_linux_can_lock_up_here())
    return g_strdup(_("Waits have only the function that waited, because copying a stack in the "
                      "scheduler can lock up this kernel. Update the kernel to get their stacks."));
  if (!can_read_foreign_stacks())
    return g_strdup(_("A wait that began before the recording has only the function that waited. "
                      "Its stack needs Linux 5.18 or later."));
  return NULL;
}

static char *
waits_describe_losses(const FwProbe *probe)
{
  const Waits *waits = (const Waits *)probe;
  unsigned long long lost = waits->bpf->bss->counts.without_slot;

  if (lost == 0)
    return NULL;
  return g_strdup_printf(
      _("%llu waits were lost, because only %u threads could be followed at once. Record fewer "
        "processes, or attach when the threads are running, with a smaller --call-graph "
        "dwarf,BYTES."),
      lost, waits->n_slots);
}

const FwProbeOps fw_waits_ops = {
    .is_wanted = waits_is_wanted,
    .load = waits_load,
    .free = waits_free,
    .add_cgroup = waits_add_cgroup,
    .prepare = waits_prepare,
    .start = waits_start,
    .stop = waits_stop,
    .flush = waits_flush,
    .translate = waits_translate,
    .account = waits_account,
    .describe = waits_describe,
    .describe_losses = waits_describe_losses,
};
