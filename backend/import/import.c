/* Formats are told apart by their contents. perf's files have a magic number, and are read as a
 * stream. The others are judged by their first bytes once those are unpacked, and are read whole.
 */
#include "import/import.h"

#include "base/output.h"
#include "import/folded/folded.h"
#include "import/perf/container.h"
#include "import/perf/importer.h"
#include "import/pprof/reader.h"

#define JUDGED_BYTES 65536
#define MAX_CONTENT_BYTES (1UL << 30)

typedef struct {
  FwImportFormat format;
  gboolean (*is_recognised)(const GString *start);
  gboolean (*read)(const GString *bytes, const char *name, FwSums *sums, FwImportResult *result,
                   GError **error);
} SummedFormat;

static const SummedFormat summed_formats[] = {
    {.format = FW_IMPORT_PPROF, .is_recognised = fw_pprof_is_recognised, .read = fw_pprof_read},
    {.format = FW_IMPORT_FOLDED, .is_recognised = fw_folded_is_recognised, .read = fw_folded_read},
};

static const SummedFormat *
find_summed_format(const FwImportInput *input, FwContents *contents, GError **error)
{
  const GString *start = fw_contents_read(contents, JUDGED_BYTES, error);

  if (!start)
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS(summed_formats); i++)
    if (summed_formats[i].is_recognised(start))
      return &summed_formats[i];
  return fw_fail_null(error, FW_ERROR_FORMAT,
                      _("“%s” is not a perf.data file, a pprof profile, or folded stacks in UTF-8. "
                        "If it is a perf.data file that was packed with gzip or tar, unpack it "
                        "first."),
                      input->name);
}

FwImportFormat
fw_import_recognise(const char *path)
{
  g_auto(FwImportInput) input = {0};
  g_autoptr(FwContents) contents = NULL;
  const SummedFormat *summed;

  /* Looking into a pipe would take its first bytes away. */
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR) ||
      !fw_input_open(&input, path, NULL))
    return FW_IMPORT_NONE;
  if (fw_container_is_recognised(&input))
    return FW_IMPORT_PERF;
  contents = fw_contents_new(&input);
  summed = find_summed_format(&input, contents, NULL);
  return summed ? summed->format : FW_IMPORT_NONE;
}

static gboolean
fail_too_large(const FwImportInput *input, GError **error)
{
  return fw_fail(error, FW_ERROR_LIMIT,
                 _("“%s” holds more than 1 GiB. Add up its equal stacks, or import a part of it."),
                 input->name);
}

static gboolean
import_sums(const FwImportInput *input, const char *session, const FwImportOptions *options,
            FwImportResult *result, GError **error)
{
  g_autoptr(FwContents) contents = fw_contents_new(input);
  const SummedFormat *summed = find_summed_format(input, contents, error);
  g_autoptr(FwSums) sums = NULL;
  const GString *bytes;

  if (!summed)
    return FALSE;
  if ((guint64)input->status.st_size > MAX_CONTENT_BYTES)
    return fail_too_large(input, error);
  bytes = fw_contents_read(contents, MAX_CONTENT_BYTES + 1, error);
  if (!bytes)
    return FALSE;
  if (bytes->len > MAX_CONTENT_BYTES)
    return fail_too_large(input, error);
  sums = fw_sums_new(session, input->name, options, error);
  return sums && summed->read(bytes, input->name, sums, result, error);
}

gboolean
fw_import(const char *path, const char *output_path, gboolean replace,
          const FwImportOptions *options, FwImportResult *result, GError **error)
{
  FwOutputFlags flags = FW_OUTPUT_SESSION | (replace ? FW_OUTPUT_REPLACE : 0);
  g_autoptr(FwOutput) output = fw_output_new(output_path, flags, error);
  g_auto(FwImportInput) input = {0};
  gboolean is_imported;

  *result = (FwImportResult){.notes = g_ptr_array_new_with_free_func(g_free)};
  if (!output || !fw_output_spares(output, path, error) || !fw_input_open(&input, path, error))
    return FALSE;
  if (fw_container_is_recognised(&input))
    is_imported = fw_import_perf_data(&input, output->temporary, options, result, error);
  else
    is_imported = import_sums(&input, output->temporary, options, result, error);
  return is_imported && fw_output_commit(output, error);
}

void
fw_import_result_clear(FwImportResult *result)
{
  g_clear_pointer(&result->damage, g_free);
  g_clear_pointer(&result->notes, g_ptr_array_unref);
}
