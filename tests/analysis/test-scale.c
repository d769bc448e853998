/* The fast paths, on enough random samples to use several cores, against a plain count. */
#include "tests/support/support.h"

#include "analysis/calls/functions.h"
#include "analysis/calls/tree.h"
#include "analysis/summary/summary.h"
#include "analysis/tables/activity.h"
#include "session/session.h"
#include "session/writer.h"

#define N_SAMPLES 150000
#define N_SYMBOLS 6
#define N_FRAMES (3 * N_SYMBOLS)
#define N_TASKS 60
#define DEEPEST 9
#define FIRST_PICKED 777

static FwDso dso = {.name = "prog", .path = "/bin/prog"};
static FwSymbol symbols[N_SYMBOLS];
static FwFrame frames[N_FRAMES];
static FwTask tasks[N_TASKS];
static FwProfile *profile;

/* What was written for a sample. Its time is its index. */
typedef struct {
  FwFrame *frames[DEEPEST]; /* the leaf first */
  guint depth, event, cost;
  FwTask *task;
} Truth;

static Truth truths[N_SAMPLES];

static void
make_frames_and_tasks(void)
{
  /* Every name is one letter, so a string of letters can stand for a path. */
  static const char *const names[N_SYMBOLS] = {"f", "b", "e", "a", "d", "c"};

  for (int i = 0; i < N_SYMBOLS; i++)
    symbols[i] = (FwSymbol){.name = names[i], .dso = &dso, .is_named = i != 0};
  for (int i = 0; i < N_FRAMES; i++)
    frames[i] =
        (FwFrame){.symbol = &symbols[i % N_SYMBOLS], .address = i, .is_inlined = i % 5 == 0};
  for (int i = 0; i < N_TASKS; i++)
    tasks[i] = (FwTask){.pid = 1, .tid = 1 + i, .uid = -1, .gid = -1, .comm = i % 3 ? "Y" : "X"};
}

static Truth
random_truth(GRand *random)
{
  Truth truth = {0};

  truth.depth = g_rand_int_range(random, 0, DEEPEST + 1);
  truth.event = g_rand_int_range(random, 0, 4) == 0 ? 1 : 0;
  truth.cost = g_rand_int_range(random, 1, 99);
  truth.task = &tasks[g_rand_int_range(random, 0, N_TASKS)];
  for (guint depth = 0; depth < truth.depth; depth++) {
    /* Most frames are one of only two, so that stacks repeat and recurse. */
    int n_choices = depth % 4 == 0 ? N_FRAMES : 2;

    truth.frames[depth] = &frames[g_rand_int_range(random, 0, n_choices)];
  }
  return truth;
}

static void
write_session(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(8);
  g_autoptr(FwWriter) writer = NULL;
  FwEvent *events[2];
  FwSink *sink;

  shell("touch s");
  writer = fw_writer_new("s", FALSE, NULL);
  sink = fw_writer_sink(writer);
  events[0] = fw_writer_add_event(writer, "one");
  events[1] = fw_writer_add_event(writer, "two");
  make_frames_and_tasks();
  for (guint i = 0; i < N_SAMPLES; i++) {
    Truth *truth = &truths[i];
    FwSample sample;

    *truth = random_truth(random);
    sample = (FwSample){
        .event = events[truth->event],
        .task = truth->task,
        .frames = truth->frames,
        .n_frames = truth->depth,
    };
    fw_values_set(&sample.values, FW_FIELD_TIME, i);
    fw_values_set(&sample.values, FW_FIELD_PERIOD, truth->cost);
    sink->add(sink, &sample);
  }
  g_assert_true(fw_writer_finish(writer, NULL));
}

/* This loop and the filter below pick the same samples. */
#define FOR_EACH_PICKED(truth)                                                                     \
  for (const Truth *(truth) = truths + FIRST_PICKED; (truth) < truths + N_SAMPLES; (truth)++)      \
    if ((truth)->event == 0 && (truth)->cost < 70 && (truth)->task->tid != 5)

