/* The analyses of calls and threads, on a small session whose every number is known. */
#include "tests/support/script.h"
#include "tests/support/support.h"

#include "analysis/calls/functions.h"
#include "analysis/calls/lines.h"
#include "analysis/summary/summary.h"
#include "analysis/tables/activity.h"
#include "analysis/tables/table-order.h"
#include "analysis/tables/threads.h"
#include "base/text.h"
#include "render/flame.h"
#include "session/session.h"
#include "session/writer.h"

/* It is each sample's cost, and the time between two. */
#define MILLISECOND 1000000

static FwProfile *profile;

static FwSelection *
select_by(const char *text)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, NULL);

  g_assert_nonnull(filter);
  return fw_selection_new(profile, filter, NULL);
}

/* @expected has the label and the samples of each node, in depth-first order. It also checks that
 * each node's filter selects exactly its samples. */
static void
assert_tree(FwOutlineOptions options, const char *expected)
{
  g_autoptr(FwSelection) selection = select_by("");
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){.outline = options});
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node)) {
    guint samples = fw_tree_total(tree, node).samples;
    g_autofree char *clause = fw_tree_path_clause(tree, node);
    g_autoptr(FwSelection) under = NULL;

    g_string_append_printf(text, "%s=%u ", fw_tree_label(tree, node), samples);
    if (options.collapse_recursion)
      continue;
    g_assert_nonnull(clause);
    under = select_by(clause);
    g_assert_cmpuint(under->n_samples, ==, samples);
  }
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static void
test_trees(void)
{
  assert_tree((FwOutlineOptions){.grouping = FW_GROUP_BY_NAME},
              "io=40 [truncated]=10 f*=10 main=30 g=30 ui=60 main=60 f*=50 f*=20 g=20");
  assert_tree((FwOutlineOptions){.grouping = FW_GROUP_BY_PROCESS},
              "ui (100)=100 [truncated]=10 f*=10 main=90 f*=50 f*=20 g=20 g=30");
  assert_tree((FwOutlineOptions){.grouping = FW_GROUP_NONE, .bottom_up = TRUE},
              "f*=40 [truncated]=10 main=30 g=50 f*=20 f*=20 main=20 main=30 main=10");
  assert_tree((FwOutlineOptions){.grouping = FW_GROUP_NONE, .collapse_recursion = TRUE},
              "[truncated]=10 f*=10 main=90 f*=50 g=20 g=30");
}

static void
test_search(void)
{
  g_autoptr(FwSelection) selection = select_by("");
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){0});
  FwWeight matched;

  g_free(fw_tree_search(tree, " F* ", &matched));
  g_assert_cmpuint(matched.samples, ==, 60);
}

static guint
find_column(const FwTable *table, const char *key)
{
  for (guint i = 0; table->kind->columns[i].key; i++)
    if (strcmp(table->kind->columns[i].key, key) == 0)
      return i;
  g_error("There is no column %s", key);
}

