#include "analysis/calls/outline.h"

#include "base/bulk.h"
#include "base/int-map.h"

/* From the root, a stack that is in a node. From the leaves, a bundle on its way to the root. */
typedef struct {
  guint32 step; /* twice the name that it is at, and 1 if that was called */
  guint32 stack, bundle;
} Walker;

/* The stacks that one group has, from the root. All are zero between two groups. */
typedef struct {
  guint32 first_callee, next_sibling, step;
  guint32 bundle; /* 1 + the one that ends here */
} Link;

typedef struct {
  FwOutline *outline;
  const FwProfile *profile;
  FwOutlineOptions options;
  guint32 *frame_steps, *ranks;
  Link *links;
  guint32 n_placed;

  /* Room for sorting. */
  Walker *spare;
  guint32 *counts, *names;

  guint32 *on_path; /* how often each name is, from the root to here */
  guint32 *places;  /* of the bundles */
  gsize capacity;   /* of the nodes */
} Builder;

const char *
fw_outline_label(const FwOutline *outline, const FwProfile *profile, guint32 name)
{
  return name < profile->n_symbols ? profile->symbols[name].name
                                   : outline->group_labels->pdata[name - profile->n_symbols];
}

/* Gives each task the index of its group. Names are interned, so pointers compare. */
static guint32 *
find_groups(FwOutline *outline, const FwProfile *profile, FwGrouping grouping)
{
  guint32 *groups = g_new0(guint32, profile->n_tasks);
  GPtrArray *tasks = outline->group_tasks;
  g_auto(FwIntMap) numbers = {0};

  for (guint32 id = 1; id < profile->n_tasks && grouping != FW_GROUP_NONE; id++) {
    const FwTask *task = &profile->tasks[id];
    guint64 key = grouping == FW_GROUP_BY_NAME
                      ? GPOINTER_TO_SIZE(task->comm)
                      : (guint64)(grouping == FW_GROUP_BY_PROCESS ? task->pid : task->tid);

    groups[id] = fw_int_map_intern(&numbers, key, tasks->len + 1) - 1;
    /* A thread goes by its last name, and a process by its first thread's. */
    if (groups[id] == tasks->len)
      g_ptr_array_add(tasks, (gpointer)task);
    else if (grouping == FW_GROUP_BY_THREAD || task->tid == task->pid)
      tasks->pdata[groups[id]] = (gpointer)task;
  }
  for (guint i = 0; i < tasks->len; i++) {
    const FwTask *task = tasks->pdata[i];
    const char *name = task->comm && *task->comm ? task->comm : FW_UNKNOWN;
    gint64 number = grouping == FW_GROUP_BY_PROCESS ? task->pid : task->tid;

    g_ptr_array_add(outline->group_labels,
                    grouping == FW_GROUP_BY_NAME || number < 0
                        ? g_strdup(name)
                        : g_strdup_printf("%s (%" G_GINT64_FORMAT ")", name, number));
  }
  return groups;
}

static int
compare_labels(gconstpointer a, gconstpointer b, gpointer data)
{
  const Builder *builder = data;

  return strcmp(fw_outline_label(builder->outline, builder->profile, *(const guint32 *)a),
                fw_outline_label(builder->outline, builder->profile, *(const guint32 *)b));
}

static void
rank_names(Builder *builder)
{
  guint32 n_names = builder->outline->n_names;

  for (guint32 name = 0; name < n_names; name++)
    builder->names[name] = name;
  g_qsort_with_data(builder->names + 1, (int)n_names - 1, sizeof(guint32), compare_labels, builder);
  for (guint32 rank = 0; rank < n_names; rank++)
    builder->ranks[builder->names[rank]] = rank;
}

static int
compare_ranks(gconstpointer a, gconstpointer b, gpointer ranks)
{
  return FW_COMPARE(((guint32 *)ranks)[*(const guint32 *)a],
                    ((guint32 *)ranks)[*(const guint32 *)b]);
}

