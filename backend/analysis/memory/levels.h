/* The table of accesses by their kind and by the memory level that served them. Any thread. */
#pragma once

#include "analysis/memory/access.h"
#include "analysis/tables/table.h"

/* A row for each FwAccessLevel that occurs, in the order of their numbers. */
FwTable *fw_levels_table(FwSelection *selection);
