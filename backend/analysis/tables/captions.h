/* Short texts about a selection, which go above or in place of any of its views. Any thread. */
#pragma once

#include "analysis/select/selection.h"

/* Such as "cpu-clock · 1,200 of 3,000 samples · 1.20 s · 4 lost". */
char *fw_selection_describe(const FwSelection *selection);

/* For little room: "1,200 of 3,000 samples", or for the heap or beside waits only the cost. */
char *fw_selection_describe_briefly(const FwSelection *selection);

/* Sentences on how much of its cost rests on waits that were drawn by chance, reach beyond the
 * recording, or have no stack; for the heap, on how it was sampled. NULL if all is exact. */
char *fw_selection_qualify(const FwSelection *selection);

/* Why a selection has no samples, and what to do about it. */
char *fw_selection_why_empty(const FwSelection *selection);

gboolean fw_profile_is_simulated(const FwProfile *profile);

/* Such as "L1 32 KiB, L2 256 KiB, L3 4 MiB", or NULL if the session does not say. */
char *fw_profile_describe_caches(const FwProfile *profile);

/* The label of a simulated session: its caches, and that its clock is slowed. NULL for others. */
char *fw_profile_describe_simulation(const FwProfile *profile);
