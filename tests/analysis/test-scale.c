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

static FwDso dso = {"prog", "/bin/prog"};
static FwSymbol symbols[N_SYMBOLS];
static FwFrame frames[N_FRAMES];
static FwTask tasks[N_TASKS];
static FwProfile *profile;

static struct Truth {
  FwFrame *frames[DEEPEST]; /* the leaf first */
  guint depth, event, cost;
  FwTask *task;
} truths[N_SAMPLES];

static void
write_session(void)
{
  static const char *const names[] = {"f", "b", "e", "a", "d", "c"};
  g_autoptr(GRand) random = g_rand_new_with_seed(8);
  g_autoptr(FwWriter) writer = *shell("touch s") ? NULL : fw_writer_new("s", FALSE, NULL);
  FwEvent *events[] = {fw_writer_add_event(writer, "one"), fw_writer_add_event(writer, "two")};

  for (int i = 0; i < N_FRAMES; i++) {
    symbols[i % N_SYMBOLS] = (FwSymbol){names[i % N_SYMBOLS], &dso, i % N_SYMBOLS != 0};
    frames[i] = (FwFrame){&symbols[i % N_SYMBOLS], i, .is_inlined = i % 5 == 0};
  }
  for (int i = 0; i < N_TASKS; i++)
    tasks[i] = (FwTask){1, 1 + i, -1, -1, i % 3 ? "Y" : "X"};
  for (guint i = 0; i < N_SAMPLES; i++) {
    struct Truth *truth = &truths[i];
    FwSample sample;

    *truth = (struct Truth){{NULL},
                            g_rand_int_range(random, 0, DEEPEST + 1),
                            g_rand_int_range(random, 0, 4) == 0,
                            g_rand_int_range(random, 1, 99),
                            &tasks[g_rand_int_range(random, 0, N_TASKS)]};
    for (guint depth = 0; depth < truth->depth; depth++)
      truth->frames[depth] = &frames[g_rand_int_range(random, 0, depth % 4 ? 2 : N_FRAMES)];
    sample = (FwSample){events[truth->event], truth->task, .frames = truth->frames, truth->depth};
    fw_values_set(&sample.values, FW_FIELD_TIME, i);
    fw_values_set(&sample.values, FW_FIELD_PERIOD, truth->cost);
    fw_writer_sink(writer)->add(fw_writer_sink(writer), &sample);
  }
  g_assert_true(fw_writer_finish(writer, NULL));
}

#define FOR_EACH_PICKED(truth)                                                                     \
  for (const struct Truth *(truth) = truths + 777; (truth) < truths + N_SAMPLES; (truth)++)        \
    if ((truth)->event == 0 && (truth)->cost < 70 && (truth)->task->tid != 5)

static FwSelection *
pick(void)
{
  g_autoptr(FwFilter) filter = fw_filter_parse("time >= 777, period < 70, tid != 5", NULL, NULL);

  return fw_selection_new(profile, filter, profile->events->pdata[0]);
}

static void
add_to(GHashTable *costs, const char *key, gssize cost)
{
  gssize sum = (gssize)GPOINTER_TO_SIZE(g_hash_table_lookup(costs, key)) + cost;

  if (sum)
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

    for (guint depth = 0; depth < truths[i].depth; depth++, stack = profile->stacks[stack].parent) {
      g_assert_cmpuint(profile->frames[profile->stacks[stack].frame].address, ==,
                       truths[i].frames[depth]->address);
      if (i % 101 == 0)
        g_string_append_printf(expected, "%s%u", truths[i].frames[depth]->symbol->name, depth);
    }
    g_assert_cmpuint(stack, ==, 0);
  }
  g_assert_cmpstr(sql("s", "SELECT group_concat(name, '') FROM (SELECT f.symbol || depth AS name "
                           "FROM samples CROSS JOIN stack_frames AS f USING (stack_id) "
                           "WHERE time_ns %% 101 = 0 ORDER BY time_ns, depth)"),
                  ==, expected->str);
}

