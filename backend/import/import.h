/* Makes a session from another tool's file: what `perf record` wrote, a pprof profile, or folded
 * stacks. The input is untrusted. Any thread. */
#pragma once

#include "import/common/options.h"

void fw_import_result_clear(FwImportResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwImportResult, fw_import_result_clear)

typedef enum { FW_IMPORT_NONE, FW_IMPORT_PERF, FW_IMPORT_PPROF, FW_IMPORT_FOLDED } FwImportFormat;

/* What the file or folder at @path starts like. */
FwImportFormat fw_import_recognise(const char *path);

/* @path may be "-" for standard input. The session appears whole or not at all. */
gboolean fw_import(const char *path, const char *output, gboolean replace,
                   const FwImportOptions *options, FwImportResult *result, GError **error);
