/* Finds the rows of a table that have some text. Any thread.
 *
 * Only what people see is searched: a function's shortened name, a file without its folder, a word
 * in their language. Ids and addresses count as text, and figures do not. The case of letters never
 * matters.
 *
 * The text is taken literally if any row has it, so that "operator[]" and "libstdc++" need no
 * escapes. Otherwise it is a regular expression. */
#pragma once

#include "analysis/tables/table-order.h"

typedef struct {
  GArray *rows;  /* guint32; for a tree, the ids of the rows */
  GRegex *regex; /* what they match; NULL if there is a problem */
  char *problem; /* why the text is not a regular expression, or NULL */
} FwMatches;

/* The rows come in the order of @sort. A tree is also searched in its closed branches. */
FwMatches *fw_table_search(FwTable *table, FwSort sort, const char *text);
void fw_matches_free(FwMatches *matches);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwMatches, fw_matches_free)

gboolean fw_column_is_searched(const FwColumn *column);
