/* The call tree of a selection, by function. It never changes, so any thread may read it. */
#pragma once

#include "analysis/calls/outline.h"
#include "analysis/memory/levels.h"

typedef enum { FW_FLAME_BY_KIND, FW_FLAME_BY_BINARY, FW_FLAME_BY_LEVEL } FwFlameColour;

#define FW_COLOURED_BINARIES 7

typedef struct {
  FwOutlineOptions outline;
  gboolean by_latency; /* in place of the event's cost */
  FwFlameColour colour;
} FwTreeOptions;

typedef struct {
  FwSelection *selection;
  FwTreeOptions options;
  FwOutline *outline;
  const FwNode *nodes; /* the outline's; those without samples are not in this tree */
  FwWeight **shared_sums;
  const FwWeight *sums;             /* of the bundles before each */
  guint32 (*tier_sums)[FW_N_TIERS]; /* the same by memory level, or NULL */
  const char
      *binaries[FW_COLOURED_BINARIES]; /* the names of the costliest, if it is coloured by them */
  double *before;                      /* each node's cost in the selection's baseline, or NULL */

} FwTree;

FwTree *fw_tree_new(FwSelection *selection, FwTreeOptions options);

/* With the usual options, and no baseline: for tables. */
FwTree *fw_tree_new_plain(FwSelection *selection);
void fw_tree_free(FwTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwTree, fw_tree_free)

/* NULL for the root and for a group. */
static inline const FwSymbol *
fw_tree_symbol(const FwTree *tree, guint32 node)
{
  const FwProfile *profile = tree->selection->profile;

  return node && tree->nodes[node].name < profile->n_symbols
             ? &profile->symbols[tree->nodes[node].name]
             : NULL;
}

const char *fw_tree_label(const FwTree *tree, guint32 node);

/* Of the nodes from @from up to @to, without their subtrees. */
static inline FwWeight
fw_tree_between(const FwTree *tree, guint32 from, guint32 to)
{
  FwWeight before = tree->sums[tree->nodes[from].first], after = tree->sums[tree->nodes[to].first];

  return (FwWeight){after.samples - before.samples, after.cost - before.cost};
}

#define fw_tree_total(tree, node) fw_tree_between(tree, node, (tree)->nodes[node].end)
#define fw_tree_self(tree, node) fw_tree_between(tree, node, (node) + 1)

/* The samples under @node that one level served. */
guint32 fw_tree_tier(const FwTree *tree, guint32 node, FwTier tier);

/* The first node from @node on that has samples, or 0 if none is before @end. */
static inline guint32
fw_tree_skip(const FwTree *tree, guint32 node, guint32 end)
{
  while (node < end && fw_tree_total(tree, node).samples == 0)
    node = tree->nodes[node].end;
  return node < end ? node : 0;
}

/* These are 0 at the end. The first is a depth-first walk. */
#define fw_tree_next(tree, node) fw_tree_skip(tree, (node) + 1, (tree)->nodes[0].end)
#define fw_tree_first_child(tree, node) fw_tree_skip(tree, (node) + 1, (tree)->nodes[node].end)
#define fw_tree_next_sibling(tree, node)                                                           \
  fw_tree_skip(tree, (tree)->nodes[node].end, (tree)->nodes[(tree)->nodes[node].parent].end)

typedef struct {
  FwWeight self, total; /* a recursive function counts once in each sample */
  guint64 frames;       /* and here each time */
} FwNameWeight;

/* For each of the outline's names. */
FwNameWeight *fw_tree_weigh_names(const FwTree *tree);

/* 0 if it has none. */
guint32 fw_tree_widest_child(const FwTree *tree, guint32 node);

/* The functions from the outermost to @node, joined by @separator. */
char *fw_tree_path(const FwTree *tree, guint32 node, const char *separator);

/* A filter for the samples that have @node's function, or are of its group. NULL for the root. */
char *fw_tree_clause(const FwTree *tree, guint32 node);

/* A filter for exactly the samples under @node. NULL if the tree's options leave none. */
char *fw_tree_path_clause(const FwTree *tree, guint32 node);

/* The deepest node of @tree on the way that leads to @node in @other. */
guint32 fw_tree_find_like(const FwTree *tree, const FwTree *other, guint32 node);

/* Which of the nodes' names have @text in them, in any letter case; and what lies under those. */
guint8 *fw_tree_search(const FwTree *tree, const char *text, FwWeight *matched);
