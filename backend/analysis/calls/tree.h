/* The call tree of a selection, by function: an outline with weights on it. It never changes, so
 * any thread may read it. */
#pragma once

#include "analysis/calls/noise.h"
#include "analysis/calls/outline.h"
#include "analysis/memory/access.h"
#include "analysis/select/time-use.h"

typedef enum { FW_FLAME_BY_KIND, FW_FLAME_BY_BINARY, FW_FLAME_BY_LEVEL } FwFlameColour;

#define FW_COLOURED_BINARIES 7

typedef struct {
  FwOutlineOptions outline;
  gboolean by_latency; /* in place of the event's cost */
  FwFlameColour colour;
} FwTreeOptions;

typedef struct FwTree {
  FwSelection *selection;
  FwTreeOptions options;
  FwOutline *outline;
  const FwNode *nodes; /* the outline's; those without samples are not in this tree */

  /* For each stack group, and for the end, the weight of all the stack groups before it. */
  const FwWeight *sums;
  FwWeight **shared_sums; /* the reference that keeps @sums alive */

  /* With FW_FLAME_BY_LEVEL, the same sums for each memory level that has samples. */
  FwWeight *tier_sums[FW_N_TIERS];
  /* If the selection has waits, the same for each use of time that has samples. */
  FwWeight *use_sums[FW_N_TIME_USES];
  /* The same for the waits that were drawn by chance, and for those that were cut; or NULL. */
  FwWeight *drawn_sums, *cut_sums;
  /* With FW_FLAME_BY_BINARY, the names of the costliest binaries, and then NULL. */
  const char *binaries[FW_COLOURED_BINARIES];
  /* If the selection has a baseline, how each node's total has changed. Otherwise NULL. */
  FwChange *changes;
  /* The node whose own cost has changed most, beyond the noise. It is 0 if there is none, or if
   * that node is in the other of this tree and its @vanished one. */
  guint32 largest_change;
  /* The tree of the baseline's stacks that go through a call that this tree lacks, or NULL. */
  struct FwTree *vanished;
  /* Only in such a tree. For each node, whether it is gone, and does not just lead to one that is.
   */
  guint8 *is_gone;
} FwTree;

/* It follows the selection's transforms. Threads and processes have other numbers in another
 * recording, so a comparison with one groups them by pool; the tree's options then say so. */
FwTree *fw_tree_new(FwSelection *selection, FwTreeOptions options);

/* A tree with the default options that ignores the baseline, as tables need it. */
FwTree *fw_tree_new_plain(FwSelection *selection);
/* The same, but it ignores the transforms too, for judging what was recorded. */
FwTree *fw_tree_new_recorded(FwSelection *selection);
void fw_tree_free(FwTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwTree, fw_tree_free)

/* NULL for the root and for a group of tasks. */
static inline const FwSymbol *
fw_tree_symbol(const FwTree *tree, guint32 node)
{
  const FwProfile *profile = tree->selection->profile;
  guint32 name = tree->nodes[node].name;

  if (node == 0 || name >= profile->n_symbols)
    return NULL;
  return &profile->symbols[name];
}

const char *fw_tree_label(const FwTree *tree, guint32 node);

/* The weight in @sums of the stacks that end in the nodes from @from up to, but without, @to. */
static inline FwWeight
fw_tree_between(const FwTree *tree, const FwWeight *sums, guint32 from, guint32 to)
{
  FwWeight before = sums[tree->nodes[from].first];
  FwWeight after = sums[tree->nodes[to].first];

  return (FwWeight){.samples = after.samples - before.samples, .cost = after.cost - before.cost};
}

/* The weight of @node with its subtree. */
static inline FwWeight
fw_tree_total(const FwTree *tree, guint32 node)
{
  return fw_tree_between(tree, tree->sums, node, tree->nodes[node].end);
}

/* The part of @node's total that is in @sums, which is one of the tree's and may be NULL. */
static inline FwWeight
fw_tree_part(const FwTree *tree, const FwWeight *sums, guint32 node)
{
  return sums ? fw_tree_between(tree, sums, node, tree->nodes[node].end) : (FwWeight){0};
}

/* The weight of the stacks that end in @node. */
static inline FwWeight
fw_tree_self(const FwTree *tree, guint32 node)
{
  return fw_tree_between(tree, tree->sums, node, node + 1);
}

