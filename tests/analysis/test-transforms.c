/* Transforms, pools, comparisons, search and the filters of boxes, on sessions with known stacks.
 */
#include "analysis/calls/tree.h"
#include "session/session.h"
#include "tests/support/script.h"
#include "tests/support/support.h"

#define TEMPLATE_LINE "1 t|main|std::vector<Order, std::allocator<Order>>::push_back"
#define ROWS(keys) " --format json | jq -r 'map([" keys "] | join(\"=\")) | join(\" \")'"

/* Functions whose names start with "lib" move to libx.so, and those with "inl" become inlined. */
static void
make_session(const char *path, const char *const *lines)
{
  script_session(path, lines);
  shell("sqlite3 %s \"INSERT INTO dso (id, name, path, is_kernel, was_read) "
        "VALUES (2, 'libx.so', '/lib/libx.so', 0, 0);"
        "UPDATE symbol SET dso_id = 2 WHERE name GLOB 'lib*';"
        "UPDATE frame SET inlined = 1 WHERE symbol_id IN "
        "(SELECT id FROM symbol WHERE name GLOB 'inl*')\"",
        path);
}

static FwSelection *
open_all(const char *path)
{
  g_autoptr(FwProfile) profile = fw_session_load(path, NULL, NULL);

  g_assert_nonnull(profile);
  return fw_selection_new(profile, NULL, NULL);
}

/* Each node's label and samples, depth first. It also checks the filter of each. */
static void
assert_tree(const FwTree *tree, const char *expected)
{
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint32 node = fw_tree_next(tree, 0); node != 0; node = fw_tree_next(tree, node)) {
    guint samples = fw_tree_total(tree, node).samples;
    g_autofree char *clause = NULL;
    g_autoptr(FwFilter) filter = NULL;
    g_autoptr(FwSelection) under = NULL;

    g_string_append_printf(text, "%s=%u ", fw_tree_label(tree, node), samples);
    if (tree->is_gone)
      continue;
    clause = fw_tree_path_clause(tree, node);
    g_assert_nonnull(clause);
    filter = fw_filter_parse(clause, NULL, NULL);
    under = fw_selection_new(tree->selection->profile, filter, NULL);
    g_assert_cmpuint(under->n_samples, ==, samples);
  }
  if (expected)
    g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static void
assert_transformed(FwTransformKind kind, const char *name, gboolean bottom_up, const char *expected)
{
  g_autoptr(FwSelection) selection = open_all("calls");
  g_autoptr(FwTransforms) transforms = fw_transforms_with(NULL, kind, name);
  FwTreeOptions options = {.outline = {.grouping = FW_GROUP_NONE, .bottom_up = bottom_up}};
  g_autoptr(FwTree) untransformed = fw_tree_new(selection, options);
  g_autoptr(FwTree) tree = NULL;

  /* The outline that the profile has cached for that one must not be taken for this one. */
  assert_tree(untransformed, NULL);
  fw_selection_transform(selection, transforms);
  tree = fw_tree_new(selection, options);
  assert_tree(tree, expected);
}

static void
test_trees(void)
{
  assert_transformed(FW_MERGE_FUNCTION, "wrap", FALSE,
                     "main=31 lib_sort=28 lib_step=24 cmp=16 lib_len=16 work=2");
  assert_transformed(FW_COLLAPSE_LIBRARY, "libx.so", FALSE,
                     "main=31 lib_sort=12 wrap=19 lib_sort=16 cmp=16 lib_len=16 work=2");
  assert_transformed(FW_COLLAPSE_LIBRARY, "/lib/libx.so", TRUE,
                     "lib_len=16 cmp=16 lib_sort=16 wrap=16 main=16 lib_sort=12 main=12 "
                     "work=2 wrap=2 main=2 wrap=1 main=1");
}

static void
test_command_line(void)
{
  const char *both = "--merge-function wrap --collapse-library libx.so";

  g_assert_cmpstr(shell("flamewatch-cli report calls --view functions %s" ROWS(
                            ".symbol, .self_samples, .total_samples"),
                        both),
                  ==, "lib_len=16=16 lib_sort=12=28 work=2=2 main=1=31 cmp=0=16");
  g_assert_cmpstr(shell("flamewatch-cli export calls --format folded -o - %s", both), ==,
                  "t;main 1\nt;main;lib_sort 12\nt;main;lib_sort;cmp;lib_len 16\nt;main;work 2");
  g_assert_cmpstr(shell("flamewatch-cli export calls --format pprof -o - %s | zcat | "
                        "grep -aoE 'lib_s(ort|tep)'",
                        both),
                  ==, "lib_sort");
  g_assert_cmpstr(shell("flamewatch-cli diff old new --merge-function gone" ROWS(
                      ".symbol, .self_change / 1e6")),
                  ==, "main=-20 work=-5 deep=-4 fresh=3");
  expect_failure("*no function “nope”*",
                 "flamewatch-cli report calls --view functions --merge-function nope");
  expect_failure("*no binary “nope”*", "flamewatch-cli diff old new --collapse-library nope");
  expect_failure("*do not change the view threads*",
                 "flamewatch-cli report calls --view threads %s", both);
}

static void
test_pools(void)
{
  g_autoptr(FwSelection) selection = NULL;
  g_autoptr(FwTree) tree = NULL;

  script_session("pool",
                 (const char *const[]){"1 w-1|run", "2 w-12|run", "4 w-io|run", "8 cc1|run", NULL});
  selection = open_all("pool");
  tree = fw_tree_new(selection, (FwTreeOptions){.outline.grouping = FW_GROUP_BY_POOL});
  assert_tree(tree, "cc1=8 run=8 w-*=3 run=3 w-io=4 run=4");
}

