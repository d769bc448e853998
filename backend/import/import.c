#include "import/import.h"

#include "base/output.h"
#include "import/perf/container.h"
#include "import/perf/importer.h"

gboolean
fw_is_perf_data(const char *path)
{
  return fw_container_is_recognised(path);
}

gboolean
fw_import(const char *input, const char *output_path, gboolean replace,
          const FwImportOptions *options, FwImportResult *result, GError **error)
{
  FwOutputFlags flags = FW_OUTPUT_SESSION | (replace ? FW_OUTPUT_REPLACE : 0);
  g_autoptr(FwOutput) output = fw_output_new(output_path, flags, error);

  *result = (FwImportResult){.notes = g_ptr_array_new_with_free_func(g_free)};
  if (!output || !fw_output_spares(output, input, error))
    return FALSE;
  if (!fw_import_perf_data(input, output->temporary, options, result, error))
    return FALSE;
  return fw_output_commit(output, error);
}

void
fw_import_result_clear(FwImportResult *result)
{
  g_clear_pointer(&result->damage, g_free);
  g_clear_pointer(&result->notes, g_ptr_array_unref);
}
