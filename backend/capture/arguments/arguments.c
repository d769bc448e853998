#include "capture/arguments/arguments.h"

#include "bpf/arguments.skel.h"
#include "bpf/arguments/arguments.h"
#include "capture/family/family.h"
#include "capture/probe/loader.h"
#include "model/execution.h"

G_STATIC_ASSERT(FW_EXEC_MAX_BYTES == FW_MAX_ARGUMENT_BYTES);

typedef struct {
  FwProbe probe;
  struct fw_arguments *bpf;
  FwTypedArguments *typed; /* where each is built, with room for the longest */
} Arguments;

static gboolean
arguments_is_wanted(const FwProbeSetup *setup)
{
  if (setup->options->per_task && !fw_probe_find(setup->probes, &fw_family_ops))
    return FALSE;
  return setup->options->probes_arguments;
}

static gboolean
arguments_is_optional(const FwProbeSetup *setup)
{
  return TRUE;
}

static void
arguments_free(FwProbe *probe)
{
  Arguments *arguments = (Arguments *)probe;

  fw_arguments__destroy(arguments->bpf);
  g_free(arguments->typed);
  g_free(arguments);
}

/* Sets errno. */
static gboolean
load_program(Arguments *arguments, const FwProbeSetup *setup)
{
  const FwCaptureOptions *options = setup->options;
  struct fw_arguments *bpf = fw_arguments__open();

  if (!bpf)
    return FALSE;
  arguments->bpf = bpf;
  bpf->rodata->pid_namespace = fw_bpf_pid_namespace();
  bpf->rodata->probe_number = setup->number;
  bpf->rodata->only_family = options->per_task;
  bpf->rodata->own_only = options->own_only;
  bpf->rodata->own_uid = options->uid;
  bpf->rodata->own_gid = options->gid;
  bpf_map__set_max_entries(bpf->maps.drafts, libbpf_num_possible_cpus());
  if (options->per_task &&
      bpf_map__reuse_fd(bpf->maps.family, fw_family_table_fd(setup->probes)) != 0)
    return FALSE;
  if (fw_arguments__load(bpf) != 0 || !fw_bpf_connect_rings(bpf->maps.rings, setup->rings))
    return FALSE;
  return fw_arguments__attach(bpf) == 0;
}

static FwProbe *
arguments_load(const FwProbeSetup *setup, GError **error)
{
  Arguments *arguments = g_new0(Arguments, 1);

  arguments->typed = g_malloc0(sizeof *arguments->typed + FW_EXEC_MAX_BYTES);
  if (!load_program(arguments, setup)) {
    g_set_error(error, FW_ERROR, FW_ERROR_FAILED,
                _("Programs that start have only their names, because the kernel did not load the "
                  "BPF program that reads their arguments: %s."),
                g_strerror(errno));
    arguments_free(&arguments->probe);
    return NULL;
  }
  return &arguments->probe;
}

static void
arguments_translate(FwProbe *probe, const struct fw_ring_header *record,
                    const FwRecordOutput *output)
{
  const struct fw_exec *exec = (const struct fw_exec *)record;
  FwTypedArguments *typed = ((Arguments *)probe)->typed;
  gsize length = MIN(exec->length, FW_EXEC_MAX_BYTES);
  gsize n_words = (length + sizeof(guint64) - 1) / sizeof(guint64);

  typed->header = (FwTypedHeader){
      .perf = {.type = FW_TYPED_ARGUMENTS, .size = sizeof *typed + n_words * sizeof(guint64)},
      .time = record->time,
      .pid = exec->pid,
      .tid = exec->pid,
  };
  typed->length = length;
  typed->is_cut = exec->is_cut;
  memcpy(typed->bytes, exec->bytes, length);
  fw_output_typed(output, &typed->header);
}

static char *
arguments_describe_losses(const FwProbe *probe)
{
  const Arguments *arguments = (const Arguments *)probe;
  unsigned long long lost = __atomic_load_n(&arguments->bpf->bss->lost, __ATOMIC_RELAXED);

  if (lost == 0)
    return NULL;
  return g_strdup_printf(
      ngettext("The arguments of %llu program were lost. Record at a lower rate.",
               "The arguments of %llu programs were lost. Record at a lower rate.", lost),
      lost);
}

const FwProbeOps fw_arguments_ops = {
    .is_wanted = arguments_is_wanted,
    .is_optional = arguments_is_optional,
    .load = arguments_load,
    .free = arguments_free,
    .translate = arguments_translate,
    .describe_losses = arguments_describe_losses,
};
