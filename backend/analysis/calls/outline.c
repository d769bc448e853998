/* Builds the outline.
 *
 * The outline is the tree of the profile's merged stacks, with a subtree for each group of tasks,
 * with its children in order, perhaps turned upside down, and perhaps without recursive frames.
 *
 * It is built depth first, much as a radix sort orders strings by their first letters. A node has
 * a range of cursors, each of which is somewhere on a stack. Every cursor moves on by one frame,
 * the cursors are sorted by the names that they have reached, and each run of equal names becomes
 * a child. No node is ever looked up, so there is no hash table.
 *
 *  - Bottom up, there is a cursor for each stack group. It follows the parent links of its stack
 *    and stops at the root, so a node's range only shrinks, and is reused in place.
 *  - Top down, stacks have to be followed against their links. So the stacks of one group of tasks
 *    are first given links to their callees. A cursor then stands for all the stack groups below
 *    its stack, and splits into one cursor for each callee.
 *
 * Nodes come out in depth-first order, and the stack groups that end in a node become one, which
 * gets the next number. So those of any subtree have consecutive numbers, which tree.c relies on.
 *
 * Top down, the work grows with the number of distinct stacks in each group of tasks. Bottom up, it
 * grows with the summed depths of the stack groups. */
#include "analysis/calls/outline.h"

#include "base/bulk.h"

typedef struct {
  FwStep step;         /* the frame that it has reached */
  guint32 stack;       /* top down, the stack of that frame; bottom up, the frames still to come */
  guint32 stack_group; /* an index of the list; unused once a top-down cursor is on a frame */
} Cursor;

/* A stack's links to its callees, within one group of tasks. Following a link clears it, so all
 * are zero again when the next group begins. */
typedef struct {
  guint32 first_callee, next_sibling;
  FwStep step;         /* of the stack's last frame; 0 while the stack is not linked */
  guint32 stack_group; /* 1 + the index of the one that ends here, or 0 */
} Link;

typedef struct {
  FwOutline *outline;
  const FwProfile *profile;
  FwOutlineOptions options;
  gsize node_capacity;

  const FwMergedStack *stacks;
  Link *links;            /* for each stack; only top down */
  guint32 *rank_of_name;  /* its place in the order of the labels */
  guint32 *times_on_path; /* for each name, how often it is on the way to the current node */

  guint32 *new_numbers; /* for each stack group in the list, its number in the outline */
  guint32 n_numbered;
  gboolean has_ending; /* some stack ends in the node that is being added */

  /* Scratch space for sorting. */
  Cursor *sorted_cursors;
  guint32 *count_of_name; /* all zero between two sorts */
  guint32 *distinct_names;
} Builder;

const char *
fw_outline_label(const FwOutline *outline, const FwProfile *profile, guint32 name)
{
  if (name < profile->n_symbols)
    return fw_symbol_label(&profile->symbols[name]);
  return outline->group_labels->pdata[name - profile->n_symbols];
}

static const char *
bare_label(const FwOutline *outline, const FwProfile *profile, guint32 name)
{
  if (name < profile->n_symbols)
    return profile->symbols[name].name;
  return fw_outline_label(outline, profile, name);
}

int
fw_outline_compare(const FwOutline *outline, const FwProfile *profile, guint32 name,
                   const FwOutline *other, const FwProfile *other_profile, guint32 other_name)
{
  const FwSymbol *a = name < profile->n_symbols ? &profile->symbols[name] : NULL;
  const FwSymbol *b =
      other_name < other_profile->n_symbols ? &other_profile->symbols[other_name] : NULL;
  int order =
      strcmp(bare_label(outline, profile, name), bare_label(other, other_profile, other_name));

  if (order != 0 || !a || !b || !(a->has_namesake || b->has_namesake))
    return order;
  /* Format 1 has no signatures. */
  if (profile != other_profile && (!a->signature || !b->signature))
    return 0;
  return g_strcmp0(a->signature, b->signature);
}

