/* Tables of what each function costs, with the costliest first. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* Each function's self and total cost. A recursive function counts once in each sample. If the
 * event has memory levels, there is also the mix of each function's own accesses. */
FwTable *fw_functions_table(FwSelection *selection);

/* With @hide_inlined, an inlined call is a part of the function that it was compiled into. */
FwTable *fw_functions_table_full(FwSelection *selection, gboolean hide_inlined);

/* The functions that call @symbol directly or, with @callees, those that it calls. */
FwTable *fw_neighbours_table(FwSelection *selection, const FwSymbol *symbol, gboolean callees,
                             gboolean hide_inlined);

/* The function of a row in either of those tables, and its weights. */
const FwSymbol *fw_functions_symbol(const FwTable *table, guint row);
void fw_functions_weights(const FwTable *table, guint row, FwWeight *self, FwWeight *total);

/* Whether hiding inlined calls leaves nothing of @symbol. */
gboolean fw_function_is_always_inlined(const FwProfile *profile, const FwSymbol *symbol);
