/* Questions about a finished call tree: paths, filters for a node, and search. */
#include "analysis/tree.h"

char *
fw_tree_path(const FwTree *tree, guint32 node, const char *separator)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(16, NULL, TRUE);

  for (; tree->nodes[node].symbol; node = tree->nodes[node].parent)
    g_ptr_array_insert(names, tree->options.bottom_up ? -1 : 0,
                       (gpointer)fw_tree_label(tree, node));
  return g_strjoinv(separator, (char **)names->pdata);
}

char *
fw_tree_clause(const FwTree *tree, guint32 node)
{
  const FwTask *task =
      node && !tree->nodes[node].symbol ? tree->group_tasks->pdata[node - 1] : NULL;
  FwField field = tree->options.grouping == FW_GROUP_BY_PROCESS ? FW_FIELD_PID : FW_FIELD_TID;
  const char *term = fw_term_for_field(field)->name;

  if (!task)
    return node ? fw_filter_clause("stack", FW_OP_EQ, fw_tree_label(tree, node)) : NULL;
  if (tree->options.grouping == FW_GROUP_BY_NAME)
    return task->comm ? fw_filter_clause("comm", FW_OP_EQ, task->comm)
                      : g_strdup("!(comm ~ \"*\")");
  return fw_task_number(task, field) < 0
             ? g_strdup_printf("!(%s >= 0)", term)
             : g_strdup_printf("%s == %" G_GINT64_FORMAT, term, fw_task_number(task, field));
}

char *
fw_tree_path_clause(const FwTree *tree, guint32 node)
{
  g_autofree char *path = fw_tree_path(tree, node, ";");
  g_autoptr(GString) glob = g_string_new(NULL);
  g_autofree char *exact = fw_filter_clause("path", FW_OP_EQ, path);
  g_autofree char *longer = NULL;
  g_autofree char *either = NULL;
  g_autofree char *group = NULL;

  if (!tree->nodes[node].symbol)
    return fw_tree_clause(tree, node);
  if (tree->options.collapse_recursion)
    return NULL;
  g_string_append(glob, tree->options.bottom_up ? "*;" : "");
  for (const char *p = path; *p; p++)
    g_string_append_c(g_string_append(glob, strchr("*?[\\", *p) ? "\\" : ""), *p);
  longer = fw_filter_clause("path", FW_OP_GLOB,
                            g_string_append(glob, tree->options.bottom_up ? "" : ";*")->str);
  either = g_strconcat(exact, " || ", longer, NULL);
  while (tree->nodes[node].symbol)
    node = tree->nodes[node].parent;
  group = fw_tree_clause(tree, node);
  return strlen(either) < FW_FILTER_MAX_BYTES / 2 ? fw_filter_join(group, either) : NULL;
}

guint32
fw_tree_find_like(const FwTree *tree, const FwTree *other, guint32 node)
{
  g_autoptr(GPtrArray) labels = g_ptr_array_new();
  guint32 found = 0;

  for (; node; node = other->nodes[node].parent)
    g_ptr_array_add(labels, (gpointer)fw_tree_label(other, node));
  for (guint i = labels->len; i-- > 0;) {
    guint32 child = tree->nodes[found].first_child;

    while (child && strcmp(fw_tree_label(tree, child), labels->pdata[i]) != 0)
      child = tree->nodes[child].next_sibling;
    if (!child)
      break;
    found = child;
  }
  return found;
}

static gboolean
has_text(const char *name, const char *folded_text)
{
  g_autofree char *folded = g_utf8_casefold(name, -1);

  return strstr(folded, folded_text) != NULL;
}

guint8 *
fw_tree_search(const FwTree *tree, const char *text, FwWeight *matched)
{
  const FwProfile *profile = tree->selection->profile;
  g_autofree char *folded = g_strstrip(g_utf8_casefold(text, -1));
  g_autofree guint8 *by_symbol = g_new0(guint8, profile->n_symbols);
  g_autofree guint8 *is_under = g_new0(guint8, tree->n_nodes);
  guint8 *matches = g_new0(guint8, tree->n_nodes);

  *matched = (FwWeight){0};
  for (guint32 id = 1; id < profile->n_symbols; id++)
    by_symbol[id] = has_text(profile->symbols[id].name, folded);
  for (guint32 id = 1; id < tree->n_nodes; id++) {
    const FwNode *node = &tree->nodes[id];

    matches[id] =
        node->symbol ? by_symbol[node->symbol] : has_text(fw_tree_label(tree, id), folded);
    is_under[id] = matches[id] || is_under[node->parent];
    if (matches[id] && !is_under[node->parent])
      fw_weight_add(matched, node->total);
  }
  return matches;
}
