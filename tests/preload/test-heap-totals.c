/* A command's heap, against a workload whose blocks are known, and against heaptrack. */
#include "tests/support/support.h"

#include <math.h>

#define RECORD "flamewatch-cli record --force -o s "
#define BLOCKS "FROM samples WHERE event = 'heap' AND symbol = '%s'"
#define OPERATORS SOURCE_ROOT "/tests/workloads/languages/operators.cpp"
#define SQLITE                                                                                     \
  "sqlite3 :memory: '.parameter set @rows 20000' '.read " SOURCE_ROOT "/tests/workloads/rows.sql'"

/* The number and the bytes of a site's blocks, and the bytes of those that were never freed. */
static const char *
sums_of(const char *site)
{
  return sql("s", "SELECT count(*), sum(period), sum(iif(freed_ns ISNULL, size, 0)) " BLOCKS, site);
}

/* The sum of a column of the table of sites. */
static gint64
reported(const char *key, const char *filter)
{
  return shell_number("flamewatch-cli report s --view allocations -n 100000 --format json --filter "
                      "'%s' | jq '[.. | .%s? // 0] | add'",
                      filter, key);
}

static void
test_known(gconstpointer library)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--env LD_PRELOAD=%s --heap=1 -- sh -c 'ledger known; true'", (const char *)library);
  g_assert_cmpstr(sums_of("leak"), ==, "500|150000|150000");
  g_assert_cmpstr(sums_of("churn"), ==, "10000|480000|0");
  g_assert_cmpstr(sums_of("grow"), ==, "60|2097088|0");
  g_assert_cmpstr(sums_of("hold"), ==, "2000|8192000|0");
  /* The child has freed only its own copy. */
  g_assert_cmpstr(sums_of("bequeath"), ==, "1|7000|7000");
  g_assert_cmpstr(sums_of("map"), ==, "2|6291456|2097152");
  g_assert_cmpstr(sql("s", "SELECT count(DISTINCT tid), count(DISTINCT pid) " BLOCKS, "leak"), ==,
                  "5|2");

  /* The peak is when all threads hold their blocks. */
  g_assert_cmpint(reported("peak_bytes", "symbol ~ \"leak\" || symbol ~ \"hold\" || symbol ~ "
                                         "\"grow\" || symbol ~ \"churn\""),
                  ==, 8192000 + 120000);
  g_assert_cmpint(reported("end_bytes", "symbol == \"leak\" || symbol == \"map\""), ==,
                  150000 + 2097152);
}

static void
test_operators(gconstpointer library)
{
  if (skip_unless_root())
    return;
  if (!g_file_test("operators.o", G_FILE_TEST_EXISTS))
    shell("g++ -std=c++17 -g -fno-builtin -w -c " OPERATORS);
  shell("g++ -o operators operators.o -Wl,-z,now,--no-as-needed -l:%s", (const char *)library);
  shell(RECORD "--heap=1 -- ./operators");
  g_assert_cmpstr(sql("s", "SELECT count(*), sum(period), sum(iif(freed_ns ISNULL, size, 0)) FROM "
                           "samples WHERE event = 'heap' AND data_object GLOB 'heap: every_form*'"),
                  ==, "10|1760|320");
  /* What the allocator maps is not counted again. */
  g_assert_cmpstr(sql("s", "SELECT data_object FROM samples WHERE size > 500000"), ==, "");
}

/* The sum of heaptrack's costs of this @type, under main(). Before that, it has blocks of its own.
 */
static gint64
heaptrack_sum(const char *type)
{
  return shell_number("heaptrack_print -f theirs.* --flamegraph-cost-type %s -F stacks >/dev/null "
                      "&& awk '/__libc_start_call_main/ {sum += $NF} END {print sum + 0}' stacks",
                      type);
}

static void
test_agrees_with_heaptrack(void)
{
  const char *under_main = "stack == \"__libc_start_call_main\"";

  if (skip_unless_root())
    return;
  shell("heaptrack -o theirs " SQLITE " >/dev/null");
  shell(RECORD "--heap=1 -- " SQLITE " >/dev/null");
  g_assert_cmpint(sql_number("s", "SELECT lost FROM events WHERE name = 'heap'"), ==, 0);
  g_assert_cmpint(heaptrack_sum("allocations"), >, 10000);
  g_assert_cmpint(reported("count", under_main), ==, heaptrack_sum("allocations"));
  g_assert_cmpint(reported("peak_bytes", under_main), ==, heaptrack_sum("peak"));
}

/* Each child draws with a seed of its own. The mean of their estimates must be within four standard
 * errors of the truth, and these are small enough for a bias of a few percent to show. */
static void
test_unbiased(void)
{
  static const struct {
    int size, count;
  } kinds[] = {{24, 20000}, {3000, 200}, {100000, 10}};
  const int n_children = 400;
  const double mean_bytes = 65536;

  if (skip_unless_root())
    return;
  shell("FLAMEWATCH_HEAP_SEED=1 " RECORD "--heap=64K -- ledger mix %d", n_children);
  for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
    double n_blocks = (double)kinds[i].count * n_children;
    double chance = -expm1(-kinds[i].size / mean_bytes);
    double error = sqrt((1 - chance) / (chance * n_blocks));
    gint64 estimate =
        sql_number("s", "SELECT sum(period) " BLOCKS " AND size = %d", "churn", kinds[i].size);

    g_assert_cmpfloat(error, <, 0.02);
    g_assert_cmpfloat_with_epsilon((double)estimate / (n_blocks * kinds[i].size), 1, 4 * error);
  }
  g_assert_cmpint(sql_number("s",
                             "SELECT count(DISTINCT n) FROM (SELECT count(*) AS n " BLOCKS
                             " GROUP BY pid)",
                             "churn"),
                  >, 10);
  assert_matches(shell("flamewatch-cli report s --view allocations"), "*estimates*");
}

/* The library's work is in no function of the program's, and the summary says how much it is. */
static void
test_own_time(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-F 4000 --allocations=16 -- ledger mix 60");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol = '[flamewatch]'"), >,
                  20);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM stack_frames WHERE dso GLOB "
                                  "'*libflamewatch-heap*' AND symbol != '[flamewatch]'"),
                  ==, 0);
  assert_matches(shell("flamewatch-cli report s"), "*Following the heap*%*");
}

static void
test_with_other_events(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap=1 --waits --mem=decoded -- ledger churn 200000");
  g_assert_cmpint(sql_number("s", "SELECT count(*) " BLOCKS, "run_churn"), ==, 200000);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE wait_reason = 'sleep'"), ==,
                  200);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM resident_sizes WHERE bytes > 1000000"), >,
                  0);
}

int
main(int argc, char **argv)
{
  static const char *const allocators[] = {"libc.so.6", "libjemalloc.so.2",
                                           "libtcmalloc_minimal.so.4", "libmimalloc.so.2"};

  support_init(&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS(allocators); i++) {
    g_autofree char *known = g_strconcat("/heap-totals/known/", allocators[i], NULL);
    g_autofree char *operators = g_strconcat("/heap-totals/operators/", allocators[i], NULL);

    g_test_add_data_func(known, allocators[i], test_known);
    g_test_add_data_func(operators, allocators[i], test_operators);
  }
  g_test_add_func("/heap-totals/agrees-with-heaptrack", test_agrees_with_heaptrack);
  g_test_add_func("/heap-totals/unbiased", test_unbiased);
  g_test_add_func("/heap-totals/own-time", test_own_time);
  g_test_add_func("/heap-totals/with-other-events", test_with_other_events);
  return support_run(NULL);
}