static void
check_tree(FwSelection *selection, FwOutlineOptions options)
{
  g_autoptr(GHashTable) costs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){options});

  /* Every name is one letter. */
  FOR_EACH_PICKED (truth) {
    char path[DEEPEST + 2] = "", *end = options.grouping == FW_GROUP_NONE
                                            ? path
                                            : g_stpcpy(path, truth->task->comm);

    add_to(costs, path, *path ? truth->cost : 0);
    for (guint i = 0; i < truth->depth; i++) {
      const FwFrame *frame = truth->frames[options.bottom_up ? i : truth->depth - 1 - i];

      if ((options.hide_inlined && frame->is_inlined) ||
          (options.collapse_recursion && end > path && end[-1] == *frame->symbol->name))
        continue;
      *end++ = *frame->symbol->name;
      add_to(costs, path, truth->cost);
    }
  }
  g_assert_cmpuint(g_hash_table_size(costs), >, 100);
  for (guint32 node = 0; (node = fw_tree_next(tree, node));) {
    g_autoptr(GString) path = g_string_new(NULL);
    guint32 next = fw_tree_next_sibling(tree, node);

    for (guint32 at = node; at; at = tree->nodes[at].parent)
      g_string_prepend(path, fw_tree_label(tree, at));
    add_to(costs, path->str, -(gssize)fw_tree_total(tree, node).cost);
    g_assert_true(!next || strcmp(fw_tree_label(tree, node), fw_tree_label(tree, next)) < 0);
  }
  g_assert_cmpuint(g_hash_table_size(costs), ==, 0);
}

static void
test_trees(void)
{
  g_autoptr(FwSelection) selection = pick();

  for (int i = 0; i < 16; i++)
    check_tree(selection,
               (FwOutlineOptions){i & 1 ? FW_GROUP_NONE : FW_GROUP_BY_NAME, i & 2, i & 4, i & 8});
}

static void
test_tables(void)
{
  g_autoptr(FwSelection) selection = pick();
  g_autoptr(FwTable) functions = fw_functions_table(selection);
  g_autoptr(FwSummary) summary = fw_summary_new(selection);
  g_autoptr(FwTable) callers =
      fw_neighbours_table(selection, fw_functions_symbol(functions, 0), FALSE);
  guint64 named = 0;

  g_assert_true(functions->n_rows == N_SYMBOLS && callers->n_rows > 1);
  for (guint row = 0; row < N_SYMBOLS + callers->n_rows; row++) {
    const FwTable *table = row < N_SYMBOLS ? functions : callers;
    char name = *fw_functions_symbol(table, row % N_SYMBOLS)->name,
         callee = *fw_functions_symbol(functions, 0)->name;
    FwWeight self, total;

    fw_functions_weights(table, row % N_SYMBOLS, &self, &total);
    FOR_EACH_PICKED (truth) {
      gboolean is_there = FALSE;

      for (guint i = 0; i < truth->depth; i++) {
        is_there |=
            *truth->frames[i]->symbol->name == name &&
            (table == functions || (i > 0 && *truth->frames[i - 1]->symbol->name == callee));
        named += row == 0 && truth->frames[i]->symbol->is_named;
      }
      total.cost -= is_there ? truth->cost : 0;
      self.cost -= table == functions && truth->depth && *truth->frames[0]->symbol->name == name
                       ? truth->cost
                       : 0;
    }
    g_assert_true(self.cost == 0 && total.cost == 0);
  }
  g_assert_cmpuint(summary->named_frames, ==, named);
}

static void
test_lanes_by_name(void)
{
  g_autoptr(FwSelection) selection = pick();
  g_autoptr(FwActivity) activity = fw_activity_new(selection);
  g_autofree char *title = fw_lane_title(&activity->lanes[1]);

  g_assert_cmpuint(activity->n_lanes, ==, 2);
  g_assert_cmpstr(title, ==, "X × 20");
  FOR_EACH_PICKED (truth) {
    activity->lanes[*truth->task->comm == 'X']
        .selected[(truth - truths) / (N_SAMPLES / 2) * FW_ACTIVITY_BINS / 2]--;
  }
  for (guint half = 0; half < 4; half++) {
    guint32 left = 0;

    for (guint bin = 0; bin < FW_ACTIVITY_BINS / 2; bin++)
      left += activity->lanes[half / 2].selected[half % 2 * FW_ACTIVITY_BINS / 2 + bin];
    g_assert_cmpint(ABS((gint32)left), <=, 1);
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
