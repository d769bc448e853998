/* The window's table of sites: who has the selected blocks. It has only the few columns that fit
 * beside a site's details, and sites-table.h has all. Any thread. */
#pragma once

#include "analysis/memory/site-uses.h"

/* It uses only the filter of @selection. The shares and the order are by bytes, or with @by_count
 * by blocks. The table copies what it needs of @uses. */
FwTable *fw_heap_holders_table(FwSelection *selection, gboolean by_count, const FwSiteUses *uses);

/* As fw_heap_site_name() gives it. */
const char *fw_heap_holder_name(const FwTable *table, guint row);

/* The row of the site called @name, or the number of rows if there is none. @name may be NULL. */
guint fw_heap_holders_find(const FwTable *table, const char *name);

/* Of the site's stacks, the one with the most bytes, from the first function in its name on. */
guint32 fw_heap_holder_stack(const FwTable *table, guint row);
