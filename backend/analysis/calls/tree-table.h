/* A call tree as a table, with a row for each node that is in sight. Siblings have the costliest
 * first, and a row's id is its node.
 *
 * Like any table it never changes. Opening or closing a branch gives a new table of the same tree,
 * at a cost that grows with the rows in sight, and not with the tree. Any thread. */
#pragma once

#include "analysis/calls/tree.h"
#include "analysis/tables/table.h"

/* Only the outermost rows. If @like is not NULL, the branches that are open there are opened. */
FwTable *fw_tree_table_new(FwSelection *selection, FwOutlineOptions options, const FwTable *like);

/* Every row that has at least @least_percent of the selection's cost. */
FwTable *fw_tree_table_new_open(FwSelection *selection, FwOutlineOptions options,
                                double least_percent);

const FwTree *fw_tree_table_tree(const FwTable *table);

typedef enum {
  FW_BRANCH_REVEAL,   /* opens the node's ancestors */
  FW_BRANCH_OPEN,     /* and the node */
  FW_BRANCH_OPEN_ALL, /* and all that is under it */
  FW_BRANCH_CLOSE,    /* closes it and all that is under it */
} FwBranchChange;

/* Node 0 stands for the whole tree. */
FwTable *fw_tree_table_change(const FwTable *table, guint32 node, FwBranchChange change);

/* The row of @node or, if a closed branch hides it, of its nearest ancestor. @table has rows. */
guint fw_tree_table_row(const FwTable *table, guint32 node);

/* Goes from @node to its costliest child, again and again, and returns where that ends: at a leaf,
 * or at a function that costs more itself than any of its calls. */
guint32 fw_tree_hottest_end(const FwTree *tree, guint32 node);

/* The node that shows @symbol best, or 0 if it has no samples. @path is NULL, or the functions from
 * the outermost to @symbol, joined by semicolons. Without such a node, it is the costliest one. */
guint32 fw_tree_find_function(const FwTree *tree, const FwSymbol *symbol, const char *path);
