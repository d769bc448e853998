/* Questions about a finished call tree: paths, filters for a node, and search. */
#include "analysis/calls/tree.h"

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

/* Every comparison with an unknown value is false. So the tasks whose name or number is unknown are
 * those that fail a comparison that all others pass. */
static char *
group_clause(const FwTask *task, FwGrouping grouping)
{
  const char *term = grouping == FW_GROUP_BY_PROCESS ? "pid" : "tid";
  gint64 number = grouping == FW_GROUP_BY_PROCESS ? task->pid : task->tid;

  if (grouping == FW_GROUP_BY_NAME) {
    if (!task->comm)
      return g_strdup("!(comm ~ \"*\")");
    return fw_filter_clause("comm", FW_OP_EQ, task->comm);
  }
  if (number < 0)
    return g_strdup_printf("!(%s >= 0)", term);
  return g_strdup_printf("%s == %" G_GINT64_FORMAT, term, number);
}

char *
fw_tree_clause(const FwTree *tree, guint32 node)
{
  guint32 group;

  if (node == 0)
    return NULL;
  if (fw_tree_symbol(tree, node))
    return fw_filter_clause("stack", FW_OP_EQ, fw_tree_label(tree, node));
  group = tree->nodes[node].name - tree->selection->profile->n_symbols;
  return group_clause(tree->outline->group_tasks->pdata[group], tree->options.outline.grouping);
}

/* A glob that matches only @text. */
static char *
escape_glob(const char *text)
{
  GString *glob = g_string_new(NULL);

  for (const char *p = text; *p; p++) {
    if (strchr("*?[\\", *p))
      g_string_append_c(glob, '\\');
    g_string_append_c(glob, *p);
  }
  return g_string_free(glob, FALSE);
}

/* A filter for the stacks that are @path, or that go on from it away from the tree's root. */
static char *
subtree_clause(const char *path, gboolean bottom_up)
{
  g_autofree char *escaped = escape_glob(path);
  g_autofree char *glob = g_strdup_printf(bottom_up ? "*;%s" : "%s;*", escaped);
  g_autofree char *exact = fw_filter_clause("path", FW_OP_EQ, path);
  g_autofree char *longer = fw_filter_clause("path", FW_OP_GLOB, glob);

  return g_strconcat(exact, " || ", longer, NULL);
}

char *
fw_tree_path_clause(const FwTree *tree, guint32 node)
{
  const FwOutlineOptions *options = &tree->options.outline;
  g_autofree char *path = NULL;
  g_autofree char *stacks = NULL;
  g_autofree char *tasks = NULL;

  if (!fw_tree_symbol(tree, node))
    return fw_tree_clause(tree, node);
  if (options->collapse_recursion || options->hide_inlined)
    return NULL;

  path = fw_tree_path(tree, node, ";");
  stacks = subtree_clause(path, options->bottom_up);
  /* The clause must leave room for the filter that it will be added to. */
  if (strlen(stacks) >= FW_FILTER_MAX_BYTES / 2)
    return NULL;

  while (fw_tree_symbol(tree, node))
    node = tree->nodes[node].parent;
  tasks = fw_tree_clause(tree, node);
  return fw_filter_join(tasks, stacks);
}

/* 0 if @node has no child with that @label. */
static guint32
find_child(const FwTree *tree, guint32 node, const char *label)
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
    guint32 child = find_child(tree, found, labels->pdata[i - 1]);

    if (child == 0)
      break;
    found = child;
  }
  return found;
}

static gboolean
has_text(const char *name, const char *folded_text)
{
  g_autofree char *folded_name = g_utf8_casefold(name, -1);

  return strstr(folded_name, folded_text) != NULL;
}

guint8 *
fw_tree_search(const FwTree *tree, const char *text, FwWeight *matched)
{
  const FwOutline *outline = tree->outline;
  g_autofree char *folded_text = g_strstrip(g_utf8_casefold(text, -1));
  guint8 *matches = g_new0(guint8, outline->n_names);
  guint32 node = 1;

  for (guint32 name = 1; name < outline->n_names; name++)
    matches[name] =
        has_text(fw_outline_label(outline, tree->selection->profile, name), folded_text);

  /* The subtree of a match is passed over, so that no sample counts twice. */
  *matched = (FwWeight){0};
  while (node < outline->n_nodes) {
    if (matches[tree->nodes[node].name]) {
      fw_weight_add(matched, fw_tree_total(tree, node));
      node = tree->nodes[node].end;
    } else {
      node++;
    }
  }
  return matches;
}
