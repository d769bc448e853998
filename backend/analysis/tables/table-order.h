/* Sorts the rows of a table, which itself stays as it is. Any thread. */
#pragma once

#include "analysis/tables/table.h"

/* The numbers of the rows, ordered by a column. Empty cells come last, and equal rows keep their
 * order. Levels go by how much their misses weigh. In a tree, only siblings change places. */
guint32 *fw_table_order(const FwTable *table, guint column, gboolean descending);

/* The direction that people ask for first: figures start from the largest, while names, ids,
 * addresses and times ascend. */
gboolean fw_column_starts_descending(const FwColumn *column);

/* An order as the user names it. */
typedef struct {
  const char *column;   /* a key or a heading; NULL for the table's own order */
  gboolean is_reversed; /* against the column's first direction */
} FwSort;

/* Like fw_table_order(), for a @sort that names a column. An error lists the table's columns. */
guint32 *fw_table_sort(const FwTable *table, FwSort sort, GError **error);
