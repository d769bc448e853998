/* Questions about a finished call tree: paths, filters for a node, and search. */
#include "analysis/calls/tree.h"

char *
fw_tree_path(const FwTree *tree, guint32 node, const char *separator)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(16, NULL, TRUE);

  for (; fw_tree_symbol(tree, node); node = tree->nodes[node].parent)
    g_ptr_array_insert(names, tree->options.outline.bottom_up ? -1 : 0,
                       (gpointer)fw_tree_label(tree, node));
  return g_strjoinv(separator, (char **)names->pdata);
}

char *
fw_tree_clause(const FwTree *tree, guint32 node)
{
  const FwTask *task =
      node && !fw_tree_symbol(tree, node)
          ? tree->outline->group_tasks
                ->pdata[tree->nodes[node].name - tree->selection->profile->n_symbols]
          : NULL;
  FwField field =
      tree->options.outline.grouping == FW_GROUP_BY_PROCESS ? FW_FIELD_PID : FW_FIELD_TID;
  const char *term = fw_term_for_field(field)->name;

  if (!task)
    return node ? fw_filter_clause("stack", FW_OP_EQ, fw_tree_label(tree, node)) : NULL;
  if (tree->options.outline.grouping == FW_GROUP_BY_NAME)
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

  if (!fw_tree_symbol(tree, node))
    return fw_tree_clause(tree, node);
  if (tree->options.outline.collapse_recursion || tree->options.outline.hide_inlined)
    return NULL;
  g_string_append(glob, tree->options.outline.bottom_up ? "*;" : "");
  for (const char *p = path; *p; p++)
    g_string_append_c(g_string_append(glob, strchr("*?[\\", *p) ? "\\" : ""), *p);
  longer = fw_filter_clause(
      "path", FW_OP_GLOB, g_string_append(glob, tree->options.outline.bottom_up ? "" : ";*")->str);
  either = g_strconcat(exact, " || ", longer, NULL);
  while (fw_tree_symbol(tree, node))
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
    guint32 child = fw_tree_first_child(tree, found);

    while (child && strcmp(fw_tree_label(tree, child), labels->pdata[i]) != 0)
      child = fw_tree_next_sibling(tree, child);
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
  g_autofree char *folded = g_strstrip(g_utf8_casefold(text, -1));
  guint8 *matches = g_new0(guint8, tree->outline->n_names);

  *matched = (FwWeight){0};
  for (guint32 name = 1; name < tree->outline->n_names; name++)
    matches[name] =
        has_text(fw_outline_label(tree->outline, tree->selection->profile, name), folded);
  for (guint32 node = 1; node < tree->outline->n_nodes; node++) {
    if (matches[tree->nodes[node].name]) {
      fw_weight_add(matched, fw_tree_total(tree, node));
      node = tree->nodes[node].end - 1;
    }
  }
  return matches;
}
