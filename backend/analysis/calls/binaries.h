/* The table of what each program and library costs, with the costliest first. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* A binary's self cost is what ran in it. Its total is of the samples that have it anywhere on
 * their stacks. One row has the code that is in no known binary, and the samples without a stack.
 */
FwTable *fw_binaries_table(FwSelection *selection);