static int
compare_labels(gconstpointer a, gconstpointer b, gpointer data)
{
  const Builder *builder = data;

  return fw_outline_compare(builder->outline, builder->profile, *(const guint32 *)a,
                            builder->outline, builder->profile, *(const guint32 *)b);
}

/* Compares the labels once, so that sorting the children of a node only compares numbers. */
static void
rank_names(Builder *builder)
{
  guint32 n_names = builder->outline->n_names;
  g_autofree guint32 *names = g_new(guint32, n_names);

  for (guint32 name = 0; name < n_names; name++)
    names[name] = name;
  /* Name 0 has no label, and stays first. */
  g_qsort_with_data(names + 1, (int)n_names - 1, sizeof *names, compare_labels, builder);
  for (guint32 rank = 0; rank < n_names; rank++)
    builder->rank_of_name[names[rank]] = rank;
}

static int
compare_ranks(gconstpointer a, gconstpointer b, gpointer data)
{
  const guint32 *rank_of_name = data;

  return FW_COMPARE(rank_of_name[*(const guint32 *)a], rank_of_name[*(const guint32 *)b]);
}

/* Most nodes have a few children, for which an insertion sort is several times faster. */
static void
sort_names(guint32 *rank_of_name, guint32 *names, guint32 n_names)
{
  const guint32 few = 16;

  if (n_names > few) {
    g_qsort_with_data(names, (int)n_names, sizeof *names, compare_ranks, rank_of_name);
    return;
  }
  for (guint32 i = 1; i < n_names; i++) {
    guint32 name = names[i];
    guint32 place = i;

    for (; place > 0 && rank_of_name[names[place - 1]] > rank_of_name[name]; place--)
      names[place] = names[place - 1];
    names[place] = name;
  }
}

/* Orders cursors by name. It is a counting sort, because many cursors share few names. */
static void
sort_cursors(Builder *builder, Cursor *cursors, guint32 n_cursors)
{
  guint32 *counts = builder->count_of_name;
  guint32 *names = builder->distinct_names;
  guint32 n_names = 0;

  for (guint32 i = 0; i < n_cursors; i++) {
    guint32 name = fw_step_name(cursors[i].step);

    if (counts[name] == 0)
      names[n_names++] = name;
    counts[name]++;
  }
  if (n_names > 1) {
    sort_names(builder->rank_of_name, names, n_names);
    /* Each count becomes the end of its name's run, and the runs are filled from their ends. */
    for (guint32 i = 1; i < n_names; i++)
      counts[names[i]] += counts[names[i - 1]];
    for (guint32 i = 0; i < n_cursors; i++) {
      guint32 name = fw_step_name(cursors[i].step);

      counts[name]--;
      builder->sorted_cursors[counts[name]] = cursors[i];
    }
    memcpy(cursors, builder->sorted_cursors, n_cursors * sizeof *cursors);
  }
  for (guint32 i = 0; i < n_names; i++)
    counts[names[i]] = 0;
}

/* Whether @step is left out where it comes after a node called @name. */
static inline gboolean
is_skipped(const Builder *builder, FwStep step, guint32 name)
{
  return builder->options.collapse_recursion && fw_step_name(step) == name;
}

static inline void
number_stack_group(Builder *builder, guint32 index)
{
  builder->new_numbers[index] = builder->n_numbered;
  builder->has_ending = TRUE;
}

/* Links the way from the root to the stack of @cursor, as far as it is not linked yet. */
static void
link_stack(Builder *builder, Cursor cursor)
{
  const FwMergedStack *stacks = builder->stacks;
  Link *links = builder->links;

  links[cursor.stack].stack_group = cursor.stack_group + 1;
  for (guint32 id = cursor.stack; id != 0 && links[id].step == 0; id = stacks[id].parent) {
    Link *caller = &links[stacks[id].parent];

    links[id].step = stacks[id].step;
    links[id].next_sibling = caller->first_callee;
    caller->first_callee = id;
  }
}

/* Stacks lie in no order, so that of a later cursor is fetched into the cache meanwhile. */
static inline void
prefetch_stack(const Builder *builder, const Cursor *cursor, const Cursor *end)
{
  const gssize distance = 8;

  if (end - cursor > distance) {
    __builtin_prefetch(&builder->links[cursor[distance].stack]);
    __builtin_prefetch(&builder->stacks[cursor[distance].stack]);
  }
}

