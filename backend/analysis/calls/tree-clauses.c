/* Filters for the nodes of a call tree.
 *
 * A filter sees stacks as they were recorded, while a tree may leave out recursive, inlined and
 * transformed frames. And one path of C++ names can be longer than a whole filter may be. So no one
 * way of writing a node's filter always works. Several are tried, from the most literal to the
 * loosest, and each is run against the samples. The first that picks exactly those of the node is
 * the answer. */
#include "analysis/calls/tree.h"

#include "analysis/select/match.h"
#include "base/text.h"
#include "filter/compare.h"

/* A clause must leave room for the filter that it will be added to. */
#define MAX_CLAUSE_BYTES (FW_FILTER_MAX_BYTES / 2)

/* A glob that matches only @text. */
static GString *
escape_glob(const char *text)
{
  GString *glob = g_string_new(NULL);

  for (const char *p = text; *p; p++) {
    if (strchr("*?[\\", *p))
      g_string_append_c(glob, '\\');
    g_string_append_c(glob, *p);
  }
  return glob;
}

static void
append_alternative(GString *filter, const char *term, FwOp op, const char *text)
{
  g_autofree char *comparison = fw_filter_clause(term, op, text);

  g_string_append_printf(filter, "%s%s", filter->len > 0 ? " || " : "", comparison);
}

/* Groups of tasks */

/* A glob of the pool's pattern, and then the names that fit it by accident, such as worker-io. */
static char *
pool_clause(const FwProfile *profile, const char *pattern)
{
  g_auto(FwTaskGroups) names = fw_task_groups_find(profile, FW_GROUP_BY_NAME, NULL);
  g_autoptr(GString) glob = escape_glob(pattern);
  GString *filter = g_string_new(NULL);
  g_autoptr(FwFilter) parsed = NULL;
  g_autoptr(GPtrArray) clauses = NULL;

  g_string_replace(glob, "\\*", "*", 0);
  append_alternative(filter, "comm", FW_OP_GLOB, glob->str);
  parsed = fw_filter_parse(filter->str, NULL, NULL);
  clauses = fw_filter_clauses(parsed);
  for (guint32 i = 0; i < names.n_groups; i++) {
    const char *name = names.groups[i].task->comm;
    g_autofree char *own_pattern = NULL;
    g_autofree char *exception = NULL;

    if (!name || !fw_comparison_finds(clauses->pdata[0], name))
      continue;
    own_pattern = fw_pool_pattern(name);
    exception = fw_filter_clause("comm", FW_OP_NE, name);
    if (strcmp(own_pattern, pattern) != 0)
      g_string_append_printf(filter, " && %s", exception);
  }
  return g_string_free(filter, FALSE);
}

/* Every comparison with an unknown value is false. So the tasks whose name or number is unknown are
 * those that fail a comparison that all others pass. */
static char *
group_clause(const FwTree *tree, guint32 node)
{
  const FwProfile *profile = tree->selection->profile;
  FwGrouping grouping = tree->options.outline.grouping;
  const FwTask *task =
      tree->outline->group_tasks->pdata[tree->nodes[node].name - profile->n_symbols];
  const char *label = fw_tree_label(tree, node);
  const char *term = grouping == FW_GROUP_BY_PROCESS ? "pid" : "tid";
  gint64 number = grouping == FW_GROUP_BY_PROCESS ? task->pid : task->tid;

  if (grouping == FW_GROUP_BY_NAME || grouping == FW_GROUP_BY_POOL) {
    if (!task->comm)
      return g_strdup("!(comm ~ \"*\")");
    if (*task->comm && strcmp(label, task->comm) != 0)
      return pool_clause(profile, label);
    return fw_filter_clause("comm", FW_OP_EQ, task->comm);
  }
  if (number < 0)
    return g_strdup_printf("!(%s >= 0)", term);
  return g_strdup_printf("%s == %" G_GINT64_FORMAT, term, number);
}

char *
fw_tree_clause(const FwTree *tree, guint32 node)
{
  if (node == 0)
    return NULL;
  if (fw_tree_symbol(tree, node))
    return fw_filter_clause("stack", FW_OP_EQ, fw_tree_label(tree, node));
  return group_clause(tree, node);
}

/* Paths */

typedef struct {
  const FwTree *tree;
  guint32 node;
  gboolean bottom_up;
  GPtrArray *steps; /* the FwSymbols that lead from the tree's root to the node */
} Target;

static gboolean
is_under(const Target *target, guint32 sample)
{
  const FwNode *nodes = target->tree->nodes;
  guint32 group = target->tree->outline->stack_group_of[sample];

  return group >= nodes[target->node].first && group < nodes[nodes[target->node].end].first;
}

static gboolean
is_exact(const Target *target, const char *clause)
{
  const FwSelection *selection = target->tree->selection;
  g_autoptr(FwFilter) filter = fw_filter_parse(clause, NULL, NULL);
  g_autofree guint64 *bits = NULL;

  if (!filter || strlen(clause) > MAX_CLAUSE_BYTES)
    return FALSE;
  bits = fw_match(selection->profile, filter);
  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    gboolean is_picked = FW_HAS(bits[sample / 64], sample % 64);

    if (is_picked != is_under(target, sample))
      return FALSE;
  }
  return TRUE;
}

