#include "analysis/tree.h"

#include "analysis/changes.h"
#include "model/int-map.h"

typedef struct {
  FwTree *tree;
  const FwProfile *profile;
  guint32 capacity;
  FwIntMap children; /* a parent and a symbol to the node */
  guint32
      *frame_symbols;   /* twice the symbol, and 1 if it was called; apart, to stay in the cache */
  guint32 *stack_nodes; /* valid from @first_node on */
  guint32 first_node;   /* of the current group */
  GArray *pending;
} Builder;

static guint32
add_node(Builder *builder, guint32 parent, guint32 symbol)
{
  FwTree *tree = builder->tree;

  if (tree->n_nodes == builder->capacity) {
    builder->capacity = MAX(2 * builder->capacity, 1024);
    tree->nodes = g_renew(FwNode, tree->nodes, builder->capacity);
    tree->was_called = g_realloc(tree->was_called, builder->capacity);
  }
  tree->nodes[tree->n_nodes] = (FwNode){.parent = parent, .symbol = symbol};
  tree->was_called[tree->n_nodes] = symbol == 0;
  return tree->n_nodes++;
}

static guint32
child_for(Builder *builder, guint32 parent, guint32 stack)
{
  guint32 both = builder->frame_symbols[builder->profile->stacks[stack].frame], symbol = both / 2;
  FwTree *tree = builder->tree;
  guint32 node;

  if (tree->options.collapse_recursion && tree->nodes[parent].symbol == symbol)
    return parent;
  node = fw_int_map_intern(&builder->children, fw_pair(parent, symbol), tree->n_nodes);
  if (node == tree->n_nodes)
    add_node(builder, parent, symbol);
  tree->was_called[node] |= both % 2;
  return node;
}

static guint32
place_stack(Builder *builder, guint32 group, guint32 stack)
{
  const FwStack *stacks = builder->profile->stacks;
  guint32 node = group;

  if (builder->tree->options.bottom_up) {
    for (; stack; stack = stacks[stack].parent)
      node = child_for(builder, node, stack);
    return node;
  }
  for (; stack && builder->stack_nodes[stack] < builder->first_node; stack = stacks[stack].parent)
    g_array_append_val(builder->pending, stack);
  node = stack ? builder->stack_nodes[stack] : group;
  for (guint i = builder->pending->len; i-- > 0;) {
    stack = g_array_index(builder->pending, guint32, i);
    builder->stack_nodes[stack] = node = child_for(builder, node, stack);
  }
  g_array_set_size(builder->pending, 0);
  return node;
}

/* Gives each task the id of the first task of its group. Names are interned, so pointers compare.
 */
static guint32 *
group_tasks(const FwProfile *profile, FwGrouping grouping)
{
  guint32 *keys = g_new0(guint32, profile->n_tasks);
  g_auto(FwIntMap) first = {0};

  for (guint32 id = 1; id < profile->n_tasks && grouping != FW_GROUP_NONE; id++) {
    const FwTask *task = &profile->tasks[id];

    keys[id] =
        fw_int_map_intern(&first,
                          grouping == FW_GROUP_BY_NAME
                              ? GPOINTER_TO_SIZE(task->comm)
                              : (guint64)(grouping == FW_GROUP_BY_PROCESS ? task->pid : task->tid),
                          id);
  }
  return keys;
}

static void
add_groups(Builder *builder, const GArray *bundles, const guint32 *keys)
{
  const FwProfile *profile = builder->profile;
  FwTree *tree = builder->tree;
  g_autofree const FwTask **named_after = g_new0(const FwTask *, profile->n_tasks);

  /* A thread goes by its last name, and a process by its first thread's. */
  for (guint32 id = 1; id < profile->n_tasks; id++)
    if (!named_after[keys[id]] || tree->options.grouping == FW_GROUP_BY_THREAD ||
        profile->tasks[id].tid == profile->tasks[id].pid)
      named_after[keys[id]] = &profile->tasks[id];
  for (guint i = 0; i < bundles->len; i++) {
    const FwBundle *bundle = &g_array_index(bundles, FwBundle, i);
    const FwTask *task = named_after[bundle->key];
    const char *name = task->comm && *task->comm ? task->comm : FW_UNKNOWN;
    gint64 number = tree->options.grouping == FW_GROUP_BY_PROCESS ? task->pid : task->tid;

    if (i > 0 && bundle[-1].key == bundle->key)
      continue;
    add_node(builder, 0, 0);
    g_ptr_array_add(tree->group_tasks, (gpointer)task);
    g_ptr_array_add(tree->group_labels,
                    tree->options.grouping == FW_GROUP_BY_NAME || number < 0
                        ? g_strdup(name)
                        : g_strdup_printf("%s (%" G_GINT64_FORMAT ")", name, number));
  }
}

