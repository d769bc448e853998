#include "capture/allocations/allocations.h"

#include "bpf/allocations.skel.h"
#include "capture/sampler/sampler.h"
#include "events/attr.h"
#include "events/pmu.h"

#include <sys/ioctl.h>

/* The bit of the uprobe PMU's config that asks for a function's return. */
#define ON_RETURN 1

struct FwAllocations {
  struct fw_allocations *bpf;
  GArray *probes; /* descriptors */
};

static gboolean
load(FwAllocations *allocations, guint64 least_bytes, const FwRings *rings, const GArray *cpus)
{
  struct fw_allocations *bpf = allocations->bpf = fw_allocator__open();

  if (!bpf)
    return FALSE;
  bpf->rodata->least_bytes = least_bytes;
  bpf->rodata->pid_namespace = fw_own_pid_namespace();
  bpf_map__set_max_entries(bpf->maps.drafts, FW_ALLOCATION_DRAFTS * libbpf_num_possible_cpus());
  if (fw_allocations__load(bpf) != 0)
    return FALSE;
  for (guint i = 0; i < cpus->len; i++)
    if (bpf_map__update_elem(bpf->maps.rings, &g_array_index(cpus, guint, i), sizeof(guint),
                             &(int){fw_rings_fd(rings, i, TRUE)}, sizeof(int), 0) != 0)
      return FALSE;
  return TRUE;
}

/* A probe for one thread serves all that share its memory. It cannot be inherited: the kernel would
 * look for the path again, in the child's memory, and fail the fork. */
static gboolean
open_probe(FwAllocations *allocations, struct perf_event_attr attr, int pid, int task_fd,
           const struct bpf_program *program)
{
  /* A probe is live at once, so the number must still be this process's. */
  int fd = faccessat(task_fd, "stat", F_OK, 0) == 0 ? fw_perf_open(&attr, pid, -1, -1, 0) : -1;

  if (fd >= 0)
    g_array_append_val(allocations->probes, fd);
  return fd >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(program)) == 0;
}

static gboolean
attach(FwAllocations *allocations, const FwAllocator *allocator, int pid, int task_fd)
{
  const __auto_type progs = allocations->bpf->progs;
  const struct bpf_program *entries[] = {
      progs.fw_malloc,   progs.fw_calloc,         progs.fw_realloc, progs.fw_memalign,
      progs.fw_memalign, progs.fw_posix_memalign, progs.fw_free};
  g_autofree char *type = fw_read_line(FW_PMU_FOLDER "/uprobe/type");
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", allocator->fd);

  if (!type)
    return FALSE;
  /* From the last, so that no block is reported before its end can be. */
  for (int i = FW_FREE; i >= 0; i--) {
    struct perf_event_attr attr = {.type = g_ascii_strtoull(type, NULL, 10),
                                   .uprobe_path = GPOINTER_TO_SIZE(path),
                                   .probe_offset = allocator->offsets[i]};
    struct perf_event_attr on_return = attr;

    if (!attr.probe_offset ||
        (i == FW_ALIGNED_ALLOC && attr.probe_offset == allocator->offsets[FW_MEMALIGN]))
      continue;
    on_return.config = ON_RETURN;
    if ((i != FW_FREE && !open_probe(allocations, on_return, pid, task_fd, progs.fw_return)) ||
        !open_probe(allocations, attr, pid, task_fd, entries[i]))
      return FALSE;
  }
  return TRUE;
}

FwAllocations *
fw_allocations_new(const FwAllocator *allocator, int pid, int task_fd, const FwRings *rings,
                   const GArray *cpus, GError **error)
{
  FwAllocations *allocations = g_memdup2(
      &(FwAllocations){NULL, g_array_new(FALSE, FALSE, sizeof(int))}, sizeof *allocations);

  g_array_set_clear_func(allocations->probes, (GDestroyNotify)fw_close);
  if (load(allocations, allocator->least_bytes, rings, cpus) &&
      attach(allocations, allocator, pid, task_fd))
    return allocations;
  g_set_error(error, FW_ERROR, FW_ERROR_FAILED,
              _("The allocator cannot be probed: %s. That needs a kernel with "
                "CONFIG_UPROBE_EVENTS. Record without allocations."),
              g_strerror(errno));
  fw_allocations_free(allocations);
  return NULL;
}

void
fw_allocations_free(FwAllocations *allocations)
{
  g_array_unref(allocations->probes);
  fw_allocations__destroy(allocations->bpf);
  g_free(allocations);
}

guint64
fw_allocations_lost(const FwAllocations *allocations)
{
  return __atomic_load_n(&allocations->bpf->bss->lost, __ATOMIC_RELAXED);
}
