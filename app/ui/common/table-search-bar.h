/* The bar that searches a table, and steps through the matches. Private to this folder.
 *
 * It emits "searched" when the matches have changed, "found" with the match to go to, and "closed".
 * A match is a row or, in a tree, the id of a row. */
#pragma once

#include "analysis/tables/table-order.h"
#include "ui/common/ui.h"

#define FW_TYPE_TABLE_SEARCH_BAR (fw_table_search_bar_get_type())
G_DECLARE_FINAL_TYPE(FwTableSearchBar, fw_table_search_bar, FW, TABLE_SEARCH_BAR, AdwBin)

/* Searches again if the bar is open, but goes to no match. @table may be NULL. */
void fw_table_search_bar_set_table(FwTableSearchBar *self, FwTable *table, FwSort sort);

void fw_table_search_bar_open(FwTableSearchBar *self);

/* Goes to the next or the previous match, and round again. */
void fw_table_search_bar_step(FwTableSearchBar *self, gboolean backwards);

/* What the matches have in common. NULL if nothing is being searched for. */
GRegex *fw_table_search_bar_get_regex(FwTableSearchBar *self);
