/* How a selection differs from its baseline. Functions are matched by name. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* Gives a new @selection its baseline. With @by_share, the two count as equally large. */
void fw_selection_compare(FwSelection *selection, FwSelection *baseline, gboolean by_share);

/* The event of @profile that can be compared with @event. */
const FwEvent *fw_comparable_event(const FwProfile *profile, const FwEvent *event, GError **error);

/* What one of the baseline's periods is worth in the selection's. */
double fw_baseline_factor(const FwSelection *selection);

/* A printable line on the baseline. */
char *fw_baseline_describe(const FwSelection *selection);

/* Every function of either, the largest change of self cost first. */
FwTable *fw_changes_table(FwSelection *selection);

/* Of a row of that; NULL if it is only in the baseline. */
const FwSymbol *fw_changes_symbol(const FwTable *table, guint row);