/* Writes a cursor for each callee of @stack, from @out on, and returns their end. A skipped callee
 * is replaced by its own callees. */
static Cursor *
step_down(Builder *builder, guint32 stack, guint32 name, Cursor *out)
{
  Link own = builder->links[stack];
  guint32 callee = own.first_callee;

  builder->links[stack] = (Link){0};
  if (own.stack_group != 0)
    number_stack_group(builder, own.stack_group - 1);
  while (callee != 0) {
    /* This is a copy, because stepping into the callee clears its link. */
    Link link = builder->links[callee];

    if (is_skipped(builder, link.step, name))
      out = step_down(builder, callee, name, out);
    else
      *out++ = (Cursor){.step = link.step, .stack = callee};
    callee = link.next_sibling;
  }
  return out;
}

/* Moves @cursor to the next caller that is not skipped, and writes it to @out. If there is none,
 * it writes nothing. Returns the end of what it wrote. */
static Cursor *
step_up(Builder *builder, Cursor cursor, guint32 name, Cursor *out)
{
  while (cursor.stack != 0) {
    FwMergedStack stack = builder->stacks[cursor.stack];

    cursor.step = stack.step;
    cursor.stack = stack.parent;
    if (!is_skipped(builder, cursor.step, name)) {
      *out = cursor;
      return out + 1;
    }
  }
  number_stack_group(builder, cursor.stack_group);
  return out;
}

typedef struct {
  Cursor *start, *end;
} Range;

/* Moves the cursors of a node called @name on to its children. Top down, the new cursors are
 * written to @unused, where the array's free part begins. */
static inline Range
advance(Builder *builder, guint32 name, Range cursors, Cursor *unused)
{
  gboolean is_root = name == 0;
  gboolean is_group = name >= builder->profile->n_symbols;
  Cursor *out;

  /* Cursors start on their groups of tasks, and those are the root's children. */
  if (is_root && builder->options.grouping != FW_GROUP_NONE)
    return cursors;

  if (builder->options.bottom_up) {
    out = cursors.start;
    for (const Cursor *cursor = cursors.start; cursor < cursors.end; cursor++)
      out = step_up(builder, *cursor, name, out);
    return (Range){.start = cursors.start, .end = out};
  }

  out = unused;
  if (is_root || is_group) {
    for (const Cursor *cursor = cursors.start; cursor < cursors.end; cursor++) {
      prefetch_stack(builder, cursor, cursors.end);
      link_stack(builder, *cursor);
    }
    out = step_down(builder, 0, name, out);
  } else {
    for (const Cursor *cursor = cursors.start; cursor < cursors.end; cursor++)
      __builtin_prefetch(&builder->links[builder->links[cursor->stack].first_callee]);
    for (const Cursor *cursor = cursors.start; cursor < cursors.end; cursor++)
      out = step_down(builder, cursor->stack, name, out);
  }
  return (Range){.start = unused, .end = out};
}

/* Adds @node, which has its parent, its name and `was_called`, and then its subtree. */
static void
add_subtree(Builder *builder, FwNode node, Range cursors, Cursor *unused)
{
  FwOutline *outline = builder->outline;
  guint32 id = outline->n_nodes++;
  Range below, run;

  if (G_UNLIKELY(outline->n_nodes >= builder->node_capacity)) {
    builder->node_capacity *= 2;
    outline->nodes = fw_bulk_resize(outline->nodes, builder->node_capacity, sizeof(FwNode));
  }
  if (!node.was_called)
    outline->has_inlined = TRUE;
  node.first = builder->n_numbered;
  node.is_repeat = builder->times_on_path[node.name] > 0;
  builder->times_on_path[node.name]++;

  builder->has_ending = FALSE;
  below = advance(builder, node.name, cursors, unused);
  if (builder->has_ending)
    builder->n_numbered++;
  if (below.end - below.start > 1)
    sort_cursors(builder, below.start, below.end - below.start);
  for (run.start = below.start; run.start < below.end; run.start = run.end) {
    guint32 name = fw_step_name(run.start->step);
    gboolean was_called = FALSE;

    run.end = run.start;
    while (run.end < below.end && fw_step_name(run.end->step) == name) {
      was_called |= fw_step_was_called(run.end->step);
      run.end++;
    }
    add_subtree(builder, (FwNode){.parent = id, .name = name, .was_called = was_called}, run,
                MAX(below.end, unused));
  }

  builder->times_on_path[node.name]--;
  node.end = outline->n_nodes;
  outline->nodes[id] = node;
}

