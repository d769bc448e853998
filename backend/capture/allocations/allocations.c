#include "capture/allocations/allocations.h"

#include "base/text.h"
#include "bpf/allocations/allocations.h"
#include "capture/allocations/blocks.h"
#include "capture/probe/loader.h"
#include "capture/probe/uprobes.h"
#include "events/pmu.h"

/* The skeleton uses the structs of the programs' header, and so comes after it. */
#include "bpf/allocations.skel.h"

#include <sys/ioctl.h>

/* The bit of the uprobe PMU's config that asks for a function's return. */
#define ON_RETURN 1

/* A block's name takes only the innermost few functions of its stack. */
#define STACK_BYTES_FOR_NAMES (16 * 1024)

typedef struct {
  FwProbe probe;
  const FwAllocator *allocator;
  struct fw_allocations *bpf;
  GArray *uprobes; /* descriptors */
  FwProbedBlocks *blocks;
} Allocations;

/* What all the uprobes of one process have in common. */
typedef struct {
  int pid, task_fd;
  guint32 pmu_type;
} Target;

static gboolean
fail_to_probe(GError **error)
{
  return fw_fail(error, FW_ERROR_FAILED,
                 _("The allocator cannot be probed: %s. That needs a kernel with "
                   "CONFIG_UPROBE_EVENTS. Record without allocations."),
                 g_strerror(errno));
}

static gboolean
allocations_is_wanted(const FwProbeSetup *setup)
{
  return fw_capture_has_uprobes(setup->options);
}

static void
allocations_free(FwProbe *probe)
{
  Allocations *allocations = (Allocations *)probe;

  g_array_unref(allocations->uprobes);
  fw_allocations__destroy(allocations->bpf);
  fw_probed_blocks_free(allocations->blocks);
  g_free(allocations);
}

static guint32
stack_bytes_for(const FwCaptureOptions *options)
{
  if (options->allocator.mean_bytes == 0)
    return STACK_BYTES_FOR_NAMES;
  if (options->stack_bytes == 0)
    return FW_ALLOCATION_MAX_STACK;
  return MIN(options->stack_bytes, FW_ALLOCATION_MAX_STACK);
}

static struct fw_allocations_config
config_for(const FwProbeSetup *setup)
{
  const FwCaptureOptions *options = setup->options;
  guint n_drafts = FW_ALLOCATION_DRAFTS_PER_CPU * MAX(libbpf_num_possible_cpus(), 1);

  return (struct fw_allocations_config){
      .least_bytes = options->allocator.least_bytes,
      .mean_bytes = options->allocator.mean_bytes,
      .pid_namespace = fw_bpf_pid_namespace(),
      .probe = setup->number,
      .stack_bytes = stack_bytes_for(options),
      .n_drafts = MAX(n_drafts, FW_ALLOCATION_DRAFTS_TRIED),
      .own_only = options->own_only,
      .uid = options->uid,
      .gid = options->gid,
  };
}

/* Sets errno. */
static gboolean
load_programs(Allocations *allocations, const FwProbeSetup *setup)
{
  struct fw_allocations *bpf = fw_allocations__open();

  if (!bpf)
    return FALSE;
  allocations->bpf = bpf;
  bpf->rodata->config = config_for(setup);
  bpf->rodata->uprobe_config = fw_uprobe_config_for(setup->options);
  bpf_map__set_max_entries(bpf->maps.drafts, bpf->rodata->config.n_drafts);
  if (fw_allocations__load(bpf) != 0)
    return FALSE;
  return fw_bpf_connect_rings(bpf->maps.rings, setup->rings);
}

static FwProbe *
allocations_load(const FwProbeSetup *setup, GError **error)
{
  Allocations *allocations;

  if (!setup->options->is_privileged)
    return fw_fail_null(error, FW_ERROR_INVALID,
                        _("Allocations are followed with BPF. Record without --unprivileged."));
  allocations = g_new0(Allocations, 1);
  allocations->allocator = &setup->options->allocator;
  allocations->blocks = fw_probed_blocks_new(allocations->allocator->mean_bytes);
  allocations->uprobes = g_array_new(FALSE, FALSE, sizeof(int));
  g_array_set_clear_func(allocations->uprobes, (GDestroyNotify)fw_close);
  if (!load_programs(allocations, setup)) {
    fail_to_probe(error);
    allocations_free(&allocations->probe);
    return NULL;
  }
  return &allocations->probe;
}

/* A uprobe on one thread serves all that share its memory. It must not be inherited: the kernel
 * would look for the path again, in the child's memory, and fail the fork. Sets errno. */
static gboolean
open_uprobe(Allocations *allocations, const Target *target, const FwAllocatorPlace *place,
            guint64 config, const struct bpf_program *program)
{
  int file_fd = fw_allocator_file(allocations->allocator, place->file);
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file_fd);
  struct perf_event_attr attr = {
      .type = target->pmu_type,
      .config = config,
      .uprobe_path = GPOINTER_TO_SIZE(path),
      .probe_offset = place->offset,
  };
  int fd;

  /* A uprobe is live at once, so the number must still be this process's. */
  if (faccessat(target->task_fd, "stat", F_OK, 0) != 0)
    return FALSE;
  fd = fw_perf_open(&attr, target->pid, FW_ANY_CPU, FW_NO_GROUP, 0);
  if (fd < 0)
    return FALSE;
  g_array_append_val(allocations->uprobes, fd);
  return ioctl(fd, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(program)) == 0;
}

