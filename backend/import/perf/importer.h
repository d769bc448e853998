/* Reads perf's records, and feeds them to the decoder in time order. Any thread. */
#pragma once

#include "import/common/input.h"
#include "import/common/options.h"

/* @session is an empty file, which holds a finished session if this succeeds. */
gboolean fw_import_perf_data(FwImportInput *input, const char *session,
                             const FwImportOptions *options, FwImportResult *result,
                             GError **error);
