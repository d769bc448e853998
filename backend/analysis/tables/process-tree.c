/* A pid is not enough to name an execution: a process can run several programs, and numbers are
 * reused. So the executions are sorted by pid and start, and a binary search finds the one that a
 * pid meant at some time. That gives each sample its execution, and each execution its parent.
 *
 * The parents come from an untrusted file, and may form a circle. One link of each is cut. */
#include "analysis/tables/process-tree.h"

#include "analysis/tables/task-groups.h"
#include "base/int-map.h"

#define NONE G_MAXUINT32

typedef struct {
  FwProcessNode node;
  guint32 parent, first_child, next_sibling;
  guint32 n_uncounted; /* children whose totals it still lacks */
} Entry;

typedef struct {
  const FwSelection *selection;
  Entry *entries; /* by pid and start */
  guint32 n_entries;
  guint32 first_root;
} Builder;

static int
compare_starts(gconstpointer left, gconstpointer right)
{
  const FwExecution *a = &((const Entry *)left)->node.execution;
  const FwExecution *b = &((const Entry *)right)->node.execution;

  return a->pid != b->pid ? FW_COMPARE(a->pid, b->pid) : FW_COMPARE(a->start_ns, b->start_ns);
}

static void
add_entry(GArray *entries, FwExecution execution)
{
  Entry entry = {.node.execution = execution, .first_child = NONE, .next_sibling = NONE};

  g_array_append_val(entries, entry);
}

static GArray *
list_entries(const FwProfile *profile)
{
  g_auto(FwTaskGroups) sampled = fw_task_groups_find(profile, FW_GROUP_BY_PROCESS, NULL);
  g_auto(FwIntMap) known_pids = {0};
  GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));

  for (guint32 id = 1; id < profile->n_executions; id++) {
    add_entry(entries, profile->executions[id]);
    fw_int_map_intern(&known_pids, profile->executions[id].pid, TRUE);
  }
  for (guint32 i = 0; i < sampled.n_groups; i++) {
    const FwTask *task = sampled.groups[i].task;
    FwExecution execution = {
        .pid = task->pid, .ppid = -1, .start_ns = -1, .end_ns = -1, .name = task->comm};

    if (!fw_int_map_get(&known_pids, task->pid))
      add_entry(entries, execution);
  }
  g_array_sort(entries, compare_starts);
  return entries;
}

static const FwExecution *
execution_at(const Builder *builder, guint32 index)
{
  return &builder->entries[index].node.execution;
}

/* The last execution of @pid that had started by @time, or else its first, or else NONE. */
static guint32
find_entry(const Builder *builder, gint64 pid, gint64 time)
{
  guint32 low = 0;
  guint32 high = builder->n_entries;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    const FwExecution *execution = execution_at(builder, middle);

    if (execution->pid < pid || (execution->pid == pid && execution->start_ns <= time))
      low = middle + 1;
    else
      high = middle;
  }
  if (low > 0 && execution_at(builder, low - 1)->pid == pid)
    return low - 1;
  return low < builder->n_entries && execution_at(builder, low)->pid == pid ? low : NONE;
}

static void
find_parents_and_bounds(Builder *builder)
{
  for (guint32 i = 0; i < builder->n_entries; i++) {
    Entry *entry = &builder->entries[i];
    const FwExecution *execution = execution_at(builder, i);

    entry->parent = NONE;
    if (execution->ppid > 0)
      entry->parent = find_entry(builder, execution->ppid, execution->start_ns);
    if (i == 0 || execution_at(builder, i - 1)->pid != execution->pid || execution->start_ns < 0)
      continue;
    entry->node.from_ns = execution->start_ns;
    entry[-1].node.to_ns = execution->start_ns;
    if (execution_at(builder, i - 1)->end_ns == execution->start_ns)
      entry->parent = i - 1;
  }
}

/* Each walk towards the root marks its path, and stops at the first mark. If that is its own, it
 * has gone in a circle. */
static void
cut_circles(Builder *builder)
{
  g_autofree guint32 *walk_of = g_new0(guint32, builder->n_entries + 1);

  for (guint32 walk = 1; walk <= builder->n_entries; walk++) {
    guint32 at = walk - 1;

    while (at != NONE && walk_of[at] == 0) {
      walk_of[at] = walk;
      at = builder->entries[at].parent;
    }
    if (at != NONE && walk_of[at] == walk)
      builder->entries[at].parent = NONE;
  }
}

static gboolean
covers(const FwProcessNode *node, guint64 time)
{
  return time >= node->from_ns && (node->to_ns == 0 || time < node->to_ns);
}