static void
clear_builder(Builder *builder)
{
  g_free(builder->links);
  g_free(builder->rank_of_name);
  g_free(builder->times_on_path);
  g_free(builder->new_numbers);
  g_free(builder->sorted_cursors);
  g_free(builder->count_of_name);
  g_free(builder->distinct_names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, clear_builder)

typedef struct {
  FwOutlineOptions options;
  const FwTransforms *transforms;
} Request;

/* It takes the array `of_sample` out of @stack_groups. */
static void
add_nodes(FwOutline *outline, const FwProfile *profile, FwOutlineOptions options,
          const FwMergedStacks *merged, FwStackGroups *stack_groups)
{
  gsize n_stack_groups = stack_groups->list->len;
  gsize n_links = options.bottom_up ? 0 : merged->n_stacks;
  /* Top down, the cursors on the way to any node are all on different stacks. */
  g_autofree Cursor *cursors = fw_bulk_new(Cursor, n_stack_groups + n_links);
  Range all = {.start = cursors, .end = cursors + n_stack_groups};
  g_auto(Builder) builder = {
      .outline = outline,
      .profile = profile,
      .options = options,
      /* This is a first guess, with room for the root and for the node after the last. */
      .node_capacity = merged->n_stacks + outline->group_labels->len + 2,
      .stacks = merged->stacks,
      .links = fw_bulk_new(Link, n_links),
      .rank_of_name = g_new0(guint32, outline->n_names),
      .times_on_path = g_new0(guint32, outline->n_names),
      .new_numbers = fw_bulk_new(guint32, n_stack_groups),
      .sorted_cursors = fw_bulk_new(Cursor, n_stack_groups),
      .count_of_name = g_new0(guint32, outline->n_names),
      .distinct_names = g_new0(guint32, outline->n_names),
  };

  rank_names(&builder);
  for (guint32 i = 0; i < n_stack_groups; i++) {
    FwStackGroup stack_group = g_array_index(stack_groups->list, FwStackGroup, i);

    cursors[i] = (Cursor){
        .step = fw_step_new(profile->n_symbols + stack_group.group, TRUE),
        .stack = stack_group.stack,
        .stack_group = i,
    };
  }

  outline->nodes = fw_bulk_new(FwNode, builder.node_capacity);
  add_subtree(&builder, (FwNode){.was_called = TRUE}, all, all.end);
  outline->nodes[outline->n_nodes].first = builder.n_numbered;

  outline->n_stack_groups = builder.n_numbered;
  outline->stack_group_of = g_steal_pointer(&stack_groups->of_sample);
  for (guint32 i = 0; i < profile->n_samples; i++)
    outline->stack_group_of[i] = builder.new_numbers[outline->stack_group_of[i]];
}

static char *
group_label(const FwTask *task, FwGrouping grouping)
{
  const char *name = task->comm && *task->comm ? task->comm : FW_UNKNOWN;
  gint64 number = grouping == FW_GROUP_BY_PROCESS ? task->pid : task->tid;

  if (grouping == FW_GROUP_BY_NAME || grouping == FW_GROUP_BY_POOL || number < 0)
    return g_strdup(name);
  return g_strdup_printf("%s (%" G_GINT64_FORMAT ")", name, number);
}

/* A pool that has several names goes by its pattern. */
static void
label_pools(FwOutline *outline, const FwProfile *profile, const FwTaskGroups *pools)
{
  for (guint32 id = 1; id < profile->n_tasks; id++) {
    guint32 index = pools->of_task[id];

    /* A profile interns its strings, so equal names have the same address. */
    if (profile->tasks[id].comm != pools->groups[index].task->comm) {
      g_free(outline->group_labels->pdata[index]);
      outline->group_labels->pdata[index] = fw_pool_pattern(profile->tasks[id].comm);
    }
  }
}

/* It is 0 for the default options without transforms. */
static guint32
request_key(const Request *request)
{
  enum { OPTION_BITS = 8 };
  enum { HIDE_INLINED = 1 << 0, COLLAPSE_RECURSION = 1 << 1, BOTTOM_UP = 1 << 2, N_FLAGS = 3 };
  FwOutlineOptions options = request->options;
  guint32 key = options.grouping << N_FLAGS;

  if (request->transforms)
    key |= request->transforms->serial << OPTION_BITS;
  if (options.hide_inlined)
    key |= HIDE_INLINED;
  if (options.collapse_recursion)
    key |= COLLAPSE_RECURSION;
  if (options.bottom_up)
    key |= BOTTOM_UP;
  return key;
}

static gpointer
make_outline(const FwProfile *profile, gconstpointer data)
{
  const Request *request = data;
  const FwOutlineOptions *options = &request->options;
  g_auto(FwTaskGroups) task_groups = fw_task_groups_find(profile, options->grouping, NULL);
  g_auto(FwMergedStacks) merged =
      fw_merge_stacks(profile, request->transforms, options->hide_inlined);
  g_auto(FwStackGroups) stack_groups = fw_stack_groups_find(profile, task_groups.of_task, &merged);
  FwOutline *outline = g_atomic_rc_box_new0(FwOutline);

  outline->key = request_key(request);
  outline->n_names = profile->n_symbols + task_groups.n_groups;
  outline->group_labels = g_ptr_array_new_with_free_func(g_free);
  outline->group_tasks = g_ptr_array_new();
  for (guint32 i = 0; i < task_groups.n_groups; i++) {
    const FwTask *task = task_groups.groups[i].task;

    g_ptr_array_add(outline->group_labels, group_label(task, options->grouping));
    g_ptr_array_add(outline->group_tasks, (gpointer)task);
  }
  if (options->grouping == FW_GROUP_BY_POOL)
    label_pools(outline, profile, &task_groups);
  add_nodes(outline, profile, *options, &merged, &stack_groups);
  return outline;
}

static void
clear_outline(gpointer data)
{
  FwOutline *outline = data;

  g_free(outline->nodes);
  g_free(outline->stack_group_of);
  g_ptr_array_unref(outline->group_labels);
  g_ptr_array_unref(outline->group_tasks);
}

static gboolean
has_pools(const FwProfile *profile)
{
  g_auto(FwTaskGroups) names = fw_task_groups_find(profile, FW_GROUP_BY_NAME, NULL);
  g_auto(FwTaskGroups) pools = fw_task_groups_find(profile, FW_GROUP_BY_POOL, NULL);

  return pools.n_groups < names.n_groups;
}

FwOutline *
fw_outline_get(FwProfile *profile, FwOutlineOptions options, const FwTransforms *transforms)
{
  Request request = {.options = options, .transforms = transforms};
  FwMemoSlot slot;
  guint32 key;

  /* Most programs have no pool, and their flame graph can then share the outline of the tables. */
  if (options.grouping == FW_GROUP_BY_POOL && !has_pools(profile))
    request.options.grouping = FW_GROUP_BY_NAME;
  /* One nameless group would only stand below every stack. */
  if (profile->is_summed && !FW_HAS(profile->fields, FW_FIELD_COMM))
    request.options.grouping = FW_GROUP_NONE;
  key = request_key(&request);
  slot = key == 0 ? FW_MEMO_USUAL_OUTLINE : FW_MEMO_OTHER_OUTLINE;
  return fw_profile_memo(profile, slot, key, make_outline, clear_outline, &request);
}

void
fw_outline_unref(FwOutline *outline)
{
  g_atomic_rc_box_release_full(outline, clear_outline);
}
