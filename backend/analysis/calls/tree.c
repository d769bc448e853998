/* Puts a selection's weights on an outline.
 *
 * Adding each sample to every node on its path would cost the depth of its stack. But the outline
 * numbers the stack groups so that those of any subtree are consecutive. So one pass adds each
 * selected sample to its stack group, and a second turns those weights into prefix sums. The weight
 * of a node, with or without its subtree, is then the difference of two sums.
 *
 * Weighing a tree thus costs one step for each selected sample and one for each stack group, and
 * visits no node. The profile caches the last sums, because several views ask for the same. */
#include "analysis/calls/tree.h"

#include "analysis/calls/baseline.h"
#include "base/bulk.h"
#include "base/int-map.h"

/* Replaces each weight by the sum of those before it. @weights has one more, for the total. */
static void
make_prefix_sums(FwWeight *weights, guint32 n_weights)
{
  FwWeight sum = {0};

  for (guint32 i = 0; i < n_weights; i++) {
    FwWeight own = weights[i];

    weights[i] = sum;
    fw_weight_add(&sum, own);
  }
  weights[n_weights] = sum;
}

/* Returns a reference-counted box that holds the pointer to the sums. */
static gpointer
make_shared_sums(const FwProfile *profile, gconstpointer data)
{
  const FwTree *tree = data;
  const FwOutline *outline = tree->outline;
  FwWeight *sums =
      fw_selection_weigh(tree->selection, outline->stack_group_of, outline->n_stack_groups);

  make_prefix_sums(sums, outline->n_stack_groups);
  return g_atomic_rc_box_dup(sizeof sums, &sums);
}

static void
clear_shared_sums(gpointer data)
{
  FwWeight **sums = data;

  g_free(*sums);
}

/* A tree that has its weights, and nothing for colours or for a baseline. */
static FwTree *
weigh_outline(FwSelection *selection, FwTreeOptions options, const FwTransforms *transforms)
{
  FwTree *tree = g_new0(FwTree, 1);
  guint64 key;

  if (options.by_latency)
    tree->selection = fw_selection_by_latency(selection);
  else
    tree->selection = fw_selection_ref(selection);
  tree->options = options;
  tree->outline = fw_outline_get(selection->profile, options.outline, transforms);
  tree->nodes = tree->outline->nodes;

  key = fw_pair(tree->selection->serial, tree->outline->key);
  tree->shared_sums = fw_profile_memo(selection->profile, FW_MEMO_SUMS, key, make_shared_sums,
                                      clear_shared_sums, tree);
  tree->sums = *tree->shared_sums;
  return tree;
}

/* Adds @sample to one part of the tree's weights, which is allocated for its first sample. */
static inline void
add_to_part(const FwTree *tree, FwWeight **weights, guint32 sample)
{
  FwWeight weight = {.samples = 1, .cost = fw_selection_cost(tree->selection, sample)};

  if (G_UNLIKELY(!*weights))
    *weights = fw_bulk_new(FwWeight, tree->outline->n_stack_groups + 1);
  fw_weight_add(&(*weights)[tree->outline->stack_group_of[sample]], weight);
}

static void
sum_parts(const FwTree *tree, FwWeight **parts, guint n_parts)
{
  for (guint i = 0; i < n_parts; i++)
    if (parts[i])
      make_prefix_sums(parts[i], tree->outline->n_stack_groups);
}

static void
weigh_tiers(FwTree *tree)
{
  const FwSelection *selection = tree->selection;

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];

    add_to_part(tree, &tree->tier_sums[fw_profile_tier(selection->profile, sample)], sample);
  }
  sum_parts(tree, tree->tier_sums, FW_N_TIERS);
}

static void
weigh_waits(FwTree *tree)
{
  const FwSelection *selection = tree->selection;
  const FwProfile *profile = selection->profile;

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];

    add_to_part(tree, &tree->use_sums[fw_profile_time_use(profile, sample)], sample);
    if (fw_profile_wait_is_drawn(profile, sample))
      add_to_part(tree, &tree->drawn_sums, sample);
    if (fw_profile_has(profile, sample, FW_FIELD_WAIT_CUT))
      add_to_part(tree, &tree->cut_sums, sample);
  }
  sum_parts(tree, tree->use_sums, FW_N_TIME_USES);
  sum_parts(tree, &tree->drawn_sums, 1);
  sum_parts(tree, &tree->cut_sums, 1);
}