static FwSelection *
pick(void)
{
  g_autoptr(FwFilter) filter =
      fw_filter_parse("time >= " G_STRINGIFY(FIRST_PICKED) ", period < 70, tid != 5", NULL, NULL);

  return fw_selection_new(profile, filter, profile->events->pdata[0]);
}

/* A key whose sum becomes 0 is removed. */
static void
add_to(GHashTable *costs, const char *key, gssize cost)
{
  gssize sum = (gssize)GPOINTER_TO_SIZE(g_hash_table_lookup(costs, key)) + cost;

  if (sum != 0)
    g_hash_table_insert(costs, g_strdup(key), GSIZE_TO_POINTER(sum));
  else
    g_hash_table_remove(costs, key);
}

static void
test_stacks(void)
{
  g_autoptr(GString) expected = g_string_new(NULL);

  for (guint i = 0; i < N_SAMPLES; i++) {
    guint32 stack = profile->stack[i];

    for (guint depth = 0; depth < truths[i].depth; depth++) {
      g_assert_cmpuint(profile->frames[profile->stacks[stack].frame].address, ==,
                       truths[i].frames[depth]->address);
      if (i % 101 == 0)
        g_string_append_printf(expected, "%s%u", truths[i].frames[depth]->symbol->name, depth);
      stack = profile->stacks[stack].parent;
    }
    g_assert_cmpuint(stack, ==, 0);
  }
  g_assert_cmpstr(sql("s", "SELECT group_concat(name, '') FROM (SELECT f.symbol || depth AS name "
                           "FROM samples CROSS JOIN stack_frames AS f USING (stack_id) "
                           "WHERE time_ns %% 101 = 0 ORDER BY time_ns, depth)"),
                  ==, expected->str);
}

/* Adds the cost of @truth to every node on its path. */
static void
add_path(GHashTable *costs, const Truth *truth, FwOutlineOptions options)
{
  char path[DEEPEST + 2] = "";
  guint length = 0;

  if (options.grouping != FW_GROUP_NONE) {
    path[length++] = *truth->task->comm;
    add_to(costs, path, truth->cost);
  }
  for (guint i = 0; i < truth->depth; i++) {
    const FwFrame *frame = truth->frames[options.bottom_up ? i : truth->depth - 1 - i];
    char name = *frame->symbol->name;

    if (options.hide_inlined && frame->is_inlined)
      continue;
    if (options.collapse_recursion && length > 0 && path[length - 1] == name)
      continue;
    path[length++] = name;
    add_to(costs, path, truth->cost);
  }
}

/* Adds up the true cost of each path, and takes away what the tree says. Nothing may be left. */
static void
check_tree(FwSelection *selection, FwOutlineOptions options)
{
  g_autoptr(GHashTable) costs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){.outline = options});

  FOR_EACH_PICKED (truth) {
    add_path(costs, truth, options);
  }
  g_assert_cmpuint(g_hash_table_size(costs), >, 100);
  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node)) {
    g_autoptr(GString) path = g_string_new(NULL);
    guint32 sibling = fw_tree_next_sibling(tree, node);

    for (guint32 at = node; at != 0; at = tree->nodes[at].parent)
      g_string_prepend(path, fw_tree_label(tree, at));
    add_to(costs, path->str, -(gssize)fw_tree_total(tree, node).cost);
    if (sibling != 0)
      g_assert_cmpstr(fw_tree_label(tree, node), <, fw_tree_label(tree, sibling));
  }
  g_assert_cmpuint(g_hash_table_size(costs), ==, 0);
}

static void
test_trees(void)
{
  g_autoptr(FwSelection) selection = pick();

  /* Each bit turns on one option, so that this tries every combination. */
  for (int bits = 0; bits < 16; bits++) {
    FwOutlineOptions options = {
        .grouping = (bits & 1) ? FW_GROUP_NONE : FW_GROUP_BY_NAME,
        .bottom_up = (bits & 2) != 0,
        .collapse_recursion = (bits & 4) != 0,
        .hide_inlined = (bits & 8) != 0,
    };

    check_tree(selection, options);
  }
}

static gboolean
frame_is(const Truth *truth, guint depth, const FwSymbol *symbol)
{
  return depth < truth->depth && *truth->frames[depth]->symbol->name == *symbol->name;
}