/* The part of @node's total that one memory level served. It is empty unless the tree is coloured
 * by level. The second function gives only its samples. */
FwWeight fw_tree_tier_weight(const FwTree *tree, guint32 node, FwTier tier);
guint32 fw_tree_tier_samples(const FwTree *tree, guint32 node, FwTier tier);

/* The first node from @node on that has samples, or 0 if there is none before @end. */
static inline guint32
fw_tree_skip(const FwTree *tree, guint32 node, guint32 end)
{
  while (node < end && fw_tree_total(tree, node).samples == 0)
    node = tree->nodes[node].end;
  return node < end ? node : 0;
}

/* The node after @node in depth-first order, or 0 if it is the last. */
static inline guint32
fw_tree_next(const FwTree *tree, guint32 node)
{
  return fw_tree_skip(tree, node + 1, tree->nodes[0].end);
}

/* 0 if it has none. */
static inline guint32
fw_tree_first_child(const FwTree *tree, guint32 node)
{
  return fw_tree_skip(tree, node + 1, tree->nodes[node].end);
}

/* 0 if it has none. */
static inline guint32
fw_tree_next_sibling(const FwTree *tree, guint32 node)
{
  guint32 parent = tree->nodes[node].parent;

  return fw_tree_skip(tree, tree->nodes[node].end, tree->nodes[parent].end);
}

/* Code that got much faster may have next to no width left, and must still be drawn. */
static inline gboolean
fw_tree_leads_to_largest_change(const FwTree *tree, guint32 node)
{
  return node <= tree->largest_change && tree->largest_change < tree->nodes[node].end;
}

/* 0 if it has none. */
guint32 fw_tree_widest_child(const FwTree *tree, guint32 node);

typedef struct {
  FwWeight self;
  FwWeight total;  /* a sample counts once, however often its stack has the name */
  FwWeight frames; /* a sample counts once for each of its frames that has the name */
} FwNameWeight;

/* Returns a weight for each of the outline's names. */
FwNameWeight *fw_tree_weigh_names(const FwTree *tree);

/* Returns sums of the samples' variances, which lie like the tree's @sums. */
double *fw_tree_sum_variances(const FwTree *tree);

static inline double
fw_tree_variance_between(const FwTree *tree, const double *sums, guint32 from, guint32 to)
{
  return sums[tree->nodes[to].first] - sums[tree->nodes[from].first];
}

/* The functions from the outermost to @node, joined by @separator. */
char *fw_tree_path(const FwTree *tree, guint32 node, const char *separator);

/* A filter for the samples that have @node's function, or are of its group. NULL for the root. */
char *fw_tree_clause(const FwTree *tree, guint32 node);

/* A filter that picks, from the tree's selection, exactly the samples under @node. It is NULL if no
 * filter can tell them from the others. It takes about as long as making a selection. */
char *fw_tree_path_clause(const FwTree *tree, guint32 node);

/* 0 if @node has no child with that @label. */
guint32 fw_tree_find_child(const FwTree *tree, guint32 node, const char *label);

/* Follows the path of @node in @other through @tree, and returns the last node that it reaches. */
guint32 fw_tree_find_like(const FwTree *tree, const FwTree *other, guint32 node);

/* Returns a flag for each of the outline's names: whether @text finds it, in any letter case. The
 * text is taken literally if any name has it, and otherwise as a regular expression. Names are
 * searched as fw_short_name() shows them, unless @text has a "<". @matched becomes the weight of
 * the samples that have such a name. */
guint8 *fw_tree_search(const FwTree *tree, const char *text, FwWeight *matched);

/* The same for the names that are exactly @name. */
guint8 *fw_tree_search_name(const FwTree *tree, const char *name, FwWeight *matched);

typedef struct {
  guint32 node;   /* 0 if nothing matches */
  guint position; /* from 1 */
  guint count;
} FwTreeMatch;

/* Steps through the nodes whose names are flagged in @matches, from the costliest to the cheapest
 * and round again. The step is from the node @from, or from the start if that is 0. A recursion
 * counts once. */
FwTreeMatch fw_tree_step_match(const FwTree *tree, const guint8 *matches, guint32 from,
                               gboolean backwards);