/* A binary's cost is what runs in it and under it, counted wherever a stack enters it. Binaries
 * that have the same name count as one, because the legend could not tell them apart. */
static void
rank_binaries(FwTree *tree)
{
  const FwProfile *profile = tree->selection->profile;
  g_autofree guint64 *costs = g_new0(guint64, profile->n_dsos);
  g_auto(FwIntMap) first_with_name = {0};

  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node)) {
    const FwSymbol *symbol = fw_tree_symbol(tree, node);
    const FwSymbol *parent = fw_tree_symbol(tree, tree->nodes[node].parent);
    guint32 id;

    if (!symbol || !symbol->dso || (parent && parent->dso == symbol->dso))
      continue;
    id = fw_int_map_intern(&first_with_name, GPOINTER_TO_SIZE(symbol->dso->name), symbol->dso->id);
    /* A binary whose samples cost nothing still gets a colour, if one is left. */
    costs[id] += MAX(fw_tree_total(tree, node).cost, 1);
  }
  for (guint rank = 0; rank < FW_COLOURED_BINARIES; rank++) {
    const FwDso *costliest = fw_profile_take_heaviest(profile, costs);

    tree->binaries[rank] = costliest ? costliest->name : NULL;
  }
}

double *
fw_tree_sum_variances(const FwTree *tree)
{
  const FwSelection *selection = tree->selection;
  const FwOutline *outline = tree->outline;
  double *sums = fw_bulk_new(double, outline->n_stack_groups + 1);

  for (guint32 i = 0; fw_goes_on(i, selection->n_samples); i++) {
    guint32 sample = selection->samples[i];

    sums[outline->stack_group_of[sample] + 1] += fw_sample_variance(selection, sample);
  }
  for (guint32 group = 0; group < outline->n_stack_groups; group++)
    sums[group + 1] += sums[group];
  return sums;
}

/* Comparing. A node's partner in another tree is the node that has the same path. */

/* Children are in order of name in both trees, so they are paired as in a merge of sorted lists. */
static void
pair_children(const FwTree *tree, guint32 node, const FwTree *other, guint32 *partners)
{
  guint32 child = fw_tree_first_child(tree, node);
  guint32 candidate = fw_tree_first_child(other, partners[node]);

  while (child != 0 && candidate != 0) {
    int order;

    if (tree->outline == other->outline)
      order = FW_COMPARE(child, candidate); /* siblings are numbered in the order of their names */
    else
      order = fw_outline_compare(tree->outline, tree->selection->profile, tree->nodes[child].name,
                                 other->outline, other->selection->profile,
                                 other->nodes[candidate].name);
    if (order == 0)
      partners[child] = candidate;
    if (order <= 0)
      child = fw_tree_next_sibling(tree, child);
    if (order >= 0)
      candidate = fw_tree_next_sibling(other, candidate);
  }
}

/* For each node but the root, its partner in @other, or 0. */
static guint32 *
find_partners(const FwTree *tree, const FwTree *other)
{
  guint32 *partners = fw_bulk_new(guint32, tree->outline->n_nodes);

  for (guint32 node = 0; node < tree->outline->n_nodes; node++)
    if (node == 0 || partners[node] != 0)
      pair_children(tree, node, other, partners);
  return partners;
}

typedef FwRunSums NodeSums[FW_N_SIDES];

static void
add_run(const FwTree *tree, FwSide side, FwSelection *run, const FwSelection *selection,
        NodeSums *sums)
{
  g_autoptr(FwTree) of_run = weigh_outline(run, tree->options, selection->transforms);
  g_autofree double *variances = fw_tree_sum_variances(of_run);
  g_autofree guint32 *partners = find_partners(tree, of_run);
  double factor = fw_run_factor(selection, run);

  for (guint32 node = 0; node < tree->outline->n_nodes; node++) {
    guint32 partner = partners[node];

    if (node == 0 || partner != 0)
      fw_run_sums_add(
          &sums[node][side], fw_tree_total(of_run, partner).cost,
          fw_tree_variance_between(of_run, variances, partner, of_run->nodes[partner].end), factor);
  }
}

