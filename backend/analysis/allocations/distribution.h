/* A table of how a site's blocks are spread over sizes and over lifetimes. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* It uses only the filter of @selection. @name is that of a site, or else any part of the names of
 * some, which are then taken together. If it is NULL, all sites are. */
FwTable *fw_heap_distribution_table(FwSelection *selection, const char *name, GError **error);