/* By counting, because many walkers have few names. */
static void
sort_walkers(Builder *builder, Walker *walkers, guint32 n_walkers)
{
  guint32 *counts = builder->counts, *names = builder->names, n_names = 0;

  for (guint32 i = 0; i < n_walkers; i++)
    if (counts[walkers[i].step / 2]++ == 0)
      names[n_names++] = walkers[i].step / 2;
  if (n_names > 1) {
    g_qsort_with_data(names, (int)n_names, sizeof *names, compare_ranks, builder->ranks);
    for (guint32 i = 1; i < n_names; i++)
      counts[names[i]] += counts[names[i - 1]];
    for (guint32 i = 0; i < n_walkers; i++)
      builder->spare[--counts[walkers[i].step / 2]] = walkers[i];
    memcpy(walkers, builder->spare, n_walkers * sizeof *walkers);
  }
  for (guint32 i = 0; i < n_names; i++)
    counts[names[i]] = 0;
}

/* Adds a node, and the subtree that @walkers have below it. */
static inline gboolean
is_skipped(const Builder *builder, guint32 step, guint32 name)
{
  return (builder->options.collapse_recursion && step / 2 == name) ||
         (builder->options.hide_inlined && step % 2 == 0);
}

static void
link_bundle(Builder *builder, Walker walker)
{
  const FwStack *stacks = builder->profile->stacks;
  Link *links = builder->links;

  links[walker.stack].bundle = walker.bundle + 1;
  for (guint32 id = walker.stack; id && !links[id].step; id = stacks[id].parent) {
    links[id].step = builder->frame_steps[stacks[id].frame];
    links[id].next_sibling = links[stacks[id].parent].first_callee;
    links[stacks[id].parent].first_callee = id;
  }
}

/* Puts a walker for each stack that @stack calls from @next on, and returns their end. */
static Walker *
step_down(Builder *builder, guint32 stack, guint32 name, Walker *next)
{
  Link link = builder->links[stack];

  builder->links[stack] = (Link){0};
  if (link.bundle)
    builder->places[link.bundle - 1] = builder->n_placed++;
  for (guint32 callee = link.first_callee; callee; callee = link.next_sibling) {
    link = builder->links[callee];
    if (is_skipped(builder, link.step, name))
      next = step_down(builder, callee, name, next);
    else
      *next++ = (Walker){link.step, callee};
  }
  return next;
}

/* Puts @walker at @next, unless it has reached the root; and returns the place after. */
static Walker *
step_up(Builder *builder, Walker walker, guint32 name, Walker *next)
{
  while (walker.stack) {
    FwStack stack = builder->profile->stacks[walker.stack];

    walker = (Walker){builder->frame_steps[stack.frame], stack.parent, walker.bundle};
    if (!is_skipped(builder, walker.step, name)) {
      *next = walker;
      return next + 1;
    }
  }
  builder->places[walker.bundle] = builder->n_placed++;
  return next;
}

/* Adds a node, and the subtree that the walkers from @from up to @to have below it. From @room on,
 * there are none. */
static void
add_node(Builder *builder, FwNode node, Walker *from, Walker *to, Walker *room)
{
  FwOutline *outline = builder->outline;
  gboolean has_groups = builder->options.grouping != FW_GROUP_NONE;
  guint32 id = outline->n_nodes++;
  Walker *first = builder->options.bottom_up ? from : room, *end = first;

  if (G_UNLIKELY(outline->n_nodes >= builder->capacity))
    outline->nodes = fw_bulk_resize(outline->nodes, builder->capacity *= 2, sizeof(FwNode));
  node.first = builder->n_placed;
  node.is_repeat = builder->on_path[node.name]++ > 0;
  outline->has_inlined |= !node.was_called;
  if (id == 0 && has_groups) {
    first = from;
    end = to;
  } else if (builder->options.bottom_up) {
    for (; from < to; from++)
      end = step_up(builder, *from, node.name, end);
  } else if (id == 0 || node.name >= builder->profile->n_symbols) {
    for (; from < to; from++)
      link_bundle(builder, *from);
    end = step_down(builder, 0, node.name, end);
  } else {
    for (; from < to; from++)
      end = step_down(builder, from->stack, node.name, end);
  }
  if (end - first > 1)
    sort_walkers(builder, first, end - first);
  for (from = to = first; from < end; from = to) {
    guint32 step = from->step;

    while (++to < end && to->step / 2 == step / 2)
      step |= to->step;
    add_node(builder, (FwNode){id, .name = step / 2, step % 2}, from, to, MAX(end, room));
  }
  builder->on_path[node.name]--;
  node.end = outline->n_nodes;
  outline->nodes[id] = node;
}

