/* Has the kernel verify each BPF program in the largest forms that a recording can ask for.
 *
 * The verifier skips whatever a program's configuration rules out. The guest records as root in the
 * initial pid namespace, so its recordings never show the verifier the code for record-own or for a
 * container. */
#include "bpf/allocations/allocations.h"
#include "bpf/sampler/sampler.h"
#include "bpf/waits/waits.h"
#include "filter/program.h"

/* The skeletons use the structs of the programs' headers, and so come after them. */
#include "bpf/allocations.skel.h"
#include "bpf/arguments.skel.h"
#include "bpf/family.skel.h"
#include "bpf/sampler.skel.h"
#include "bpf/waits.skel.h"

#include <stdbool.h>
#include <sys/utsname.h>

#define ANY_PID_NAMESPACE 1

/* What a filter on any event can read. */
#define COMMON_SLOTS                                                                               \
  (FW_BIT(PID) | FW_BIT(TID) | FW_FIELDS_IDENTITY | FW_BIT(COMM_HEAD) | FW_BIT(COMM_TAIL) |        \
   FW_BIT(CGROUP_ID) | FW_BIT(ID) | FW_BIT(CPU) | FW_BIT(TIME) | FW_BIT(PERIOD))

static bool
sampler_loads(FwFields fields, struct fw_watch_config watch, bool is_ibs)
{
  struct fw_sampler *bpf = fw_sampler__open();
  bool has_loaded;

  if (!bpf)
    return false;
  bpf->rodata->config = (struct fw_sampler_config){
      .fields = COMMON_SLOTS | fields,
      .pid_namespace = ANY_PID_NAMESPACE,
      .stack_bytes = FW_NOTE_MAX_STACK,
      .with_red_zone = true,
      .split_weight = true,
      .with_registers = is_ibs,
      .hide_kernel = is_ibs,
      .hide_strangers = is_ibs,
      .own_only = true,
  };
  bpf->rodata->watch_config = watch;
  bpf->rodata->uprobe_config.has_uprobes = true;
  has_loaded = fw_sampler__load(bpf) == 0;
  fw_sampler__destroy(bpf);
  return has_loaded;
}

static bool
allocations_load(void)
{
  struct fw_allocations *bpf = fw_allocations__open();
  bool has_loaded;

  if (!bpf)
    return false;
  bpf->rodata->config = (struct fw_allocations_config){
      .least_bytes = 1,
      .mean_bytes = FW_HEAP_DEFAULT_MEAN_BYTES,
      .pid_namespace = ANY_PID_NAMESPACE,
      .stack_bytes = FW_ALLOCATION_MAX_STACK,
      .n_drafts = 1,
      .own_only = true,
  };
  bpf->rodata->uprobe_config.has_uprobes = true;
  has_loaded = fw_allocations__load(bpf) == 0;
  fw_allocations__destroy(bpf);
  return has_loaded;
}

static bool
arguments_load(void)
{
  struct fw_arguments *bpf = fw_arguments__open();
  bool has_loaded;

  if (!bpf)
    return false;
  bpf->rodata->pid_namespace = ANY_PID_NAMESPACE;
  bpf->rodata->only_family = true;
  bpf->rodata->own_only = true;
  has_loaded = fw_arguments__load(bpf) == 0;
  fw_arguments__destroy(bpf);
  return has_loaded;
}

static bool
family_loads(void)
{
  struct fw_family *bpf = fw_family__open();
  bool has_loaded;

  if (!bpf)
    return false;
  bpf->rodata->pid_namespace = ANY_PID_NAMESPACE;
  has_loaded = fw_family__load(bpf) == 0;
  fw_family__destroy(bpf);
  return has_loaded;
}

/* This also loads the search that is used before Linux 5.18. */
static bool
waits_load(bool per_task)
{
  struct fw_waits *bpf = fw_waits__open();
  bool has_loaded;

  if (!bpf)
    return false;
  bpf->rodata->config = (struct fw_waits_config){
      .pid_namespace = ANY_PID_NAMESPACE,
      .stack_bytes = FW_WAITS_MAX_STACK,
      .with_kernel_stacks = true,
      .per_task = per_task,
      .per_cgroup = !per_task,
      .own_only = per_task,
      .cpus = {1},
  };
  bpf->rodata->uprobe_config.has_uprobes = true;
  has_loaded = fw_waits__load(bpf) == 0;
  fw_waits__destroy(bpf);
  return has_loaded;
}

/* If a program is refused, libbpf prints the verifier's log. */
int
main(void)
{
  const struct fw_watch_config no_watch = {0};
  const struct fw_watch_config range = {.watches_data = true};
  const struct fw_watch_config scalar = {
      .watches_data = true, .scalar_bytes = sizeof(int), .scalar_is_signed = true};
  struct utsname kernel;

  uname(&kernel);
  if (!sampler_loads(fw_kernel_fields(kernel.release), no_watch, false) ||
      !sampler_loads(fw_kernel_fields(kernel.release), no_watch, true))
    return EXIT_FAILURE;
  /* A watchpoint has none of the fields of a memory sample. */
  if (!sampler_loads(0, range, false) || !sampler_loads(FW_BIT(VALUE), scalar, false))
    return EXIT_FAILURE;
  if (!waits_load(true) || !waits_load(false))
    return EXIT_FAILURE;
  return allocations_load() && arguments_load() && family_loads() ? EXIT_SUCCESS : EXIT_FAILURE;
}
