/* Reads folded stacks: lines such as "main;parse;read 12". The input is untrusted. Any thread. */
#pragma once

#include "import/common/sums.h"

/* Whether the first bytes of a file are meant as folded stacks, even if a line of them is wrong. */
gboolean fw_folded_is_recognised(const GString *start);

gboolean fw_folded_read(const GString *text, const char *name, FwSums *sums, FwImportResult *result,
                        GError **error);