static void
add_nodes(FwOutline *outline, const FwProfile *profile, FwOutlineOptions options,
          FwStackGroups *bundles)
{
  gsize n_bundles = bundles->list->len, n_links = options.bottom_up ? 0 : profile->n_stacks;
  g_autofree Walker *walkers = fw_bulk_new(Walker, n_bundles + n_links);
  g_autofree Walker *spare = fw_bulk_new(Walker, n_bundles);
  g_autofree Link *links = fw_bulk_new(Link, n_links);
  g_autofree guint32 *frame_steps = g_new0(guint32, profile->n_frames);
  g_autofree guint32 *by_name = g_new0(guint32, 4UL * outline->n_names);
  g_autofree guint32 *places = fw_bulk_new(guint32, n_bundles);
  Builder builder = {outline,
                     profile,
                     options,
                     frame_steps,
                     by_name,
                     links,
                     0,
                     spare,
                     by_name + outline->n_names,
                     by_name + 2UL * outline->n_names,
                     by_name + 3UL * outline->n_names,
                     places};

  for (guint32 id = 1; id < profile->n_frames; id++)
    frame_steps[id] = 2 * profile->frames[id].symbol->id + !profile->frames[id].is_inlined;
  rank_names(&builder);
  for (guint32 i = 0; i < n_bundles; i++) {
    FwStackGroup bundle = g_array_index(bundles->list, FwStackGroup, i);

    walkers[i] = (Walker){2 * (profile->n_symbols + bundle.group) + 1, bundle.stack, i};
  }
  builder.capacity = profile->n_stacks + outline->group_labels->len + 2;
  outline->nodes = fw_bulk_new(FwNode, builder.capacity);

  add_node(&builder, (FwNode){.was_called = TRUE}, walkers, walkers + n_bundles,
           walkers + n_bundles);
  outline->nodes[outline->n_nodes].first = outline->n_bundles = n_bundles;
  outline->bundle_of = g_steal_pointer(&bundles->of_sample);
  for (guint32 i = 0; i < profile->n_samples; i++)
    outline->bundle_of[i] = places[outline->bundle_of[i]];
}

static guint
key_of(FwOutlineOptions options)
{
  return options.grouping << 3 | !!options.bottom_up << 2 | !!options.collapse_recursion << 1 |
         !!options.hide_inlined;
}

static gpointer
make(const FwProfile *profile, gconstpointer data)
{
  const FwOutlineOptions *options = data;
  FwOutline outline = {.group_labels = g_ptr_array_new_with_free_func(g_free),
                       .group_tasks = g_ptr_array_new()};
  g_autofree guint32 *groups = find_groups(&outline, profile, options->grouping);
  g_auto(FwStackGroups) bundles = fw_stack_groups_find(profile, groups);

  outline.n_names = profile->n_symbols + outline.group_labels->len;
  outline.key = key_of(*options);
  add_nodes(&outline, profile, *options, &bundles);
  return g_atomic_rc_box_dup(sizeof outline, &outline);
}

static void
clear(gpointer data)
{
  FwOutline *outline = data;

  g_free(outline->nodes);
  g_free(outline->bundle_of);
  g_ptr_array_unref(outline->group_labels);
  g_ptr_array_unref(outline->group_tasks);
}

FwOutline *
fw_outline_get(FwProfile *profile, FwOutlineOptions options)
{
  guint key = key_of(options);

  return fw_profile_memo(profile, key ? FW_MEMO_OTHER_OUTLINE : FW_MEMO_USUAL_OUTLINE, key, make,
                         clear, &options);
}

void
fw_outline_unref(FwOutline *outline)
{
  g_atomic_rc_box_release_full(outline, clear);
}