/* Each function is in several places, so a filter by function would keep too much. */
static void
test_filters_of_boxes(void)
{
  g_autofree char *arguments = g_strnfill(3000, 'T');
  g_autofree char *long_line =
      g_strdup_printf("32 t|main|a<%s>::x|b<%s>::y|f", arguments, arguments);
  g_autoptr(FwSelection) selection = NULL;

  make_session("boxes",
               (const char *const[]){"1 t|main|inl_a|f", "2 t|main|f|f|g", "4 t|main|g|f",
                                     "8 t|main|inl_b|f|g", "16 t|main|f", long_line, NULL});
  selection = open_all("boxes");
  for (int bits = 0; bits < 8; bits++) {
    FwOutlineOptions options = {
        .bottom_up = (bits & 1) != 0,
        .collapse_recursion = (bits & 2) != 0,
        .hide_inlined = (bits & 4) != 0,
    };
    g_autoptr(FwTree) tree = fw_tree_new(selection, (FwTreeOptions){.outline = options});

    assert_tree(tree, NULL);
  }
}

static guint
count_found(const FwTree *tree, const char *text)
{
  FwWeight matched;

  g_free(fw_tree_search(tree, text, &matched));
  return matched.samples;
}

static void
test_search(void)
{
  g_autoptr(FwSelection) selection = NULL;
  g_autoptr(FwTree) tree = NULL;
  g_autofree guint8 *matches = NULL;
  FwTreeMatch match = {0};
  FwWeight matched;

  script_session("names",
                 (const char *const[]){TEMPLATE_LINE, "2 t|main|place_order",
                                       "4 t|[truncated]|place_order", "8 t|main|operator[]", NULL});
  selection = open_all("names");
  tree = fw_tree_new(selection, (FwTreeOptions){0});
  g_assert_cmpuint(count_found(tree, "ORDER"), ==, 6);
  g_assert_cmpuint(count_found(tree, "vector<Order"), ==, 1);
  g_assert_cmpuint(count_found(tree, "vector<…>::push"), ==, 1);
  g_assert_cmpuint(count_found(tree, "^place|back$"), ==, 7);
  g_assert_cmpuint(count_found(tree, "[truncated]"), ==, 4);
  g_assert_cmpuint(count_found(tree, "operator["), ==, 8);
  g_assert_cmpuint(count_found(tree, "(main"), ==, 0);

  /* The matches have 4, 2 and 1 samples. */
  matches = fw_tree_search(tree, "^place|back$", &matched);
  for (guint i = 0; i < 4; i++) {
    match = fw_tree_step_match(tree, matches, match.node, FALSE);
    g_assert_cmpuint(match.position, ==, i % 3 + 1);
    g_assert_cmpuint(fw_tree_total(tree, match.node).samples, ==, 4 >> (i % 3));
  }
  for (guint position = 3; position > 0; position--) {
    match = fw_tree_step_match(tree, matches, match.node, TRUE);
    g_assert_cmpuint(match.position, ==, position);
    g_assert_cmpuint(fw_tree_total(tree, match.node).samples, ==, 8 >> position);
  }
}

static void
test_vanished(void)
{
  g_autoptr(FwSelection) before = open_all("old");
  g_autoptr(FwSelection) after = open_all("new");
  g_autoptr(FwTree) tree = NULL;

  after->baseline = fw_selection_ref(before);
  /* The threads have other numbers in the two, which must not make everything vanish. */
  tree = fw_tree_new(after, (FwTreeOptions){.outline.grouping = FW_GROUP_BY_THREAD});
  assert_tree(tree->vanished, "ui=24 main=24 gone=24 deep=4");
}

static void
test_comparing(void)
{
  /* “work” fell from 15 ms to 10 ms, and yet its share rose. */
  assert_matches(shell("flamewatch-cli diff old new --shares | grep work"), "*+38.5*38.5%*76.9%*");
  g_assert_cmpstr(shell("flamewatch-cli diff old new --shares | grep work | grep -c ms || true"),
                  ==, "0");

  g_assert_cmpstr(shell("flamewatch-cli diff old new --filter 'tid == 100'" ROWS(
                      ".symbol, .total_before / 1e6, .total_after / 1e6")),
                  ==, "work=15=10 main=15=10");
  assert_matches(shell("flamewatch-cli diff old new --filter 'pid == 100' 2>&1 >/dev/null"),
                 "*Compared with: old · *");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  make_session("calls",
               (const char *const[]){"1 t|main|wrap", "2 t|main|wrap|work", "4 t|main|lib_sort",
                                     "8 t|main|lib_sort|lib_step",
                                     "16 t|main|wrap|lib_sort|lib_step|cmp|lib_len", NULL});
  script_session("old", (const char *const[]){"20 ui|main|gone", "4 ui|main|gone|deep",
                                              "15 io|main|work", NULL});
  script_session("new", (const char *const[]){"10 io|main|work", "3 ui|main|fresh", NULL});
  shell("sqlite3 old 'UPDATE task SET pid = pid + 400, tid = tid + 400'");
  g_test_add_func("/transforms/trees", test_trees);
  g_test_add_func("/transforms/command-line", test_command_line);
  g_test_add_func("/transforms/pools", test_pools);
  g_test_add_func("/transforms/filters-of-boxes", test_filters_of_boxes);
  g_test_add_func("/transforms/search", test_search);
  g_test_add_func("/transforms/vanished", test_vanished);
  g_test_add_func("/transforms/comparing", test_comparing);
  return support_run(NULL);
}