/* @expected has the text of one column and the number in another, for each row. */
static void
assert_rows(const FwTable *table, const char *text_key, const char *number_key,
            const char *expected)
{
  g_autoptr(GString) text = g_string_new(NULL);
  FwCell cells[FW_MAX_COLUMNS];

  for (guint row = 0; row < table->n_rows; row++) {
    table->kind->get_row(table, row, cells);
    g_string_append_printf(text, "%s=%u ", cells[find_column(table, text_key)].text,
                           (guint)cells[find_column(table, number_key)].number);
  }
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static void
test_functions(void)
{
  static const guint32 expected_order[] = {2, 1, 0};
  g_autoptr(FwSelection) selection = select_by("");
  g_autoptr(FwTable) functions = fw_functions_table(selection);
  g_autoptr(FwTable) callers_of_f =
      fw_neighbours_table(selection, fw_functions_symbol(functions, 1), FALSE, FALSE);
  g_autoptr(FwTable) callees_of_main =
      fw_neighbours_table(selection, fw_functions_symbol(functions, 2), TRUE, FALSE);
  g_autoptr(FwTable) threads = fw_threads_table(selection);
  g_autoptr(FwTable) lines = fw_lines_table(selection, NULL);
  g_autofree guint32 *by_total =
      fw_table_order(functions, find_column(functions, "total_percent"), TRUE);

  assert_rows(functions, "symbol", "self_samples", "g=50 f*=40 main=10");
  assert_rows(functions, "symbol", "total_samples", "g=50 f*=60 main=90");
  assert_rows(callers_of_f, "symbol", "samples", "main=50 f*=20");
  assert_rows(callees_of_main, "symbol", "samples", "f*=50 g=30");
  assert_rows(threads, "comm", "samples", "ui=60 io=40");
  assert_rows(lines, "symbol", "self_samples", "g=50 f*=40 main=10");
  g_assert_cmpmem(by_total, sizeof expected_order, expected_order, sizeof expected_order);
}

static void
test_callers_without_stacks(void)
{
  g_autoptr(FwProfile) flat = NULL;
  g_autoptr(FwSelection) selection = NULL;
  g_autoptr(FwTable) callers = NULL;

  script_session("flat", (const char *[]){"5 ui|draw", "3 ui|save", NULL});
  flat = fw_session_load("flat", NULL, NULL);
  selection = fw_selection_new(flat, NULL, NULL);
  callers = fw_neighbours_table(selection, &flat->symbols[1], FALSE, FALSE);
  assert_matches(callers->note, "*has no call stacks*");
}

/* A session with one function, which has a sample in each of the lines 5, 9 and 100 of @file. */
static FwProfile *
load_session_of_lines(const char *file)
{
  FwDso dso = {.name = "prog", .path = "/bin/prog"};
  FwSymbol symbol = {.name = "f", .dso = &dso, .is_named = TRUE};
  FwTask task = {.pid = 1, .tid = 1, .uid = -1, .gid = -1};
  FwFrame frames[] = {
      {.symbol = &symbol, .address = 1, .file = file, .line = 100},
      {.symbol = &symbol, .address = 2, .file = file, .line = 5},
      {.symbol = &symbol, .address = 3, .file = file, .line = 9},
  };
  g_autoptr(FwWriter) writer = NULL;
  FwEvent *event;
  FwSink *sink;

  shell("touch lines");
  writer = fw_writer_new("lines", FALSE, NULL);
  event = fw_writer_add_event(writer, "cpu-clock");
  sink = fw_writer_sink(writer);
  for (guint i = 0; i < G_N_ELEMENTS(frames); i++) {
    FwFrame *leaf = &frames[i];

    sink->add(sink, &(FwSample){.event = event, .task = &task, .frames = &leaf, .n_frames = 1});
  }
  g_assert_true(fw_writer_finish(writer, NULL));
  return fw_session_load("lines", NULL, NULL);
}

/* Close lines are joined, far ones get three lines around them, and the file's end cuts those. */
static void
test_source(void)
{
  g_autoptr(FwProfile) session = load_session_of_lines(shell("seq 101 >f.c && realpath f.c"));
  g_autoptr(FwSelection) selection = fw_selection_new(session, NULL, NULL);
  g_autoptr(FwTable) source = fw_source_table(selection, &session->symbols[1], NULL);

  assert_rows(source, "source", "self_samples",
              "2=0 3=0 4=0 5=1 6=0 7=0 8=0 9=1 10=0 11=0 12=0 97=0 98=0 99=0 100=1 101=0");
}

static void
test_task_groups(void)
{
  FwTask tasks[] = {
      {0},
      {.id = 1, .pid = 10, .tid = 11, .comm = "pool"},
      {.id = 2, .pid = 10, .tid = 10, .comm = "sh"},
      {.id = 3, .pid = 10, .tid = 10, .comm = "make"},
      {.id = 4, .pid = 20, .tid = 20, .comm = "cc"},
      {.id = 5, .pid = 10, .tid = 12},
  };
  const FwWeight weights[G_N_ELEMENTS(tasks)] = {
      [2] = {.samples = 1, .cost = 5},
      [3] = {.samples = 2, .cost = 7},
      [4] = {.samples = 1, .cost = 0},
  };
  const FwProfile only_tasks = {.tasks = tasks, .n_tasks = G_N_ELEMENTS(tasks)};
  g_auto(FwTaskGroups) processes = {0};
  g_auto(FwTaskGroups) names = {0};
  g_auto(FwTaskGroups) sampled_threads = {0};

  tasks[5].comm = tasks[1].comm; /* as a profile interns them */
  processes = fw_task_groups_find(&only_tasks, FW_GROUP_BY_PROCESS, NULL);
  g_assert_cmpuint(processes.n_groups, ==, 2);
  g_assert_cmpstr(processes.groups[0].task->comm, ==, "make");
  g_assert_cmpuint(processes.groups[0].n_threads, ==, 3);
  g_assert_cmpuint(processes.groups[0].first_task, ==, 1);
  g_assert_cmpuint(processes.groups[0].last_task, ==, 5);
  g_assert_cmpuint(processes.of_task[4], ==, 1);

  names = fw_task_groups_find(&only_tasks, FW_GROUP_BY_NAME, NULL);
  g_assert_cmpuint(names.n_groups, ==, 4);
  g_assert_cmpuint(names.groups[0].n_threads, ==, 2);

  sampled_threads = fw_task_groups_find(&only_tasks, FW_GROUP_BY_THREAD, weights);
  g_assert_cmpuint(sampled_threads.n_groups, ==, 2);
  g_assert_cmpstr(sampled_threads.groups[0].task->comm, ==, "make");
  g_assert_cmpuint(sampled_threads.groups[0].weight.cost, ==, 12);
}

static void
test_summary(void)
{
  g_autoptr(FwSelection) selection = select_by("weight > 1 || comm == \"io\"");
  g_autoptr(FwSummary) summary = fw_summary_new(selection);
  g_autofree char *line = fw_selection_describe(selection);

  g_assert_cmpstr(line, ==, "cpu-clock · 40 of 100 samples · 40.0 ms");
  g_assert_cmpuint(summary->complete_stacks, ==, 30);
  assert_matches(summary->warnings->pdata[0], "No sample*has weight*");
  assert_matches(summary->warnings->pdata[1], "Many stacks are cut short, mostly in prog*");
}

static guint64
sum_of_bins(const guint64 *bins)
{
  guint64 sum = 0;

  for (guint bin = 0; bin < FW_ACTIVITY_BINS; bin++)
    sum += bins[bin];
  return sum;
}

static void
test_activity(void)
{
  g_autofree char *clause = fw_time_clause(50123456, 70123456);
  g_autoptr(FwSelection) selection = select_by(clause);
  g_autoptr(FwActivity) activity = fw_activity_new(selection);

  g_assert_cmpstr(clause, ==, "time in 0.0501s..0.0702s");
  g_assert_cmpuint(activity->n_lanes, ==, 2);
  g_assert_cmpuint(sum_of_bins(activity->lanes[0].all), ==, 60 * MILLISECOND);
  g_assert_cmpuint(sum_of_bins(activity->lanes[1].all), ==, 40 * MILLISECOND);
  g_assert_cmpuint(sum_of_bins(activity->lanes[0].selected), ==, 9 * MILLISECOND);
  g_assert_cmpuint(sum_of_bins(activity->lanes[1].selected), ==, 11 * MILLISECOND);
}

static void
test_lane_of_others(void)
{
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  g_autoptr(FwProfile) session = NULL;
  g_autoptr(FwSelection) selection = NULL;
  g_autoptr(FwActivity) activity = NULL;
  g_autofree char *title = NULL;
  const FwLane *last;

  /* Each thread has a name of its own, and as many samples as its number. */
  for (guint i = 1; i <= FW_MAX_LANES + 2; i++)
    g_ptr_array_add(lines, g_strdup_printf("%u t%u|main", i, i));
  script_session("many", (const char *const *)lines->pdata);
  session = fw_session_load("many", NULL, NULL);
  selection = fw_selection_new(session, NULL, NULL);
  activity = fw_activity_new(selection);

  g_assert_cmpuint(activity->n_lanes, ==, FW_MAX_LANES);
  last = &activity->lanes[FW_MAX_LANES - 1];
  title = fw_lane_title(last);
  g_assert_cmpstr(title, ==, "3 other threads");
  g_assert_cmpuint(sum_of_bins(last->selected), ==, (1 + 2 + 3) * MILLISECOND);
}

/* Paints @flame 1000 pixels wide, and returns the box near the middle of its fourth row. */
static FwBox
find_painted_box(const FwFlame *flame)
{
  const int width = 1000, height = 200;
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
  cairo_t *cr = cairo_create(surface);
  g_auto(FwPen) pen = {0};
  const FwBox *box;

  fw_pen_init(&pen, cr, &(FwStyle){0});
  fw_flame_paint(flame, &pen, width, height);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
  box = fw_boxes_find(pen.boxes, 450, height - 3.5 * FW_FLAME_ROW);
  g_assert_nonnull(box);
  return *box;
}

static void
test_flame_boxes(void)
{
  g_autoptr(FwSelection) selection = select_by("");
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){0});
  FwBox plain = find_painted_box(&(FwFlame){.tree = tree});
  FwBox zoomed = find_painted_box(&(FwFlame){.tree = tree, .zoom = plain.item});

  g_assert_cmpstr(fw_tree_label(tree, plain.item), ==, "f*");
  g_assert_cmpfloat(plain.width, ==, 500);
  g_assert_cmpstr(fw_tree_label(tree, zoomed.item), ==, "f*");
  g_assert_cmpfloat(zoomed.width, ==, 1000);
}