/* The names of the first @n_symbols of @symbols, which are in the tree's direction, as a path from
 * caller to callee. With @shorten it is a glob, which has stars for the arguments of templates. */
static char *
join_path(const Target *target, const GPtrArray *symbols, guint n_symbols, const char *separator,
          gboolean shorten)
{
  GString *path = g_string_new(NULL);

  for (guint i = 0; i < n_symbols; i++) {
    const FwSymbol *symbol = symbols->pdata[target->bottom_up ? n_symbols - 1 - i : i];

    if (i > 0)
      g_string_append(path, separator);
    if (shorten) {
      g_autofree char *name = fw_short_name(symbol->name);
      g_autoptr(GString) glob = escape_glob(name);

      g_string_replace(glob, "…", "*", 0);
      g_string_append(path, glob->str);
    } else {
      g_string_append(path, symbol->name);
    }
  }
  return g_string_free(path, FALSE);
}

/* Adds the stacks that are @path, or that go on from it away from the tree's root. */
static void
append_subtree(GString *filter, const Target *target, const char *path, gboolean is_glob)
{
  g_autoptr(GString) longer = is_glob ? g_string_new(path) : escape_glob(path);

  if (target->bottom_up)
    g_string_prepend(longer, "*;");
  else
    g_string_append(longer, ";*");
  append_alternative(filter, "path", is_glob ? FW_OP_GLOB : FW_OP_EQ, path);
  append_alternative(filter, "path", FW_OP_GLOB, longer->str);
}

/* The recorded path by which @stack reaches the node, with the frames that the tree leaves out. */
static char *
recorded_path(const Target *target, guint32 stack, gboolean shorten)
{
  const FwProfile *profile = target->tree->selection->profile;
  g_autoptr(GPtrArray) symbols = g_ptr_array_new();
  guint n_frames = 0, n_steps = 0;

  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent)
    g_ptr_array_insert(symbols, target->bottom_up ? -1 : 0, (gpointer)fw_profile_leaf(profile, at));
  while (n_steps < target->steps->len && n_frames < symbols->len) {
    if (symbols->pdata[n_frames] == target->steps->pdata[n_steps])
      n_steps++;
    n_frames++;
  }
  return join_path(target, symbols, n_frames, ";", shorten);
}

/* Lists every recorded path that leads to the node. It stops once that is too long to be of use. */
static char *
list_paths(const Target *target, gboolean shorten)
{
  const FwSelection *selection = target->tree->selection;
  g_autofree guint8 *is_seen = g_new0(guint8, selection->profile->n_stacks);
  g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  GString *filter = g_string_new(NULL);

  for (guint32 i = 0; i < selection->n_samples && filter->len <= MAX_CLAUSE_BYTES; i++) {
    guint32 sample = selection->samples[i];
    guint32 stack = selection->profile->stack[sample];
    char *path;

    if (is_seen[stack] || !is_under(target, sample))
      continue;
    is_seen[stack] = TRUE;
    path = recorded_path(target, stack, shorten);
    if (g_hash_table_add(paths, path))
      append_subtree(filter, target, path, shorten);
  }
  return g_string_free(filter, FALSE);
}

static char *
by_full_paths(const Target *target)
{
  return list_paths(target, FALSE);
}

static char *
by_short_paths(const Target *target)
{
  return list_paths(target, TRUE);
}

/* The tree's path, with anything between its functions. */
static char *
by_loose_path(const Target *target)
{
  g_autofree char *steps = join_path(target, target->steps, target->steps->len, ";*", TRUE);
  g_autofree char *glob =
      g_strconcat(target->bottom_up ? "" : "*", steps, target->bottom_up ? "*" : "", NULL);
  GString *filter = g_string_new(NULL);

  append_subtree(filter, target, glob, TRUE);
  return g_string_free(filter, FALSE);
}

static char *
by_function(const Target *target)
{
  return fw_tree_clause(target->tree, target->node);
}

char *
fw_tree_path_clause(const FwTree *tree, guint32 node)
{
  static char *(*const ways[])(const Target *target) = {by_full_paths, by_short_paths, by_function,
                                                        by_loose_path};
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  Target target = {
      .tree = tree, .node = node, .bottom_up = tree->options.outline.bottom_up, .steps = steps};
  g_autofree char *tasks = NULL;
  guint32 at;

  if (!fw_tree_symbol(tree, node))
    return fw_tree_clause(tree, node);
  for (at = node; fw_tree_symbol(tree, at); at = tree->nodes[at].parent)
    g_ptr_array_insert(steps, 0, (gpointer)fw_tree_symbol(tree, at));
  tasks = fw_tree_clause(tree, at);

  for (guint i = 0; i < G_N_ELEMENTS(ways); i++) {
    g_autofree char *stacks = ways[i](&target);
    g_autofree char *clause = fw_filter_join(tasks, stacks);

    if (is_exact(&target, clause))
      return g_steal_pointer(&clause);
  }
  return NULL;
}
