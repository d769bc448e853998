/* `diff --fail-over`: decides whether a comparison fails a build. Only the main thread. */
#pragma once

#include "analysis/select/selection.h"

#define FW_EXIT_REGRESSION 3

/* Reads a percentage such as "5", "2.5" or "10%". */
gboolean fw_gate_parse(const char *text, double *percent, GError **error);

/* Refuses a comparison that could never fail, and would so pass without having looked. */
gboolean fw_gate_check(const FwSelection *selection, GError **error);

/* Prints the verdict, and returns the exit status. */
int fw_gate_judge(const FwSelection *selection, double percent);
