/* Questions about a finished call tree: paths and search. */
#include "analysis/calls/tree.h"

#include "base/text.h"

char *
fw_tree_path(const FwTree *tree, guint32 node, const char *separator)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(16, NULL, TRUE);

  while (fw_tree_symbol(tree, node)) {
    gpointer name = (gpointer)fw_tree_label(tree, node);

    /* A node's parent is its callee in a bottom-up tree, and otherwise its caller. */
    if (tree->options.outline.bottom_up)
      g_ptr_array_add(names, name);
    else
      g_ptr_array_insert(names, 0, name);
    node = tree->nodes[node].parent;
  }
  return g_strjoinv(separator, (char **)names->pdata);
}

guint32
fw_tree_find_child(const FwTree *tree, guint32 node, const char *label)
{
  for (guint32 child = fw_tree_first_child(tree, node); child != 0;
       child = fw_tree_next_sibling(tree, child))
    if (strcmp(fw_tree_label(tree, child), label) == 0)
      return child;
  return 0;
}

guint32
fw_tree_find_like(const FwTree *tree, const FwTree *other, guint32 node)
{
  g_autoptr(GPtrArray) labels = g_ptr_array_new(); /* from @node towards the root */
  guint32 found = 0;

  for (guint32 at = node; at != 0; at = other->nodes[at].parent)
    g_ptr_array_add(labels, (gpointer)fw_tree_label(other, at));
  for (guint i = labels->len; i > 0; i--) {
    guint32 child = fw_tree_find_child(tree, found, labels->pdata[i - 1]);

    if (child == 0)
      break;
    found = child;
  }
  return found;
}

/* Returns whether any name has @text. */
static gboolean
flag_literal(const GPtrArray *names, const char *text, guint8 *matches)
{
  g_autofree char *folded_text = g_utf8_casefold(text, -1);
  gboolean has_found = FALSE;

  for (guint i = 1; i < names->len; i++) {
    g_autofree char *folded_name = g_utf8_casefold(names->pdata[i], -1);

    matches[i] = strstr(folded_name, folded_text) != NULL;
    has_found |= matches[i];
  }
  return has_found;
}

/* An expression that is faulty, or only half typed, finds nothing. */
static void
flag_expression(const GPtrArray *names, const char *text, guint8 *matches)
{
  g_autoptr(GRegex) regex = g_regex_new(text, G_REGEX_CASELESS, G_REGEX_MATCH_NOTEMPTY, NULL);

  for (guint i = 1; regex && i < names->len; i++)
    matches[i] = g_regex_match(regex, names->pdata[i], 0, NULL);
}

static FwWeight
weigh_matches(const FwTree *tree, const guint8 *matches)
{
  FwWeight matched = {0};
  guint32 node = 1;

  /* The subtree of a match is passed over, so that no sample counts twice. */
  while (node < tree->outline->n_nodes) {
    if (matches[tree->nodes[node].name]) {
      fw_weight_add(&matched, fw_tree_total(tree, node));
      node = tree->nodes[node].end;
    } else {
      node++;
    }
  }
  return matched;
}

guint8 *
fw_tree_search(const FwTree *tree, const char *text, FwWeight *matched)
{
  const FwOutline *outline = tree->outline;
  g_autofree char *stripped = g_strstrip(g_strdup(text));
  g_autoptr(GPtrArray) names = g_ptr_array_new_full(outline->n_names, g_free);
  gboolean asks_for_arguments = strchr(text, '<') && !strstr(text, "…");
  guint8 *matches = g_new0(guint8, outline->n_names);

  g_ptr_array_add(names, NULL);
  for (guint32 name = 1; name < outline->n_names; name++) {
    const char *label = fw_outline_label(outline, tree->selection->profile, name);

    g_ptr_array_add(names, asks_for_arguments ? g_strdup(label) : fw_short_name(label));
  }
  if (!flag_literal(names, stripped, matches))
    flag_expression(names, stripped, matches);
  *matched = weigh_matches(tree, matches);
  return matches;
}

guint8 *
fw_tree_search_name(const FwTree *tree, const char *name, FwWeight *matched)
{
  const FwProfile *profile = tree->selection->profile;
  guint8 *matches = g_new0(guint8, tree->outline->n_names);

  for (guint32 id = 1; id < profile->n_symbols; id++)
    matches[id] = strcmp(fw_symbol_label(&profile->symbols[id]), name) == 0;
  *matched = weigh_matches(tree, matches);
  return matches;
}

/* The order of matches: the costlier first, and of two that cost the same the earlier node. */
static gboolean
comes_before(const FwTree *tree, guint32 a, guint32 b)
{
  guint64 cost_a = fw_tree_total(tree, a).cost;
  guint64 cost_b = fw_tree_total(tree, b).cost;

  return cost_a != cost_b ? cost_a > cost_b : a < b;
}

/* Millions of nodes can match, so they are not sorted. One pass finds the two ends of the order and
 * the two neighbours of @from, and counts the matches that come before it. */
FwTreeMatch
fw_tree_step_match(const FwTree *tree, const guint8 *matches, guint32 from, gboolean backwards)
{
  guint32 first = 0, last = 0, previous = 0, next = 0;
  guint count = 0, n_earlier = 0, n_later = 0;

  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node)) {
    if (!matches[tree->nodes[node].name] || tree->nodes[node].is_repeat)
      continue;
    count++;
    if (first == 0 || comes_before(tree, node, first))
      first = node;
    if (last == 0 || comes_before(tree, last, node))
      last = node;
    if (from == 0 || node == from)
      continue;
    if (comes_before(tree, node, from)) {
      n_earlier++;
      if (previous == 0 || comes_before(tree, previous, node))
        previous = node;
    } else {
      n_later++;
      if (next == 0 || comes_before(tree, node, next))
        next = node;
    }
  }

  if (backwards && previous != 0)
    return (FwTreeMatch){.node = previous, .position = n_earlier, .count = count};
  if (backwards)
    return (FwTreeMatch){.node = last, .position = count, .count = count};
  if (next != 0)
    return (FwTreeMatch){.node = next, .position = count - n_later + 1, .count = count};
  return (FwTreeMatch){.node = first, .position = 1, .count = count};
}