static void
test_short_names(void)
{
  /* Each has a name and its short form. */
  static const char *const cases[][2] = {
      {"std::max<int>", "std::max<int>"},
      {"std::vector<std::pair<int, int>, std::allocator<int> >::push_back",
       "std::vector<…>::push_back"},
      {"std::operator<< <char, std::char_traits<char>, std::allocator<char> >",
       "std::operator<< <…>"},
      {"<alloc::vec::Vec<T, A> as core::ops::drop::Drop>::drop",
       "<alloc::vec::Vec<…> as core::ops::drop::Drop>::drop"},
      {"a name of more than fifty bytes, whose bracket<never closes",
       "a name of more than fifty bytes, whose bracket<never closes"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *name = fw_short_name(cases[i][0]);

    g_assert_cmpstr(name, ==, cases[i][1]);
  }
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  script_session("s", (const char *[]){"10 ui|main", "30 ui|main|f*", "20 ui|main|f*|f*|g",
                                       "30 io|main|g", "10 io|[truncated]|f*", NULL});
  profile = fw_session_load("s", NULL, NULL);
  g_test_add_func("/analysis/trees", test_trees);
  g_test_add_func("/analysis/search", test_search);
  g_test_add_func("/analysis/functions", test_functions);
  g_test_add_func("/analysis/callers-without-stacks", test_callers_without_stacks);
  g_test_add_func("/analysis/source", test_source);
  g_test_add_func("/analysis/task-groups", test_task_groups);
  g_test_add_func("/analysis/summary", test_summary);
  g_test_add_func("/analysis/activity", test_activity);
  g_test_add_func("/analysis/lane-of-others", test_lane_of_others);
  g_test_add_func("/analysis/flame-boxes", test_flame_boxes);
  g_test_add_func("/analysis/short-names", test_short_names);
  return support_run(NULL);
}
