/* Makes a session from what `perf record` wrote: a file, a pipe, or a --threads folder. The input
 * is untrusted. Any thread. */
#pragma once

#include "import/common/options.h"

void fw_import_result_clear(FwImportResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwImportResult, fw_import_result_clear)

/* Whether @path starts like perf's output, or is a folder with such a file. */
gboolean fw_is_perf_data(const char *path);

/* @input may be "-" for standard input. The session appears whole or not at all. */
gboolean fw_import(const char *input, const char *output, gboolean replace,
                   const FwImportOptions *options, FwImportResult *result, GError **error);