/* Symbols are numbered as they are, and each group after them. */
static guint32
name_number(const FwTree *tree, guint32 node)
{
  return tree->nodes[node].symbol ? tree->nodes[node].symbol
                                  : tree->selection->profile->n_symbols + node - 1;
}

static int
compare_labels(gconstpointer a, gconstpointer b, gpointer tree)
{
  return strcmp(fw_tree_label(tree, *(const guint32 *)a), fw_tree_label(tree, *(const guint32 *)b));
}

/* Sorts each name once, and then takes the nodes name by name, from the last. */
static void
link_nodes(FwTree *tree)
{
  g_autofree guint32 *latest =
      g_new0(guint32, tree->selection->profile->n_symbols + tree->group_labels->len);
  g_autoptr(GArray) named = g_array_new(FALSE, FALSE, sizeof(guint32));
  FwNode *nodes = tree->nodes;

  for (guint32 node = tree->n_nodes - 1; node > 0; node--) {
    guint32 *chain = &latest[name_number(tree, node)];

    fw_weight_add(&nodes[nodes[node].parent].total, nodes[node].total);
    if (!*chain)
      g_array_append_val(named, node);
    nodes[node].next_sibling = *chain;
    *chain = node;
  }
  g_array_sort_with_data(named, compare_labels, tree);
  for (guint i = named->len; i-- > 0;) {
    for (guint32 node = latest[name_number(tree, g_array_index(named, guint32, i))], next; node;
         node = next) {
      next = nodes[node].next_sibling;
      nodes[node].next_sibling = nodes[nodes[node].parent].first_child;
      nodes[nodes[node].parent].first_child = node;
    }
  }
}

/* @nodes maps a group's key and a stack to 1 + its node. */
static void
count_tiers(FwTree *tree, const guint32 *keys, const FwIntMap *nodes)
{
  const FwSelection *selection = tree->selection;
  const FwProfile *profile = selection->profile;

  tree->tiers = g_malloc0_n(tree->n_nodes, sizeof *tree->tiers);
  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];

    tree->tiers[fw_int_map_get(nodes,
                               fw_pair(keys[profile->task[sample]], profile->stack[sample])) -
                1][fw_tier_of(fw_profile_data_src(profile, sample))]++;
  }
  for (guint32 node = tree->n_nodes - 1; node > 0; node--)
    for (FwTier tier = 0; tier < FW_N_TIERS; tier++)
      tree->tiers[tree->nodes[node].parent][tier] += tree->tiers[node][tier];
}

/* By what runs in them and under them, counted where the stack enters them. */
static void
rank_binaries(FwTree *tree)
{
  const FwProfile *profile = tree->selection->profile;
  g_autofree guint64 *samples = g_new0(guint64, profile->n_dsos);
  g_auto(FwIntMap) firsts = {0};

  for (guint32 node = 1; node < tree->n_nodes; node++) {
    const FwSymbol *symbol = fw_tree_symbol(tree, node),
                   *caller = fw_tree_symbol(tree, tree->nodes[node].parent);

    if (symbol && symbol->dso && (!caller || caller->dso != symbol->dso))
      samples[fw_int_map_intern(&firsts, GPOINTER_TO_SIZE(symbol->dso->name), symbol->dso->id)] +=
          tree->nodes[node].total.samples;
  }
  for (guint rank = 0; rank < FW_COLOURED_BINARIES; rank++) {
    const FwDso *best = fw_profile_take_heaviest(profile, samples);

    tree->binaries[rank] = best ? best->name : NULL;
  }
}