/* Whether @symbol is on the stack and, unless @callee is NULL, calls that there. */
static gboolean
is_on_stack(const Truth *truth, const FwSymbol *symbol, const FwSymbol *callee)
{
  for (guint depth = 0; depth < truth->depth; depth++) {
    if (!frame_is(truth, depth, symbol))
      continue;
    if (!callee || (depth > 0 && frame_is(truth, depth - 1, callee)))
      return TRUE;
  }
  return FALSE;
}

/* @table has the callers of @callee, which have no self cost, or with NULL all functions. */
static void
check_functions(const FwTable *table, const FwSymbol *callee)
{
  for (guint row = 0; row < table->n_rows; row++) {
    const FwSymbol *symbol = fw_functions_symbol(table, row);
    guint64 true_self = 0, true_total = 0;
    FwWeight self, total;

    FOR_EACH_PICKED (truth) {
      if (!callee && frame_is(truth, 0, symbol))
        true_self += truth->cost;
      if (is_on_stack(truth, symbol, callee))
        true_total += truth->cost;
    }
    fw_functions_weights(table, row, &self, &total);
    g_assert_cmpuint(self.cost, ==, true_self);
    g_assert_cmpuint(total.cost, ==, true_total);
  }
}

static void
test_tables(void)
{
  g_autoptr(FwSelection) selection = pick();
  g_autoptr(FwTable) functions = fw_functions_table(selection);
  const FwSymbol *costliest = fw_functions_symbol(functions, 0);
  g_autoptr(FwTable) callers = fw_neighbours_table(selection, costliest, FALSE, FALSE);
  g_autoptr(FwSummary) summary = fw_summary_new(selection);
  guint64 named_frames = 0;

  g_assert_cmpuint(functions->n_rows, ==, N_SYMBOLS);
  g_assert_cmpuint(callers->n_rows, >, 1);
  check_functions(functions, NULL);
  check_functions(callers, costliest);

  FOR_EACH_PICKED (truth) {
    for (guint depth = 0; depth < truth->depth; depth++)
      if (truth->frames[depth]->symbol->is_named)
        named_frames++;
  }
  g_assert_cmpuint(summary->named_frames, ==, named_frames);
}

/* Compares the selected cost in one half of the time with the truth. */
static void
check_half_of_lane(const FwLane *lane, const char *comm, guint half)
{
  const guint n_bins = FW_ACTIVITY_BINS / 2, n_samples = N_SAMPLES / 2;
  gint64 error = 0;

  for (guint bin = half * n_bins; bin < (half + 1) * n_bins; bin++)
    error += (gint64)lane->selected[bin];
  FOR_EACH_PICKED (truth) {
    if ((truth - truths) / n_samples == half && strcmp(truth->task->comm, comm) == 0)
      error -= truth->cost;
  }
  /* Rounding may put the sample in the very middle into either half. */
  if (error != 0)
    g_assert_cmpint(ABS(error), ==, truths[n_samples].cost);
}

static void
test_lanes_by_name(void)
{
  g_autoptr(FwSelection) selection = pick();
  g_autoptr(FwActivity) activity = fw_activity_new(selection);
  g_autofree char *title = fw_lane_title(&activity->lanes[1]);

  g_assert_cmpuint(activity->n_lanes, ==, 2);
  g_assert_cmpstr(title, ==, "X × 20");
  for (guint half = 0; half < 2; half++) {
    check_half_of_lane(&activity->lanes[0], "Y", half);
    check_half_of_lane(&activity->lanes[1], "X", half);
  }
}

int
main(int argc, char **argv)
{
  int status;

  support_init(&argc, &argv);
  write_session();
  profile = fw_session_load("s", NULL, NULL);
  g_test_add_func("/scale/stacks", test_stacks);
  g_test_add_func("/scale/trees", test_trees);
  g_test_add_func("/scale/tables", test_tables);
  g_test_add_func("/scale/lanes-by-name", test_lanes_by_name);
  status = support_run(NULL);
  fw_profile_unref(profile);
  return status;
}
