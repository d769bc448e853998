/* The table of how each function's cost differs between a selection and its baseline. Any thread.
 */
#pragma once

#include "analysis/calls/baseline.h"
#include "analysis/tables/table.h"

/* It has the functions of both, with the largest change of self cost first. */
FwTable *fw_changes_table(FwSelection *selection);

/* The function of a row of that table, or NULL if it is only in the baseline. */
const FwSymbol *fw_changes_symbol(const FwTable *table, guint row);
