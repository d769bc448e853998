/* The heap under the simulator, against a workload whose blocks are known. */
#include "tests/support/support.h"

#include <math.h>

#define SIMULATE "flamewatch-cli record --force -o s --mem=simulated --caches 32K,256K,4M "
#define OPERATORS SOURCE_ROOT "/tests/workloads/languages/operators.cpp"
#define BLOCKS "FROM samples WHERE event = 'heap' AND data_object GLOB 'heap: %s *'"

/* The number and the bytes of a site's blocks, and the same of those that were never freed. */
static const char *
sums_of(const char *site)
{
  return sql("s",
             "SELECT count(*), sum(period), count(*) - count(freed_ns), "
             "sum(iif(freed_ns ISNULL, size, 0)) " BLOCKS,
             site);
}

static void
test_every_block(void)
{
  shell(SIMULATE "--heap=1 -- simulated-heap known");
  g_assert_cmpstr(sums_of("leak"), ==, "100|4000|100|4000");
  g_assert_cmpstr(sums_of("grow"), ==, "10|5500|1|1000");
  g_assert_cmpstr(sums_of("align"), ==, "3|896|0|0");
  g_assert_cmpstr(sums_of("churn"), ==, "6000|288000|0|0");
  g_assert_cmpstr(sums_of("map"), ==, "3|6291456|1|2097152");
  g_assert_cmpstr(sums_of("before_fork"), ==, "1|5000|1|5000");
  g_assert_cmpstr(sums_of("in_child"), ==, "1|7000|1|7000");
  g_assert_cmpstr(sums_of("peak"), ==, "8|8388608|0|0");
  g_assert_cmpstr(sql("s", "SELECT count(DISTINCT tid), comm " BLOCKS, "churn"), ==,
                  "3|simulated-heap");
  /* Neither the threads' stacks nor the allocator's own mappings count. */
  g_assert_cmpint(
      sql_number("s", "SELECT count(*) FROM samples WHERE event = 'heap' AND size > 100000"), ==,
      3 + 8);
}

static void
assert_estimate(const char *site, double truth, double mean_bytes)
{
  double estimate = (double)sql_number("s", "SELECT sum(period) " BLOCKS, site);

  /* Five standard errors. */
  g_assert_cmpfloat_with_epsilon(estimate / truth, 1, 5 / sqrt(truth / mean_bytes));
}

/* Blocks far below the rate, and blocks above it. */
static void
test_drawn(void)
{
  shell(SIMULATE "--heap=4K -- simulated-heap churn");
  assert_estimate("churn", 200000 * 48, 4096);
  assert_estimate("churn_larger", 2000 * 6000, 4096);
  g_assert_cmpint(sql_number("s", "SELECT DISTINCT period " BLOCKS, "churn"), ==,
                  lround(48 / -expm1(-48 / 4096.0)));
  g_assert_cmpint(sql_number("s", "SELECT DISTINCT period " BLOCKS, "churn_larger"), ==,
                  lround(6000 / -expm1(-6000 / 4096.0)));
}

static void
test_filter(void)
{
  shell(SIMULATE "--heap=1 --filter 'size == 40' -- simulated-heap known");
  g_assert_cmpstr(sql("s", "SELECT count(*), max(size) FROM samples WHERE event = 'heap'"), ==,
                  "100|40");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE event != 'heap'"), >, 0);
}

/* The first function of each site that has a finding of this @kind. */
static const char *
subjects_of(const char *kind)
{
  return shell("flamewatch-cli report s --view findings --format json | jq -r '.. | objects | "
               "select(.kind == \"%s\") | .subject | split(\" \")[1]'",
               kind);
}

/* The blocks of crumbs() are too small to be named, so nothing may be said of their use. */
static void
test_bytes_beside_accesses(void)
{
  shell(SIMULATE "--heap -- simulated-heap uses");
  g_assert_cmpstr(
      shell("flamewatch-cli report s --view allocations --format json | jq -r '.. | objects | "
            "select(.site) | (.site | split(\" \")[0]) + \": \" + .access_verdict' | sort"),
      ==, "crumbs: not followed\nlook_up: accessed\nreserve: no sampled access\nstream: accessed");
  g_assert_cmpstr(subjects_of("idle-memory"), ==, "reserve");
  g_assert_cmpstr(subjects_of("small-site-misses"), ==, "look_up");
}

static void
test_allocator(gconstpointer library)
{
  if (!g_file_test("operators.o", G_FILE_TEST_EXISTS))
    shell("g++ -std=c++17 -g -fno-builtin -w -c " OPERATORS);
  shell("g++ -o operators operators.o -Wl,--no-as-needed -l:%s", (const char *)library);
  shell(SIMULATE "--heap=1 -- ./operators");
  g_assert_cmpstr(sums_of("every_form*"), ==, "10|1760|1|320");
  /* What the allocator maps is not counted again. */
  g_assert_cmpstr(sql("s", "SELECT data_object FROM samples WHERE size > 500000"), ==, "");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/simulated-heap/every-block", test_every_block);
  g_test_add_func("/simulated-heap/drawn", test_drawn);
  g_test_add_func("/simulated-heap/filter", test_filter);
  g_test_add_func("/simulated-heap/bytes-beside-accesses", test_bytes_beside_accesses);
  g_test_add_data_func("/simulated-heap/glibc", "libc.so.6", test_allocator);
  g_test_add_data_func("/simulated-heap/jemalloc", "libjemalloc.so.2", test_allocator);
  g_test_add_data_func("/simulated-heap/tcmalloc", "libtcmalloc_minimal.so.4", test_allocator);
  g_test_add_data_func("/simulated-heap/mimalloc", "libmimalloc.so.2", test_allocator);
  return support_run(NULL);
}