/* Children are in order of name in both, and parents come first. */
static void
compare_with_baseline(FwTree *tree)
{
  g_autoptr(FwTree) old = fw_tree_new(
      tree->selection->baseline, (FwTreeOptions){tree->options.grouping, tree->options.bottom_up,
                                                 tree->options.collapse_recursion});
  g_autofree guint32 *twins = g_new0(guint32, tree->n_nodes);
  double factor = fw_baseline_factor(tree->selection);

  tree->before = g_new0(double, tree->n_nodes);
  for (guint32 node = 0; node < tree->n_nodes; node++) {
    guint32 other = old->nodes[twins[node]].first_child;

    if (node && !twins[node])
      continue;
    tree->before[node] = factor * (double)old->nodes[twins[node]].total.cost;
    for (guint32 child = tree->nodes[node].first_child; child && other;) {
      int order = strcmp(fw_tree_label(tree, child), fw_tree_label(old, other));

      twins[child] = order == 0 ? other : 0;
      child = order <= 0 ? tree->nodes[child].next_sibling : child;
      other = order >= 0 ? old->nodes[other].next_sibling : other;
    }
  }
}

FwTree *
fw_tree_new(FwSelection *selection, FwTreeOptions options)
{
  const FwProfile *profile = selection->profile;
  FwTree *tree =
      g_memdup2(&(FwTree){selection = options.by_latency ? fw_selection_by_latency(selection)
                                                         : fw_selection_ref(selection),
                          options, .group_labels = g_ptr_array_new_with_free_func(g_free),
                          .group_tasks = g_ptr_array_new()},
                sizeof *tree);
  g_autofree guint32 *keys = group_tasks(profile, options.grouping);
  g_autoptr(GArray) bundles = fw_selection_bundle(selection, keys);
  g_autofree guint32 *frame_symbols = g_new0(guint32, profile->n_frames);
  g_autofree guint32 *stack_nodes = g_new0(guint32, profile->n_stacks);
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(guint32));
  Builder builder = {tree, profile, .frame_symbols = frame_symbols, .stack_nodes = stack_nodes,
                     .pending = pending};
  g_auto(FwIntMap) sampled = {0};
  guint32 group = 0;

  for (guint32 id = 1; id < profile->n_frames; id++)
    frame_symbols[id] = 2 * profile->frames[id].symbol->id + !profile->frames[id].is_inlined;
  add_node(&builder, 0, 0);
  if (options.grouping != FW_GROUP_NONE)
    add_groups(&builder, bundles, keys);
  for (guint i = 0; i < bundles->len; i++) {
    const FwBundle *bundle = &g_array_index(bundles, FwBundle, i);
    guint32 node;

    if (i == 0 || bundle[-1].key != bundle->key) {
      group += options.grouping != FW_GROUP_NONE;
      builder.first_node = tree->n_nodes;
    }
    node = place_stack(&builder, group, bundle->stack);
    fw_weight_add(&tree->nodes[node].total, bundle->weight);
    if (options.colour == FW_FLAME_BY_LEVEL)
      fw_int_map_intern(&sampled, fw_pair(bundle->key, bundle->stack), node + 1);
  }
  fw_int_map_clear(&builder.children);
  link_nodes(tree);
  if (options.colour == FW_FLAME_BY_LEVEL)
    count_tiers(tree, keys, &sampled);
  if (options.colour == FW_FLAME_BY_BINARY)
    rank_binaries(tree);
  if (selection->baseline)
    compare_with_baseline(tree);
  return tree;
}

void
fw_tree_free(FwTree *tree)
{
  fw_selection_unref(tree->selection);
  g_ptr_array_unref(tree->group_labels);
  g_ptr_array_unref(tree->group_tasks);
  g_free(tree->nodes);
  g_free(tree->tiers);
  g_free(tree->was_called);
  g_free(tree->before);
  g_free(tree);
}

const char *
fw_tree_label(const FwTree *tree, guint32 node)
{
  const FwSymbol *symbol = fw_tree_symbol(tree, node);

  return symbol ? symbol->name : node ? tree->group_labels->pdata[node - 1] : _("All");
}

FwWeight
fw_tree_self(const FwTree *tree, guint32 node)
{
  FwWeight self = tree->nodes[node].total;

  for (guint32 child = tree->nodes[node].first_child; child;
       child = tree->nodes[child].next_sibling) {
    self.samples -= tree->nodes[child].total.samples;
    self.cost -= tree->nodes[child].total.cost;
  }
  return self;
}

guint32
fw_tree_next(const FwTree *tree, guint32 node)
{
  if (tree->nodes[node].first_child)
    return tree->nodes[node].first_child;
  while (node && !tree->nodes[node].next_sibling)
    node = tree->nodes[node].parent;
  return tree->nodes[node].next_sibling;
}
