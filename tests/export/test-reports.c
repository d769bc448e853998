/* The call tree, the tables by binary and by process, sorting and units, as `report` prints them.
 */
#include "tests/support/script.h"
#include "tests/support/support.h"

#define REPORT "flamewatch-cli report "
#define TREE "[.depth, .symbol, .total_samples, .self_samples]"
#define FUNCTIONS "[.symbol, .self_samples, .total_samples]"

/* The rows of a report, each as the @fields of jq joined by spaces, and separated by commas. */
static const char *
rows(const char *arguments, const char *fields)
{
  return shell(REPORT "%s --format json | jq -r 'map(%s | join(\" \")) | join(\", \")'", arguments,
               fields);
}

/* "less" is always inlined. "qsort" and "copy" are in a library, which calls back into the program.
 * The thread "child" is a process of its own. */
static void
write_session(void)
{
  script_session("s", (const char *[]){"2 ui|main", "10 ui|main|rank|less", "1 ui|main|rank",
                                       "4 ui|main|qsort|order|copy", "3 io|main|qsort",
                                       "5 child|apply|copy", "1 child", NULL});
  sql("s",
      "UPDATE frame SET inlined = 1 WHERE symbol_id = (SELECT id FROM symbol WHERE name = 'less')");
  sql("s", "INSERT INTO dso(id, name, path, is_kernel, was_read) "
           "VALUES (2, 'libc.so', '/lib/libc.so', 0, 1)");
  sql("s", "UPDATE symbol SET dso_id = 2 WHERE name IN ('qsort', 'copy')");
  sql("s", "UPDATE task SET pid = tid WHERE comm = 'child'");
}

static void
test_tree(void)
{
  g_assert_cmpstr(rows("s --view tree", TREE), ==,
                  "0 main 20 2, 1 rank 11 1, 2 less 10 10, 1 qsort 7 3, 2 order 4 0, 3 copy 4 4, "
                  "0 apply 5 0, 1 copy 5 5");
  g_assert_cmpstr(rows("s --view tree --bottom-up --min-percent 16", TREE), ==,
                  "0 less 10 10, 1 rank 10 0, 2 main 10 0, 0 copy 9 9, 1 apply 5 0");
  g_assert_cmpstr(rows("s --view tree --group thread --min-percent 30 --hide-inlined", TREE), ==,
                  "0 ui (100) 17 0, 1 main 17 2, 2 rank 11 11");
  g_assert_cmpstr(shell(REPORT "s --view tree --format json | jq -r 'INDEX(.id) as $rows | "
                               "map($rows[.parent | tostring].symbol // \"-\") | join(\" \")'"),
                  ==, "- main rank main qsort order - apply");
  assert_matches(shell(REPORT "s --view tree"),
                 "*76.9%*prog     main\n*prog       rank\n*prog         less\n*below 0.5%*");
  expect_failure("*--bottom-up is for the call tree*", REPORT "s --view functions --bottom-up");
  expect_failure("*from 0 to 100*", REPORT "s --view tree --min-percent nan");
}

static void
test_hide_inlined(void)
{
  assert_matches(rows("s --view functions", FUNCTIONS), "less 10 10, copy 9 9, *rank 1 11*");
  g_assert_cmpstr(rows("s --view functions --hide-inlined", FUNCTIONS), ==,
                  "rank 11 11, copy 9 9, qsort 3 7, main 2 20, apply 0 5, order 0 4");
  expect_failure("*--hide-inlined is for --view tree*", REPORT "s --view threads --hide-inlined");
}

static void
test_binaries_and_processes(void)
{
  g_assert_cmpstr(rows("s --view binaries", "[.dso, .self_samples, .total_samples]"), ==,
                  "prog 13 25, libc.so 12 12, [unknown] 1 1");
  g_assert_cmpstr(rows("s --view processes", "[.pid, .comm, .threads, .samples]"), ==,
                  "100 ui 2 20, 102 child 1 6");
  g_assert_cmpstr(rows("s --view processes --filter 'tid == 101'", "[.pid, .comm, .threads]"), ==,
                  "100 ui 1");
}

static void
test_limit_of_summary(void)
{
  assert_matches(shell(REPORT "s -n 2"), "*less*copy*… and 5 more rows*");
}

static void
test_sort(void)
{
  g_assert_cmpstr(rows("s --view functions --sort total", "[.symbol]"), ==,
                  "main, rank, less, copy, qsort, apply, order");
  g_assert_cmpstr(rows("s --view functions --sort symbol", "[.symbol]"), ==,
                  "apply, copy, less, main, order, qsort, rank");
  g_assert_cmpstr(rows("s --view threads --sort tid --reverse", "[.tid]"), ==, "102, 101, 100");
  g_assert_cmpstr(rows("s --view tree --sort Function", "[.depth, .symbol]"), ==,
                  "0 apply, 1 copy, 0 main, 1 qsort, 2 order, 3 copy, 1 rank, 2 less");
  /* The limit applies after sorting. */
  assert_matches(shell(REPORT "s --view functions --sort total -n 1"), "*main*and 6 more rows");
  assert_matches(shell("flamewatch-cli diff s s --filter-a 'tid == 100' --sort function -n 1"),
                 "*apply*");
  expect_failure("*no column “size”*self_percent, self_cost*",
                 REPORT "s --view functions --sort size");
  expect_failure("*--sort is for a table*", REPORT "s --sort total");
  expect_failure("*--reverse needs a column*", REPORT "s --view functions --reverse");
}

/* People get units and their language. Programs get plain numbers and keywords. */
static void
test_units(void)
{
  shell("cp s cycles");
  sql("cycles", "UPDATE event SET name = 'cycles:u', unit = NULL");
  assert_matches(shell(REPORT "cycles --view functions"), "*10.0 M cycles*less*always*");
  assert_matches(rows("cycles --view functions", "[.self_cost, .inlined]"), "10000000 always, *");
  sql("cycles", "UPDATE event SET name = 'r21d0'");
  assert_matches(shell(REPORT "cycles --view processes"), "*20.0 M events*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  write_session();
  g_test_add_func("/reports/tree", test_tree);
  g_test_add_func("/reports/limit-of-summary", test_limit_of_summary);
  g_test_add_func("/reports/hide-inlined", test_hide_inlined);
  g_test_add_func("/reports/binaries-and-processes", test_binaries_and_processes);
  g_test_add_func("/reports/sort", test_sort);
  g_test_add_func("/reports/units", test_units);
  return support_run(NULL);
}
