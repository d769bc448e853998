/* The table of allocation sites: what each allocated and held, and its blocks' sizes and lifetimes.
 * Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* It uses only the filter of @selection. The sites that have most of @order come first. */
FwTable *fw_allocations_table(FwSelection *selection, FwMeasure order);
