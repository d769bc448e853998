#include "analysis/summary/coverage.h"

#include "analysis/calls/tree.h"
#include "base/text.h"

#define GOOD_SHARE 0.95
#define MAX_CAUSES 3
/* After the first cause, only those are listed that have more than one part in this many. */
#define NEGLIGIBLE_ONE_IN 200

static void
add_bad(FwCoverage *coverage, const FwSymbol *symbol, FwWeight weight)
{
  fw_weight_add(&coverage->all, weight);
  fw_weight_add(&coverage->bad_in[symbol->dso ? symbol->dso->id : 0], weight);
}

static void
add_good(FwCoverage *coverage, FwWeight weight)
{
  fw_weight_add(&coverage->all, weight);
  fw_weight_add(&coverage->good, weight);
}

static void
measure_frames(const FwTree *tree, FwCoverage *stacks, FwCoverage *names)
{
  const FwProfile *profile = tree->selection->profile;
  g_autofree FwNameWeight *weights = fw_tree_weigh_names(tree);

  for (guint32 id = 1; id < profile->n_symbols; id++) {
    const FwSymbol *symbol = &profile->symbols[id];

    if (fw_symbol_is_uncertainty(symbol))
      stacks->uncertain = weights[id].frames;
    if (fw_symbol_is_mark(symbol))
      continue;
    if (symbol->is_named)
      add_good(names, weights[id].frames);
    else
      add_bad(names, symbol, weights[id].frames);
  }
}

/* Finds the outermost function of each stack. It is below a group of tasks if the stack is
 * complete, and below FW_TRUNCATED if it was cut. Nothing deeper in the tree is visited. */
static void
measure_stacks(const FwTree *tree, FwCoverage *stacks)
{
  guint32 node = 1;

  while (node < tree->nodes[0].end) {
    const FwSymbol *symbol = fw_tree_symbol(tree, node);
    gboolean is_cut = fw_tree_symbol(tree, tree->nodes[node].parent) != NULL;

    if (!symbol) {
      node++;
    } else if (fw_symbol_is_truncation(symbol)) {
      /* These stacks have no frame but the mark, so there is no binary to blame. */
      add_bad(stacks, symbol, fw_tree_self(tree, node));
      node++;
    } else {
      if (is_cut)
        add_bad(stacks, symbol, fw_tree_total(tree, node));
      else
        add_good(stacks, fw_tree_total(tree, node));
      node = tree->nodes[node].end;
    }
  }
}

void
fw_coverage_measure(FwSelection *selection, FwCoverage *stacks, FwCoverage *names)
{
  g_autoptr(FwTree) tree = fw_tree_new_recorded(selection);

  *stacks = (FwCoverage){.bad_in = g_new0(FwWeight, selection->profile->n_dsos)};
  *names = (FwCoverage){.bad_in = g_new0(FwWeight, selection->profile->n_dsos)};
  measure_stacks(tree, stacks);
  measure_frames(tree, stacks, names);
}

void
fw_coverage_clear(FwCoverage *coverage)
{
  g_clear_pointer(&coverage->bad_in, g_free);
}

static guint64
amount(const FwCoverage *coverage, FwWeight weight)
{
  return coverage->all.cost > 0 ? weight.cost : weight.samples;
}

gboolean
fw_coverage_is_poor(const FwCoverage *coverage)
{
  return (double)amount(coverage, coverage->good) <
         GOOD_SHARE * (double)amount(coverage, coverage->all);
}

char *
fw_coverage_format(const FwCoverage *coverage)
{
  return fw_format_share(amount(coverage, coverage->good), amount(coverage, coverage->all));
}

char *
fw_coverage_format_uncertain(const FwCoverage *stacks)
{
  return fw_format_share(amount(stacks, stacks->uncertain), amount(stacks, stacks->all));
}

char *
fw_coverage_list_causes(const FwCoverage *coverage, const FwProfile *profile)
{
  guint64 whole = amount(coverage, coverage->all);
  g_autofree guint64 *unlisted = g_new(guint64, profile->n_dsos);
  GString *list = g_string_new(NULL);

  for (guint32 id = 0; id < profile->n_dsos; id++)
    unlisted[id] = amount(coverage, coverage->bad_in[id]);
  for (guint n_listed = 0; n_listed < MAX_CAUSES; n_listed++) {
    const FwDso *dso = fw_profile_take_heaviest(profile, unlisted);
    g_autofree char *share = NULL;
    guint64 part;

    if (!dso)
      break;
    part = amount(coverage, coverage->bad_in[dso->id]);
    if (n_listed > 0 && part <= whole / NEGLIGIBLE_ONE_IN)
      break;
    share = fw_format_share(part, whole);
    g_string_append_printf(list, "%s%s (%s)", n_listed > 0 ? ", " : "", dso->name, share);
  }
  if (list->len == 0)
    g_string_append(list, FW_UNKNOWN);
  return g_string_free(list, FALSE);
}