/* @tree is that of @selection or of its baseline. */
static void
estimate_changes(FwTree *tree, const FwSelection *selection)
{
  g_autofree NodeSums *sums = fw_bulk_new(NodeSums, tree->outline->n_nodes);

  for (FwSide side = 0; side < FW_N_SIDES; side++)
    for (guint i = 0; i < fw_count_runs(selection, side); i++)
      add_run(tree, side, fw_get_run(selection, side, i), selection, sums);
  tree->changes = fw_bulk_new(FwChange, tree->outline->n_nodes);
  tree->changes[0] = fw_change_estimate(selection, sums[0]);
  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node))
    tree->changes[node] = fw_change_estimate(selection, sums[node]);
}

/* For each node, its change without those of its children. */
static double *
find_own_changes(const FwTree *tree)
{
  double *own = fw_bulk_new(double, tree->outline->n_nodes);

  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node)) {
    own[node] += fw_change_size(tree->changes[node]);
    own[tree->nodes[node].parent] -= fw_change_size(tree->changes[node]);
  }
  return own;
}

/* Returns the size of that change. */
static double
mark_largest_change(FwTree *tree, const double *own_changes, double least)
{
  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node)) {
    FwChange change = tree->changes[node];
    /* A change that its callees cancel out, or that is in the noise, is not seen in its box. */
    double size = own_changes[node] * fw_change_size(change) > 0 ? ABS(own_changes[node]) : 0;

    if (size > least && !fw_change_is_noise(change) && fw_tree_symbol(tree, node) &&
        (!tree->is_gone || tree->is_gone[node])) {
      tree->largest_change = node;
      least = size;
    }
  }
  return least;
}

static void
find_largest_change(FwTree *tree, FwTree *old, const guint32 *partners_of_old)
{
  g_autofree double *own = find_own_changes(tree);
  g_autofree double *own_of_old = find_own_changes(old);

  /* A call that is gone was a child too. */
  for (guint32 node = fw_tree_next(old, 0); node != 0; node = fw_tree_next(old, node)) {
    guint32 parent = old->nodes[node].parent;

    if (old->is_gone[node] && !old->is_gone[parent])
      own[partners_of_old[parent]] -= fw_change_size(old->changes[node]);
  }
  mark_largest_change(old, own_of_old, mark_largest_change(tree, own, 0));
  if (old->largest_change != 0)
    tree->largest_change = 0;
}

/* Gives @old sums of its own, which have only the stacks that end in nodes that are gone. */
static void
keep_only_gone(FwTree *old)
{
  const FwOutline *outline = old->outline;
  FwWeight *sums = fw_bulk_new(FwWeight, outline->n_stack_groups + 1);

  /* A tree reads only the sums over whole nodes, so a node's weight can go to its first group. */
  for (guint32 node = 1; node < outline->n_nodes; node++)
    if (old->is_gone[node])
      fw_weight_add(&sums[old->nodes[node].first], fw_tree_self(old, node));
  make_prefix_sums(sums, outline->n_stack_groups);

  g_atomic_rc_box_release_full(old->shared_sums, clear_shared_sums);
  old->shared_sums = g_atomic_rc_box_dup(sizeof sums, &sums);
  old->sums = sums;
}

static void
compare_with_baseline(FwTree *tree)
{
  const FwSelection *selection = tree->selection;
  g_autoptr(FwTree) old = weigh_outline(selection->baseline, tree->options, selection->transforms);
  g_autofree guint32 *partners_of_old = find_partners(old, tree);

  old->is_gone = fw_bulk_new(guint8, old->outline->n_nodes);
  for (guint32 node = 1; node < old->outline->n_nodes; node++)
    old->is_gone[node] = partners_of_old[node] == 0;
  estimate_changes(tree, selection);
  estimate_changes(old, selection);
  find_largest_change(tree, old, partners_of_old);
  keep_only_gone(old);
  if (fw_tree_total(old, 0).samples > 0)
    tree->vanished = g_steal_pointer(&old);
}

static FwGrouping
comparable_grouping(const FwSelection *selection, FwGrouping grouping)
{
  gboolean is_by_number = grouping == FW_GROUP_BY_PROCESS || grouping == FW_GROUP_BY_THREAD;

  if (is_by_number && !fw_profiles_share_threads(selection->profile, selection->baseline->profile))
    return FW_GROUP_BY_POOL;
  return grouping;
}

