#include "tests/support/script.h"
#include "tests/support/support.h"

#include "analysis/calls/functions.h"
#include "analysis/calls/lines.h"
#include "analysis/summary/summary.h"
#include "analysis/tables/activity.h"
#include "analysis/tables/threads.h"
#include "base/text.h"
#include "render/flame.h"
#include "session/session.h"

static FwProfile *profile;

static FwSelection *
select_by(const char *text)
{
  g_autoptr(FwFilter) filter = fw_filter_parse(text, NULL, NULL);

  g_assert_nonnull(filter);
  return fw_selection_new(profile, filter, NULL);
}

static void
assert_tree(FwTreeOptions options, const char *expected)
{
  g_autoptr(FwSelection) selection = select_by("");
  g_autoptr(FwTree) tree = fw_tree_new(selection, options);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint32 node = 0; (node = fw_tree_next(tree, node));) {
    g_autofree char *clause = fw_tree_path_clause(tree, node);
    g_autoptr(FwSelection) under = clause ? select_by(clause) : NULL;

    g_string_append_printf(text, "%s%s=%u", text->len ? " " : "", fw_tree_label(tree, node),
                           (guint)fw_tree_total(tree, node).samples);
    g_assert_true(options.outline.collapse_recursion ||
                  (under && under->n_samples == fw_tree_total(tree, node).samples));
  }
  g_assert_cmpstr(text->str, ==, expected);
}

static void
test_trees(void)
{
  assert_tree((FwTreeOptions){{FW_GROUP_BY_NAME}},
              "io=40 [truncated]=10 f*=10 main=30 g=30 ui=60 main=60 f*=50 f*=20 g=20");
  assert_tree((FwTreeOptions){{FW_GROUP_BY_PROCESS}},
              "ui (100)=100 [truncated]=10 f*=10 main=90 f*=50 f*=20 g=20 g=30");
  assert_tree((FwTreeOptions){{FW_GROUP_NONE, .bottom_up = TRUE}},
              "f*=40 [truncated]=10 main=30 g=50 f*=20 f*=20 main=20 main=30 main=10");
  assert_tree((FwTreeOptions){{FW_GROUP_NONE, .collapse_recursion = TRUE}},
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

static void
assert_rows(FwTable *given, guint name, guint count, const char *expected)
{
  g_autoptr(FwTable) table = given;
  g_autoptr(GString) text = g_string_new(NULL);
  FwCell cells[FW_MAX_COLUMNS];

  for (guint row = 0; row < table->n_rows; row++) {
    table->kind->get_row(table, row, cells);
    g_string_append_printf(text, "%s%s=%u", row ? " " : "", cells[name].text,
                           (guint)cells[count].number);
  }
  g_assert_cmpstr(text->str, ==, expected);
}

static void
test_functions(void)
{
  g_autoptr(FwSelection) selection = select_by("");
  g_autoptr(FwTable) table = fw_functions_table(selection);
  g_autofree guint32 *by_total = fw_table_order(table, 3, TRUE);

  assert_rows(fw_table_ref(table), 6, 2, "g=50 f*=40 main=10");
  assert_rows(fw_table_ref(table), 6, 5, "g=50 f*=60 main=90");
  assert_rows(fw_neighbours_table(selection, fw_functions_symbol(table, 1), FALSE), 3, 2,
              "main=50 f*=20");
  assert_rows(fw_neighbours_table(selection, fw_functions_symbol(table, 2), TRUE), 3, 2,
              "f*=50 g=30");
  assert_rows(fw_threads_table(selection), 7, 2, "ui=60 io=40");
  assert_rows(fw_lines_table(selection), 5, 2, "g=50 f*=40 main=10");
  g_assert_cmpmem(by_total, 3 * sizeof *by_total, ((guint32[]){2, 1, 0}), 3 * sizeof *by_total);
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

static void
test_activity(void)
{
  g_autofree char *clause = fw_time_clause(50123456, 70123456);
  g_autoptr(FwSelection) selection = select_by(clause);
  g_autoptr(FwActivity) activity = fw_activity_new(selection);
  guint all[2] = {0}, selected[2] = {0};

  g_assert_cmpstr(clause, ==, "time in 0.0501s..0.0702s");
  g_assert_cmpuint(activity->n_lanes, ==, 2);
  for (guint i = 0; i < 2 * FW_ACTIVITY_BINS; i++) {
    all[i % 2] += activity->lanes[i % 2].all[i / 2];
    selected[i % 2] += activity->lanes[i % 2].selected[i / 2];
  }
  g_assert_true(all[0] == 60 && all[1] == 40 && selected[0] == 9 && selected[1] == 11);
}

static void
test_flame_boxes(void)
{
  g_autoptr(FwSelection) selection = select_by("");
  g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){0});
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1000, 200);
  cairo_t *cr = cairo_create(surface);
  FwFlame flame = {tree};

  for (guint round = 0; round < 2; round++) {
    g_auto(FwPen) pen = {0};
    const FwBox *box;

    fw_pen_init(&pen, cr, &(FwStyle){0});
    fw_flame_paint(&flame, &pen, 1000, 200);
    box = fw_boxes_find(pen.boxes, 450, 200 - 3.5 * FW_FLAME_ROW);
    g_assert_cmpstr(fw_tree_label(tree, box->item), ==, "f*");
    g_assert_cmpfloat(box->width, ==, round ? 1000 : 500);
    flame.zoom = box->item;
  }
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
}

static void
test_short_names(void)
{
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
  g_test_add_func("/analysis/summary", test_summary);
  g_test_add_func("/analysis/activity", test_activity);
  g_test_add_func("/analysis/flame-boxes", test_flame_boxes);
  g_test_add_func("/analysis/short-names", test_short_names);
  return support_run(NULL);
}
