/* A selection's baseline: another selection, perhaps of another profile, that it is compared with.
 * Any thread. */
#pragma once

#include "analysis/select/selection.h"

/* Gives a new @selection its baseline. With @by_share, the two count as equally large. */
void fw_selection_compare(FwSelection *selection, FwSelection *baseline, gboolean by_share);

/* The event of @profile that can be compared with @event: the one that has its name, or else any
 * clock if @event is a clock. */
const FwEvent *fw_comparable_event(const FwProfile *profile, const FwEvent *event, GError **error);

/* A cost in the baseline is multiplied by this before it is compared with one in @selection. */
double fw_baseline_factor(const FwSelection *selection);

/* A printable line that says what the baseline is. */
char *fw_baseline_describe(const FwSelection *selection);