FwTree *
fw_tree_new(FwSelection *selection, FwTreeOptions options)
{
  /* A selection that is weighed by latency has no baseline. */
  gboolean compares = selection->baseline && !options.by_latency;
  FwTree *tree;

  if (compares)
    options.outline.grouping = comparable_grouping(selection, options.outline.grouping);
  tree = weigh_outline(selection, options, selection->transforms);
  if (options.colour == FW_FLAME_BY_LEVEL)
    weigh_tiers(tree);
  if (fw_event_has_waits(tree->selection->event))
    weigh_waits(tree);
  if (options.colour == FW_FLAME_BY_BINARY)
    rank_binaries(tree);
  if (compares)
    compare_with_baseline(tree);
  return tree;
}

FwTree *
fw_tree_new_plain(FwSelection *selection)
{
  return weigh_outline(selection, (FwTreeOptions){0}, selection->transforms);
}

FwTree *
fw_tree_new_recorded(FwSelection *selection)
{
  return weigh_outline(selection, (FwTreeOptions){0}, NULL);
}

void
fw_tree_free(FwTree *tree)
{
  fw_outline_unref(tree->outline);
  fw_selection_unref(tree->selection);
  g_atomic_rc_box_release_full(tree->shared_sums, clear_shared_sums);
  for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
    g_free(tree->tier_sums[tier]);
  for (FwTimeUse use = 0; use < FW_N_TIME_USES; use++)
    g_free(tree->use_sums[use]);
  g_free(tree->drawn_sums);
  g_free(tree->cut_sums);
  g_free(tree->changes);
  g_clear_pointer(&tree->vanished, fw_tree_free);
  g_free(tree->is_gone);
  g_free(tree);
}

const char *
fw_tree_label(const FwTree *tree, guint32 node)
{
  if (node == 0)
    return tree->is_gone ? _("Only in the baseline") : _("All");
  return fw_outline_label(tree->outline, tree->selection->profile, tree->nodes[node].name);
}

FwWeight
fw_tree_tier_weight(const FwTree *tree, guint32 node, FwTier tier)
{
  return fw_tree_part(tree, tree->tier_sums[tier], node);
}

guint32
fw_tree_tier_samples(const FwTree *tree, guint32 node, FwTier tier)
{
  return fw_tree_tier_weight(tree, node, tier).samples;
}

guint32
fw_tree_widest_child(const FwTree *tree, guint32 node)
{
  guint32 widest = fw_tree_first_child(tree, node);

  for (guint32 child = widest; child != 0; child = fw_tree_next_sibling(tree, child))
    if (fw_tree_total(tree, child).cost > fw_tree_total(tree, widest).cost)
      widest = child;
  return widest;
}

/* Each part of the nodes is added up into an array of its own. */
typedef struct {
  const FwTree *tree;
  FwNameWeight *weights[FW_MAX_PARTS];
} NamePass;

static void
weigh_names_of_part(gpointer data, guint part, gsize from, gsize to)
{
  NamePass *pass = data;
  /* With a copy, the compiler can keep the tree's pointers in registers. */
  const FwTree tree = *pass->tree;
  FwNameWeight *restrict weights = g_new0(FwNameWeight, tree.outline->n_names);

  for (gsize node = from; node < to; node++) {
    FwNameWeight *weight = &weights[tree.nodes[node].name];
    FwWeight total = fw_tree_total(&tree, node);
    /* The plain version is `if (!is_repeat) fw_weight_add(&weight->total, total)`. The processor
     * cannot predict that branch in a profile with much recursion, so a mask takes its place. */
    guint64 mask = tree.nodes[node].is_repeat ? 0 : G_MAXUINT64;

    fw_weight_add(&weight->self, fw_tree_self(&tree, node));
    fw_weight_add(&weight->total,
                  (FwWeight){.samples = total.samples & mask, .cost = total.cost & mask});
    fw_weight_add(&weight->frames, total);
  }
  pass->weights[part] = weights;
}

FwNameWeight *
fw_tree_weigh_names(const FwTree *tree)
{
  NamePass pass = {.tree = tree};
  FwNameWeight *sums;

  fw_bulk_pass(tree->outline->n_nodes, weigh_names_of_part, &pass);
  sums = pass.weights[0];
  for (guint part = 1; part < FW_MAX_PARTS && pass.weights[part]; part++) {
    g_autofree FwNameWeight *more = pass.weights[part];

    for (guint32 name = 0; name < tree->outline->n_names; name++) {
      fw_weight_add(&sums[name].self, more[name].self);
      fw_weight_add(&sums[name].total, more[name].total);
      fw_weight_add(&sums[name].frames, more[name].frames);
    }
  }
  return sums;
}
