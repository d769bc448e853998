/* Tables of where the cost lies in the code, the costliest first. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* Self and total cost. A recursive function counts once in each sample. */
FwTable *fw_functions_table(FwSelection *selection);

/* The functions that call @symbol directly, or with @callees that it calls. */
FwTable *fw_neighbours_table(FwSelection *selection, const FwSymbol *symbol, gboolean callees);

/* The function of a row in either of those. */
const FwSymbol *fw_functions_symbol(const FwTable *table, guint row);

/* Its self and total cost. */
void fw_functions_weights(const FwTable *table, guint row, FwWeight *self, FwWeight *total);
