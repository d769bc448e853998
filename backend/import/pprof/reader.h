/* Reads a pprof profile, as Go and many other runtimes write it. The input is untrusted. Any
 * thread. */
#pragma once

#include "import/common/sums.h"

/* Whether the first bytes of an unpacked file are those of such a profile. */
gboolean fw_pprof_is_recognised(const GString *start);

gboolean fw_pprof_read(const GString *bytes, const char *name, FwSums *sums, FwImportResult *result,
                       GError **error);
