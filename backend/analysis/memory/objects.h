/* The table of data objects, the costliest first, or in a simulation those with the worst misses.
 * The samples without a name have a row too, and so have those without an address. Any thread. */
#pragma once

#include "analysis/tables/table.h"

FwTable *fw_objects_table(FwSelection *selection);

/* A filter for an object's samples. For NULL, it picks those that have an address and no name. */
char *fw_object_clause(const char *object);