static gboolean
needs_return_probe(FwAllocatorFunction kind)
{
  return kind != FW_FREE && kind != FW_MUNMAP && kind != FW_NEW && kind != FW_RETURN_FROM_NEW;
}

/* Sets errno. */
static gboolean
probe_place(Allocations *allocations, const Target *target, const FwAllocatorPlace *place)
{
  const struct fw_allocations *bpf = allocations->bpf;
  const struct bpf_program *const programs[FW_N_PLACE_KINDS] = {
      [FW_MALLOC] = bpf->progs.fw_malloc,     [FW_CALLOC] = bpf->progs.fw_calloc,
      [FW_REALLOC] = bpf->progs.fw_realloc,   [FW_ALIGNED_ALLOC] = bpf->progs.fw_memalign,
      [FW_MEMALIGN] = bpf->progs.fw_memalign, [FW_POSIX_MEMALIGN] = bpf->progs.fw_posix_memalign,
      [FW_FREE] = bpf->progs.fw_free,         [FW_REALLOCARRAY] = bpf->progs.fw_reallocarray,
      [FW_NEW] = bpf->progs.fw_new,           [FW_RETURN_FROM_NEW] = bpf->progs.fw_return_from_new,
      [FW_MMAP] = bpf->progs.fw_mmap,         [FW_MREMAP] = bpf->progs.fw_mremap,
      [FW_MUNMAP] = bpf->progs.fw_munmap,
  };

  if (needs_return_probe(place->kind) &&
      !open_uprobe(allocations, target, place, ON_RETURN, bpf->progs.fw_return))
    return FALSE;
  return open_uprobe(allocations, target, place, 0, programs[place->kind]);
}

/* Sets errno. */
static gboolean
probe_all(Allocations *allocations, const Target *target)
{
  const FwAllocator *allocator = allocations->allocator;

  for (guint kind = 0; kind < FW_N_ALLOCATOR_FUNCTIONS; kind++) {
    FwAllocatorPlace place = {.kind = kind, .offset = allocator->offsets[kind]};
    /* These are often two names for one function. */
    gboolean is_alias = kind == FW_ALIGNED_ALLOC && place.offset == allocator->offsets[FW_MEMALIGN];

    if (place.offset != 0 && !is_alias && !probe_place(allocations, target, &place))
      return FALSE;
  }
  for (guint i = 0; i < allocator->n_places; i++)
    if (!probe_place(allocations, target, &allocator->places[i]))
      return FALSE;
  return TRUE;
}

static gboolean
allocations_attach(FwProbe *probe, int pid, int task_fd, GError **error)
{
  Allocations *allocations = (Allocations *)probe;
  g_autofree char *pmu_type = fw_read_line(FW_PMU_FOLDER "/uprobe/type");
  Target target = {.pid = pid, .task_fd = task_fd};

  if (!pmu_type)
    return fail_to_probe(error);
  target.pmu_type = g_ascii_strtoull(pmu_type, NULL, 10);
  if (!probe_all(allocations, &target))
    return fail_to_probe(error);
  return TRUE;
}

/* Only now are all the probes in place, so that no block is reported whose end would be missed. */
static void
allocations_start(FwProbe *probe, guint64 start_ns)
{
  __atomic_store_n(&((Allocations *)probe)->bpf->bss->is_following, TRUE, __ATOMIC_SEQ_CST);
}

static void
allocations_stop(FwProbe *probe)
{
  __atomic_store_n(&((Allocations *)probe)->bpf->bss->is_following, FALSE, __ATOMIC_SEQ_CST);
}

static void
allocations_translate(FwProbe *probe, const struct fw_ring_header *record,
                      const FwRecordOutput *output)
{
  fw_probed_blocks_translate(((Allocations *)probe)->blocks, record, output);
}

static void
allocations_account(const FwProbe *probe, const FwSource *source, gboolean has_stopped,
                    FwEvent *event)
{
  const Allocations *allocations = (const Allocations *)probe;

  if (source->spec->is_heap)
    event->counts.lost = allocations->bpf->bss->counts.lost_samples;
}

static char *
allocations_describe(const FwProbe *probe)
{
  return g_strdup(
      _("The allocator is followed by probes in the kernel. They make each of its calls "
        "slower by microseconds, whatever its size, so a program that allocates often runs "
        "many times slower. Blocks from before the recording are unknown, and so are those "
        "of child processes. It costs far less to start a dynamically linked program as "
        "the recording’s command."));
}

static char *
allocations_describe_losses(const FwProbe *probe)
{
  const Allocations *allocations = (const Allocations *)probe;
  struct fw_allocations_counts counts = allocations->bpf->bss->counts;
  g_autofree char *calls = fw_format_count(counts.calls);
  g_autofree char *lost = fw_format_count(counts.lost_samples + counts.lost_others);

  if (counts.lost_samples + counts.lost_others == 0)
    return g_strdup_printf(_("Calls of the allocator that the probes trapped: %s."), calls);
  return g_strdup_printf(
      _("Calls of the allocator that the probes trapped: %s. Records of blocks that were lost: "
        "%s. So some blocks are missing, and some that were freed seem to be live or keep their "
        "name. Follow fewer blocks, with a larger size for --heap or --allocations."),
      calls, lost);
}

const FwProbeOps fw_allocations_ops = {
    .is_wanted = allocations_is_wanted,
    .load = allocations_load,
    .free = allocations_free,
    .attach = allocations_attach,
    .start = allocations_start,
    .stop = allocations_stop,
    .translate = allocations_translate,
    .account = allocations_account,
    .describe = allocations_describe,
    .describe_losses = allocations_describe_losses,
};
