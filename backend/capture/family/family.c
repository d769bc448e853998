#include "capture/family/family.h"

#include "bpf/family.skel.h"
#include "bpf/family/family.h"
#include "capture/probe/loader.h"

#include <sys/mman.h>

#define TABLE_BYTES ((gsize)FW_FAMILY_PAGES * FW_FAMILY_PAGE_BYTES)

typedef struct {
  FwProbe probe;
  struct fw_family *bpf;
  volatile guint8 *table; /* mapped from the kernel */
  gboolean on_exec;
} Family;

/* Whether no event needs it. */
static gboolean
family_is_optional(const FwProbeSetup *setup)
{
  for (guint i = 0; i < setup->sources->len; i++) {
    const FwSource *source = setup->sources->pdata[i];

    if (source->bpf_chooses_threads || (source->is_probed && setup->options->per_task))
      return FALSE;
  }
  return TRUE;
}

static gboolean
family_is_wanted(const FwProbeSetup *setup)
{
  if (setup->options->probes_arguments && setup->options->per_task)
    return TRUE;
  return !family_is_optional(setup);
}

static void
family_free(FwProbe *probe)
{
  Family *family = (Family *)probe;

  if (family->table)
    munmap((gpointer)family->table, TABLE_BYTES);
  fw_family__destroy(family->bpf);
  g_free(family);
}

/* Sets errno. */
static gboolean
load_programs(Family *family, const FwCaptureOptions *options)
{
  gpointer table;

  family->bpf = fw_family__open();
  if (!family->bpf)
    return FALSE;
  family->bpf->rodata->pid_namespace = fw_bpf_pid_namespace();
  family->bpf->rodata->children_belong = options->inherit;
  bpf_map__set_max_entries(family->bpf->maps.family, FW_FAMILY_PAGES);
  if (fw_family__load(family->bpf) != 0 || fw_family__attach(family->bpf) != 0)
    return FALSE;

  table = mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
               bpf_map__fd(family->bpf->maps.family), 0);
  if (table == MAP_FAILED)
    return FALSE;
  family->table = table;
  return TRUE;
}

static FwProbe *
family_load(const FwProbeSetup *setup, GError **error)
{
  Family *family = g_new0(Family, 1);

  family->on_exec = setup->options->on_exec;
  if (!load_programs(family, setup->options)) {
    if (family_is_optional(setup))
      g_set_error(error, FW_ERROR, FW_ERROR_FAILED,
                  _("Programs that start have only their names, because the kernel did not load "
                    "the BPF program that follows the target’s threads: %s."),
                  g_strerror(errno));
    else
      g_set_error(
          error, FW_ERROR, FW_ERROR_FAILED,
          _("The kernel did not load the BPF program that follows the target’s threads: %s. "
            "Record the whole machine with a filter on the pid."),
          g_strerror(errno));
    family_free(&family->probe);
    return NULL;
  }
  return &family->probe;
}

static void
family_add_thread(FwProbe *probe, int tid)
{
  Family *family = (Family *)probe;

  g_return_if_fail(tid > 0 && (gsize)tid < TABLE_BYTES);
  family->table[tid] = family->on_exec ? FW_FAMILY_MEMBER_AFTER_EXEC : FW_FAMILY_MEMBER;
}

const FwProbeOps fw_family_ops = {
    .is_wanted = family_is_wanted,
    .is_optional = family_is_optional,
    .load = family_load,
    .free = family_free,
    .add_thread = family_add_thread,
};

int
fw_family_table_fd(GPtrArray *probes)
{
  const Family *family = (const Family *)fw_probe_find(probes, &fw_family_ops);

  return bpf_map__fd(family->bpf->maps.family);
}
