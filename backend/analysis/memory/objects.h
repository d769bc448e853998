/* The table of the hottest data, by object. Samples without a name or an address have rows too. Any
 * thread. */
#pragma once

#include "analysis/tables/table.h"

FwTable *fw_objects_table(FwSelection *selection);

/* A filter for an object's samples; for NULL, those that have an address and no name. */
char *fw_object_clause(const char *object);
