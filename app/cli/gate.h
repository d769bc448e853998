/* `diff --fail-over`: decides whether a comparison fails a build. Only the main thread. */
#pragma once

#include "analysis/calls/noise.h"

#define FW_EXIT_REGRESSION 3

/* Reads a percentage such as "5", "2.5" or "10%". */
gboolean fw_gate_parse(const char *text, double *percent, GError **error);

/* Refuses a comparison that could never fail, and would so pass without having looked. */
gboolean fw_gate_check(const FwSelection *selection, GError **error);

/* Whether the comparison fails. @verdict becomes a sentence that says why. */
gboolean fw_gate_fails(const FwSelection *selection, double percent, char **verdict);

/* The position of a run on @side whose command ended otherwise than the first one before, or -1. It
 * has probably done less work, which would look like a gain. */
int fw_find_failed_run(const FwSelection *selection, FwSide side);
