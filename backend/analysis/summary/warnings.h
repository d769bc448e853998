/* Warnings about what makes a selection's figures less than the whole truth. Each is a printable
 * line. Any thread. */
#pragma once

#include "analysis/select/selection.h"

/* The warnings that go with any view of @selection. */
GPtrArray *fw_selection_warnings(const FwSelection *selection);

/* The same, and also those about the profile's other events. */
GPtrArray *fw_selection_all_warnings(const FwSelection *selection);

/* Only the warning about samples that weighing by latency hides, or NULL if there are none. */
char *fw_selection_weightless(const FwSelection *selection);
