#include "capture/allocations/allocations.h"

#include "bpf/allocations.skel.h"
#include "bpf/allocations/allocations.h"
#include "capture/probe/loader.h"
#include "events/pmu.h"
#include "isa/isa.h"

#include <sys/ioctl.h>

/* The bit of the uprobe PMU's config that asks for a function's return. */
#define ON_RETURN 1

#define MAX_STACK_BYTES ((gsize)FW_ALLOCATION_MAX_STACK)

G_STATIC_ASSERT(FW_ALLOCATION_REGISTERS == FW_TYPED_MAX_REGISTERS);

typedef struct {
  FwProbe probe;
  const FwAllocator *allocator;
  struct fw_allocations *bpf;
  GArray *uprobes;          /* descriptors */
  FwTypedAllocation *typed; /* where each is built, with room for the longest stack */
} Allocations;

/* What all the uprobes of one process have in common. */
typedef struct {
  int pid, task_fd;
  guint32 pmu_type;
  const char *path; /* of the allocator's binary */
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
  return setup->options->per_task && setup->options->allocator.least_bytes > 0;
}

static void
allocations_free(FwProbe *probe)
{
  Allocations *allocations = (Allocations *)probe;

  g_array_unref(allocations->uprobes);
  fw_allocations__destroy(allocations->bpf);
  g_free(allocations->typed);
  g_free(allocations);
}

/* Sets errno. */
static gboolean
load_programs(Allocations *allocations, const FwProbeSetup *setup)
{
  struct fw_allocations *bpf = fw_allocations__open();

  if (!bpf)
    return FALSE;
  allocations->bpf = bpf;
  bpf->rodata->least_bytes = allocations->allocator->least_bytes;
  bpf->rodata->pid_namespace = fw_bpf_pid_namespace();
  bpf->rodata->probe_number = setup->number;
  bpf_map__set_max_entries(bpf->maps.drafts, FW_ALLOCATION_DRAFTS * libbpf_num_possible_cpus());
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
  allocations->typed = g_malloc0(sizeof *allocations->typed + MAX_STACK_BYTES);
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
open_uprobe(Allocations *allocations, const Target *target, guint64 offset, guint64 config,
            const struct bpf_program *program)
{
  struct perf_event_attr attr = {
      .type = target->pmu_type,
      .config = config,
      .uprobe_path = GPOINTER_TO_SIZE(target->path),
      .probe_offset = offset,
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

/* Sets errno. */
static gboolean
probe_function(Allocations *allocations, const Target *target, FwAllocatorFunction function)
{
  const struct fw_allocations *bpf = allocations->bpf;
  const struct bpf_program *const on_entry[FW_N_ALLOCATOR_FUNCTIONS] = {
      [FW_MALLOC] = bpf->progs.fw_malloc,     [FW_CALLOC] = bpf->progs.fw_calloc,
      [FW_REALLOC] = bpf->progs.fw_realloc,   [FW_ALIGNED_ALLOC] = bpf->progs.fw_memalign,
      [FW_MEMALIGN] = bpf->progs.fw_memalign, [FW_POSIX_MEMALIGN] = bpf->progs.fw_posix_memalign,
      [FW_FREE] = bpf->progs.fw_free,
  };
  const guint64 *offsets = allocations->allocator->offsets;
  guint64 offset = offsets[function];

  if (offset == 0)
    return TRUE;
  /* These are often two names for one function. */
  if (function == FW_ALIGNED_ALLOC && offset == offsets[FW_MEMALIGN])
    return TRUE;
  /* The return comes first, so that no call is remembered that could not be completed. */
  if (function != FW_FREE &&
      !open_uprobe(allocations, target, offset, ON_RETURN, bpf->progs.fw_return))
    return FALSE;
  return open_uprobe(allocations, target, offset, 0, on_entry[function]);
}

static gboolean
allocations_attach(FwProbe *probe, int pid, int task_fd, GError **error)
{
  Allocations *allocations = (Allocations *)probe;
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", allocations->allocator->fd);
  g_autofree char *pmu_type = fw_read_line(FW_PMU_FOLDER "/uprobe/type");
  Target target = {.pid = pid, .task_fd = task_fd, .path = path};

  if (!pmu_type)
    return fail_to_probe(error);
  target.pmu_type = g_ascii_strtoull(pmu_type, NULL, 10);
  /* free() is probed first, so that no block is reported before its end can be. */
  for (int function = FW_FREE; function >= 0; function--)
    if (!probe_function(allocations, &target, function))
      return fail_to_probe(error);
  return TRUE;
}

static FwTypedHeader
typed_header(const struct fw_block_event *block, FwTypedKind kind, gsize size)
{
  return (FwTypedHeader){
      .perf = {.type = kind, .size = size},
      .time = block->header.time,
      .pid = block->pid,
      .tid = block->tid,
  };
}

static void
translate_allocation(Allocations *allocations, const struct fw_allocation *record,
                     const FwRecordOutput *output)
{
  FwTypedAllocation *typed = allocations->typed;
  gsize stack_words = MIN(record->stack_bytes, MAX_STACK_BYTES) / sizeof(guint64);
  gsize stack_bytes = stack_words * sizeof(guint64);

  typed->header = typed_header(&record->block, FW_TYPED_ALLOCATION, sizeof *typed + stack_bytes);
  typed->address = record->block.address;
  typed->size = record->size;
  typed->is_named = TRUE;
  typed->ip = record->ip;
  typed->register_mask = fw_isa_host()->sampled_registers;
  memcpy(typed->registers, record->registers, sizeof typed->registers);
  memcpy(typed->stack, record->stack, stack_bytes);
  fw_output_typed(output, &typed->header);
}

static void
translate_release(const struct fw_block_event *record, const FwRecordOutput *output)
{
  FwTypedRelease typed = {
      .header = typed_header(record, FW_TYPED_RELEASE, sizeof typed),
      .address = record->address,
  };

  fw_output_typed(output, &typed.header);
}

static void
allocations_translate(FwProbe *probe, const struct fw_ring_header *record,
                      const FwRecordOutput *output)
{
  if (record->type == FW_RING_ALLOCATION)
    translate_allocation((Allocations *)probe, (const struct fw_allocation *)record, output);
  else if (record->type == FW_RING_RELEASE)
    translate_release((const struct fw_block_event *)record, output);
}

static char *
allocations_describe(const FwProbe *probe)
{
  const Allocations *allocations = (const Allocations *)probe;

  return g_strdup_printf(
      _("Heap blocks of at least %llu bytes are named by where they were allocated. Every call "
        "of the allocator is slower by microseconds, which the profile shows too."),
      (unsigned long long)allocations->allocator->least_bytes);
}

static char *
allocations_describe_losses(const FwProbe *probe)
{
  const Allocations *allocations = (const Allocations *)probe;
  unsigned long long lost = __atomic_load_n(&allocations->bpf->bss->lost, __ATOMIC_RELAXED);

  if (lost == 0)
    return NULL;
  return g_strdup_printf(
      _("%llu records of allocations were lost, so some blocks have no name, or an earlier "
        "block’s. Follow only larger blocks."),
      lost);
}

const FwProbeOps fw_allocations_ops = {
    .is_wanted = allocations_is_wanted,
    .load = allocations_load,
    .free = allocations_free,
    .attach = allocations_attach,
    .translate = allocations_translate,
    .describe = allocations_describe,
    .describe_losses = allocations_describe_losses,
};
