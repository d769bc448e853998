/* The tables of the cache lines that threads contend for. Any thread.
 *
 * A line is shared if one thread wrote it while its uses interleaved with another's. The sharing is
 * true where they used the same bytes, and false where they did not. */
#pragma once

#include "analysis/tables/table.h"

/* The lines that have a HITM come first, by the cost of their HITMs. The other shared lines follow,
 * by their whole cost. A table without rows has a note if its source could not have found them. */
FwTable *fw_cachelines_table(FwSelection *selection);

/* Who used which bytes of the line in that table's @row. */
FwTable *fw_cacheline_uses_table(const FwTable *lines, guint row);

/* One of the samples in a row of the second table. They all have the same line of code. */
guint32 fw_cacheline_use_sample(const FwTable *uses, guint row);

/* The name of the variable that a row of the second table used, or NULL if it is not a variable. */
char *fw_cacheline_use_variable(const FwTable *uses, guint row);
