/* The call tree of a selection, by function. It never changes, so any thread may read it. */
#pragma once

#include "analysis/levels.h"

typedef enum {
  FW_GROUP_BY_NAME,
  FW_GROUP_BY_PROCESS,
  FW_GROUP_BY_THREAD,
  FW_GROUP_NONE
} FwGrouping;

typedef enum { FW_FLAME_BY_KIND, FW_FLAME_BY_BINARY, FW_FLAME_BY_LEVEL } FwFlameColour;

#define FW_COLOURED_BINARIES 7

typedef struct {
  FwGrouping grouping;
  gboolean bottom_up; /* the running function first, then its callers */
  gboolean collapse_recursion;
  gboolean by_latency; /* in place of the event's cost */
  FwFlameColour colour;
} FwTreeOptions;

/* Node 0 is the root. A parent comes before its children, which are linked in order of name. */
typedef struct {
  guint32 parent, first_child, next_sibling;
  guint32 symbol; /* its id; 0 for the root and for a group of threads */
  FwWeight total;
} FwNode;

typedef struct {
  FwSelection *selection;
  FwTreeOptions options;
  FwNode *nodes;
  guint32 n_nodes;
  guint32 (*tiers)[FW_N_TIERS]; /* the samples under each node, by memory level; or NULL */
  guint8 *was_called;           /* for each node; FALSE if it was only ever inlined there */
  const char
      *binaries[FW_COLOURED_BINARIES]; /* the names of the costliest, if it is coloured by them */
  double *before;                      /* each node's cost in the selection's baseline, or NULL */
  /* The groups are the nodes from 1 on. */
  GPtrArray *group_labels;
  GPtrArray *group_tasks; /* one FwTask of each */
} FwTree;

FwTree *fw_tree_new(FwSelection *selection, FwTreeOptions options);
void fw_tree_free(FwTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwTree, fw_tree_free)

/* NULL for the root and for a group. */
static inline const FwSymbol *
fw_tree_symbol(const FwTree *tree, guint32 node)
{
  return tree->nodes[node].symbol ? &tree->selection->profile->symbols[tree->nodes[node].symbol]
                                  : NULL;
}

const char *fw_tree_label(const FwTree *tree, guint32 node);
FwWeight fw_tree_self(const FwTree *tree, guint32 node);

/* The node after @node in a depth-first walk, or 0 at the end. */
guint32 fw_tree_next(const FwTree *tree, guint32 node);

/* The functions from the outermost to @node, joined by @separator. */
char *fw_tree_path(const FwTree *tree, guint32 node, const char *separator);

/* A filter for the samples that have @node's function, or are of its group. NULL for the root. */
char *fw_tree_clause(const FwTree *tree, guint32 node);

/* A filter for exactly the samples under @node. NULL if the tree's options leave none. */
char *fw_tree_path_clause(const FwTree *tree, guint32 node);

/* The deepest node of @tree on the way that leads to @node in @other. */
guint32 fw_tree_find_like(const FwTree *tree, const FwTree *other, guint32 node);

/* Which nodes have @text in their name, in any letter case; and what lies under them. */
guint8 *fw_tree_search(const FwTree *tree, const char *text, FwWeight *matched);
