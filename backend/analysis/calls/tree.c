#include "analysis/calls/tree.h"

#include "analysis/calls/changes.h"
#include "base/bulk.h"
#include "base/int-map.h"

static gpointer
add_up(const FwProfile *profile, gconstpointer data)
{
  const FwTree *tree = data;
  FwWeight *sums = fw_selection_weigh(tree->selection, tree->outline->bundle_of,
                                      tree->outline->n_bundles),
           sum = {0};

  for (guint32 i = 0; i <= tree->outline->n_bundles; i++) {
    FwWeight own = sums[i];

    sums[i] = sum;
    fw_weight_add(&sum, own);
  }
  return g_atomic_rc_box_dup(sizeof sums, &sums);
}

static void
free_sums(gpointer sums)
{
  g_free(*(FwWeight **)sums);
}

static FwTree *
weigh(FwSelection *selection, FwTreeOptions options)
{
  FwOutline *outline = fw_outline_get(selection->profile, options.outline);
  FwTree tree = {options.by_latency ? fw_selection_by_latency(selection)
                                    : fw_selection_ref(selection),
                 options, outline, outline->nodes};

  tree.shared_sums =
      fw_profile_memo(selection->profile, FW_MEMO_SUMS,
                      fw_pair(tree.selection->serial, outline->key), add_up, free_sums, &tree);
  tree.sums = *tree.shared_sums;
  return g_memdup2(&tree, sizeof tree);
}

static void
count_tiers(FwTree *tree)
{
  const FwSelection *selection = tree->selection;

  tree->tier_sums = fw_bulk_alloc(tree->outline->n_bundles + 1, sizeof *tree->tier_sums);
  for (const guint32 *sample = selection->samples;
       sample < selection->samples + selection->n_samples; sample++)
    tree->tier_sums[tree->outline->bundle_of[*sample] + 1]
                   [fw_tier_of(fw_profile_data_src(selection->profile, *sample))]++;
  for (guint32 i = 0; i < tree->outline->n_bundles; i++)
    for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
      tree->tier_sums[i + 1][tier] += tree->tier_sums[i][tier];
}

/* By what runs in them and under them, counted where the stack enters them. */
static void
rank_binaries(FwTree *tree)
{
  const FwProfile *profile = tree->selection->profile;
  g_autofree guint64 *samples = g_new0(guint64, profile->n_dsos);
  g_auto(FwIntMap) firsts = {0};

  for (guint32 node = 0; (node = fw_tree_next(tree, node));) {
    const FwSymbol *symbol = fw_tree_symbol(tree, node),
                   *caller = fw_tree_symbol(tree, tree->nodes[node].parent);

    if (symbol && symbol->dso && (!caller || caller->dso != symbol->dso))
      samples[fw_int_map_intern(&firsts, GPOINTER_TO_SIZE(symbol->dso->name), symbol->dso->id)] +=
          fw_tree_total(tree, node).samples;
  }
  for (guint rank = 0; rank < FW_COLOURED_BINARIES; rank++) {
    const FwDso *best = fw_profile_take_heaviest(profile, samples);

    tree->binaries[rank] = best ? best->name : NULL;
  }
}

/* Children are in order of name in both. */
static void
compare_nodes(FwTree *tree, guint32 node, const FwTree *old, guint32 twin, double factor)
{
  guint32 child = fw_tree_first_child(tree, node), other = fw_tree_first_child(old, twin);

  tree->before[node] = factor * (double)fw_tree_total(old, twin).cost;
  while (child && other) {
    int order = tree->outline == old->outline
                    ? FW_COMPARE(child, other)
                    : strcmp(fw_tree_label(tree, child), fw_tree_label(old, other));

    if (order == 0)
      compare_nodes(tree, child, old, other, factor);
    child = order <= 0 ? fw_tree_next_sibling(tree, child) : child;
    other = order >= 0 ? fw_tree_next_sibling(old, other) : other;
  }
}

FwTree *
fw_tree_new(FwSelection *selection, FwTreeOptions options)
{
  FwTree *tree = weigh(selection, options);
  g_autoptr(FwTree) old = tree->selection->baseline ? weigh(selection->baseline, options) : NULL;

  if (options.colour == FW_FLAME_BY_LEVEL)
    count_tiers(tree);
  if (options.colour == FW_FLAME_BY_BINARY)
    rank_binaries(tree);
  if (old) {
    tree->before = fw_bulk_new(double, tree->outline->n_nodes);
    compare_nodes(tree, 0, old, 0, fw_baseline_factor(selection));
  }
  return tree;
}

FwTree *
fw_tree_new_plain(FwSelection *selection)
{
  return weigh(selection, (FwTreeOptions){0});
}

void
fw_tree_free(FwTree *tree)
{
  fw_outline_unref(tree->outline);
  fw_selection_unref(tree->selection);
  g_atomic_rc_box_release_full(tree->shared_sums, free_sums);
  g_free(tree->tier_sums);
  g_free(tree->before);
  g_free(tree);
}

const char *
fw_tree_label(const FwTree *tree, guint32 node)
{
  return node ? fw_outline_label(tree->outline, tree->selection->profile, tree->nodes[node].name)
              : _("All");
}

guint32
fw_tree_tier(const FwTree *tree, guint32 node, FwTier tier)
{
  return tree->tier_sums[tree->nodes[tree->nodes[node].end].first][tier] -
         tree->tier_sums[tree->nodes[node].first][tier];
}

guint32
fw_tree_widest_child(const FwTree *tree, guint32 node)
{
  guint32 widest = fw_tree_first_child(tree, node);

  for (guint32 child = widest; child; child = fw_tree_next_sibling(tree, child))
    widest = fw_tree_total(tree, child).cost > fw_tree_total(tree, widest).cost ? child : widest;
  return widest;
}

typedef struct {
  const FwTree *tree;
  FwNameWeight *weights[FW_MAX_PARTS];
} Naming;

static void
weigh_names(gpointer data, guint part, gsize from, gsize to)
{
  const FwTree tree = *((Naming *)data)->tree;
  FwNameWeight *restrict weights = ((Naming *)data)->weights[part] =
      g_new0(FwNameWeight, tree.outline->n_names);

  for (gsize node = from; node < to; node++) {
    FwNameWeight *weight = &weights[tree.nodes[node].name];
    FwWeight total = fw_tree_total(&tree, node);
    guint64 once = tree.nodes[node].is_repeat - 1ULL;

    fw_weight_add(&weight->self, fw_tree_self(&tree, node));
    fw_weight_add(&weight->total, (FwWeight){total.samples & once, total.cost & once});
    weight->frames += total.samples;
  }
}

FwNameWeight *
fw_tree_weigh_names(const FwTree *tree)
{
  Naming naming = {tree};

  fw_bulk_pass(tree->outline->n_nodes, weigh_names, &naming);
  for (guint part = 1; part < FW_MAX_PARTS && naming.weights[part]; part++) {
    for (guint32 name = 0; name < tree->outline->n_names; name++) {
      fw_weight_add(&naming.weights[0][name].self, naming.weights[part][name].self);
      fw_weight_add(&naming.weights[0][name].total, naming.weights[part][name].total);
      naming.weights[0][name].frames += naming.weights[part][name].frames;
    }
    g_free(naming.weights[part]);
  }
  return naming.weights[0];
}