static void
add_samples(Builder *builder)
{
  const FwSelection *selection = builder->selection;
  const FwProfile *profile = selection->profile;
  /* For each task, the node of its latest sample. That is nearly always the next one's too. */
  g_autofree FwProcessNode **node_of_task = g_new0(FwProcessNode *, profile->n_tasks);
  g_auto(FwIntMap) threads = {0};

  for (guint32 i = 0; i < selection->n_samples; i++) {
    guint32 sample = selection->samples[i];
    guint64 time = fw_profile_value(profile, sample, FW_FIELD_TIME);
    FwProcessNode *node = node_of_task[fw_profile_task_id(profile, sample)];

    if (!node || !covers(node, time)) {
      const FwTask *task = fw_profile_task(profile, sample);
      guint32 index = find_entry(builder, task->pid, (gint64)MIN(time, G_MAXINT64));

      if (index == NONE)
        continue;
      node = &builder->entries[index].node;
      node_of_task[fw_profile_task_id(profile, sample)] = node;
      if (fw_int_map_intern(&threads, fw_pair(index, task->tid), i + 1) == i + 1)
        node->n_threads++;
    }
    node->first_ns = node->own.samples > 0 ? MIN(node->first_ns, time) : time;
    node->last_ns = MAX(node->last_ns, time);
    node->own.samples++;
    node->own.cost += fw_selection_cost(selection, sample);
  }
}

/* Each leaf passes its total upwards, and goes on from every parent that is complete with that. */
static void
add_up_totals(Builder *builder)
{
  Entry *entries = builder->entries;

  for (guint32 i = 0; i < builder->n_entries; i++) {
    entries[i].node.total = entries[i].node.own;
    if (entries[i].parent != NONE)
      entries[entries[i].parent].n_uncounted++;
  }
  for (guint32 i = 0; i < builder->n_entries; i++) {
    for (Entry *entry = &entries[i]; entry->n_uncounted == 0 && entry->parent != NONE;) {
      Entry *parent = &entries[entry->parent];

      fw_weight_add(&parent->node.total, entry->node.total);
      parent->n_uncounted--;
      entry->n_uncounted = NONE; /* so that it is not passed on again */
      entry = parent;
    }
  }
}

static int
costliest_first(gconstpointer left, gconstpointer right, gpointer data)
{
  const Entry *entries = data;
  const FwProcessNode *a = &entries[*(const guint32 *)left].node;
  const FwProcessNode *b = &entries[*(const guint32 *)right].node;

  if (a->total.cost != b->total.cost)
    return FW_COMPARE(b->total.cost, a->total.cost);
  return FW_COMPARE(a->execution.start_ns, b->execution.start_ns);
}

static void
link_siblings(Builder *builder)
{
  gboolean is_filtered = fw_filter_fields(builder->selection->filter_tree) != 0;
  g_autofree guint32 *ranking = g_new(guint32, builder->n_entries + 1);

  for (guint32 i = 0; i < builder->n_entries; i++)
    ranking[i] = i;
  g_qsort_with_data(ranking, (int)builder->n_entries, sizeof *ranking, costliest_first,
                    builder->entries);
  for (guint32 rank = builder->n_entries; rank-- > 0;) {
    Entry *entry = &builder->entries[ranking[rank]];
    gboolean is_stored = entry->node.execution.id != 0;
    guint32 *first = &builder->first_root;

    if (entry->node.total.samples == 0 && (is_filtered || !is_stored))
      continue;
    if (entry->parent != NONE)
      first = &builder->entries[entry->parent].first_child;
    entry->next_sibling = *first;
    *first = ranking[rank];
  }
}

static GArray *
list_depth_first(const Builder *builder)
{
  const Entry *entries = builder->entries;
  GArray *nodes = g_array_new(FALSE, FALSE, sizeof(FwProcessNode));
  guint32 at = builder->first_root;
  guint32 depth = 0;

  while (at != NONE) {
    FwProcessNode node = entries[at].node;

    node.depth = MIN(depth, FW_MAX_PROCESS_DEPTH);
    g_array_append_val(nodes, node);
    if (entries[at].first_child != NONE) {
      at = entries[at].first_child;
      depth++;
      continue;
    }
    for (; depth > 0 && entries[at].next_sibling == NONE; depth--)
      at = entries[at].parent;
    at = entries[at].next_sibling;
  }
  return nodes;
}

FwProcessTree *
fw_process_tree_new(const FwSelection *selection)
{
  g_autoptr(GArray) entries = list_entries(selection->profile);
  FwProcessTree *tree = g_atomic_rc_box_new(FwProcessTree);
  Builder builder = {
      .selection = selection,
      .entries = (Entry *)entries->data,
      .n_entries = entries->len,
      .first_root = NONE,
  };

  find_parents_and_bounds(&builder);
  cut_circles(&builder);
  add_samples(&builder);
  add_up_totals(&builder);
  link_siblings(&builder);
  tree->nodes = list_depth_first(&builder);
  return tree;
}

FwProcessTree *
fw_process_tree_ref(FwProcessTree *tree)
{
  return g_atomic_rc_box_acquire(tree);
}

static void
clear_tree(gpointer data)
{
  FwProcessTree *tree = data;

  g_array_unref(tree->nodes);
}

void
fw_process_tree_unref(FwProcessTree *tree)
{
  g_atomic_rc_box_release_full(tree, clear_tree);
}
