#include "live/origin.h"

#include "model/profile.h"
#include "system/caches.h"

#include <sys/utsname.h>

#define CPU_MODEL_KEY "model name\t: "

void
fw_origin_describe_machine(FwWriter *writer)
{
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *date = g_date_time_format(now, "%FT%T%:z");
  g_autofree char *cpuinfo = fw_read_line("/proc/cpuinfo");
  const char *model = cpuinfo ? strstr(cpuinfo, CPU_MODEL_KEY) : NULL;
  FwCaches caches = fw_caches_read(FW_CPU_CACHE_FOLDER);
  g_autofree char *caches_text = fw_caches_print(&caches);
  struct utsname kernel;

  uname(&kernel);
  fw_writer_set_meta(writer, FW_META_HOST, "%s", kernel.nodename);
  fw_writer_set_meta(writer, FW_META_KERNEL, "%s", kernel.release);
  fw_writer_set_meta(writer, FW_META_ARCH, "%s", kernel.machine);
  fw_writer_set_meta(writer, FW_META_DATE, "%s", date);
  fw_writer_set_meta(writer, FW_META_CACHES, "%s", caches_text);
  if (model) {
    model += strlen(CPU_MODEL_KEY);
    fw_writer_set_meta(writer, FW_META_CPU, "%.*s", (int)strcspn(model, "\n"), model);
  }
}

void
fw_origin_keep_executions(FwWriter *writer, FwDecoder *decoder, FwExecutionOptions options)
{
  const char *source = options.reads_proc ? FW_ARGUMENTS_FROM_PROC : FW_ARGUMENTS_AT_EXEC;

  options.put = fw_writer_put_execution;
  options.data = writer;
  fw_executions_connect(fw_machine_executions(fw_decoder_machine(decoder)), options);
  fw_writer_set_meta(writer, FW_META_ARGUMENTS, "%s",
                     options.omits_arguments ? FW_ARGUMENTS_OMITTED : source);
}

char *
fw_origin_describe_missing(const FwStacks *stacks)
{
  g_autofree char *missing = fw_binaries_list_missing(stacks->binaries);

  if (!missing)
    return NULL;
  return g_strdup_printf(
      _("These binaries were gone or unreadable, so their code has no names: %s"), missing);
}

void
fw_origin_keep_code(FwWriter *writer, FwStacks *stacks, gboolean omits_machine_code)
{
  FwCodeOptions options = {
      .omits_machine_code = omits_machine_code,
      .takes_checksums = TRUE,
      .recorded_by = g_get_real_time() / G_USEC_PER_SEC,
  };
  FwCodeSet *code;

  if (stacks->jits->len > 0 && fw_writer_commit(writer, NULL) && fw_writer_sync(writer, NULL)) {
    g_autoptr(GPtrArray) renamed = fw_stacks_name_late(stacks);

    fw_writer_rename_frames(writer, renamed);
  }
  /* The samples are stored meanwhile. A failure is reported when the writer is finished. */
  fw_writer_commit(writer, NULL);
  code = fw_binaries_collect_code(stacks->binaries, fw_writer_frames(writer), options);
  fw_writer_take_code(writer, code, omits_machine_code);
}
