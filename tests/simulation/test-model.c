/* The cache model, against workloads whose levels are known, and against cachegrind. */
#include "tests/support/support.h"

#define SIMULATE "flamewatch-cli record --force -o s --mem=simulated --caches 32K,256K,4M "
#define CACHEGRIND                                                                                 \
  FW_VALGRIND " --tool=cachegrind --cache-sim=yes --D1=32768,8,64 --LL=4194304,16,64 "             \
              "--cachegrind-out-file=counts "

static double
accesses(const char *condition)
{
  return (double)sql_number("s", "SELECT ifnull(sum(period), 0) FROM samples WHERE %s", condition);
}

static double
share(const char *whole, const char *part)
{
  g_autofree char *both = g_strdup_printf("(%s) AND (%s)", whole, part);

  g_assert_cmpfloat(accesses(whole), >, 0);
  return accesses(both) / accesses(whole);
}

/* The accesses of the samples that a filter selects. */
static double
filtered_accesses(const char *filter)
{
  return (double)shell_number("flamewatch-cli report s --view samples --format json --filter '%s' "
                              "2>/dev/null | jq '[.[].period] | add // 0'",
                              filter);
}

static void
assert_near(double ours, double truth, double tolerance)
{
  g_test_message("%.0f against %.0f: %+.2f%%", ours, truth, 100 * (ours / truth - 1));
  g_assert_cmpfloat_with_epsilon(ours / truth, 1, tolerance);
}

typedef struct {
  guint kibibytes;
  const char *level;
} Chase;

static void
test_chase(gconstpointer data)
{
  const Chase *chase = data;
  g_autofree char *is_there = g_strdup_printf("mem_lvl = '%s'", chase->level);
  double there;

  shell(SIMULATE "-- caches chase %u", chase->kibibytes);
  there = share("symbol = 'chase' AND mem_op = 'load'", is_there);
  g_test_message("%.2f%% in %s", 100 * there, chase->level);
  g_assert_cmpfloat(there, >=, 0.95);
  assert_near(accesses("symbol = 'chase'"), 4000000, 0.03);
}

/* The same working set is in another level on another CPU. The sizes need not be powers of two. */
static void
test_other_caches(void)
{
  shell("flamewatch-cli record --force -o s --caches '48k, 1.25 MiB, 30M/12' -- caches chase 1024");
  g_assert_cmpfloat(share("symbol = 'chase'", "mem_lvl = 'l2'"), >=, 0.95);
  g_assert_cmpstr(sql("s", "SELECT value FROM meta WHERE key = 'caches'"), ==,
                  "49152/12,1310720/8,31457280/12");
}

/* The sum of two of cachegrind's totals, such as its reads and its writes. */
static double
cachegrind_total(const char *first, const char *second)
{
  return (double)shell_number(
      "awk '/^events:/ {for (i = 2; i <= NF; i++) column[$i] = i} "
      "/^summary:/ {printf \"%%.0f\", $column[\"%s\"] + $column[\"%s\"]}' counts",
      first, second);
}

static void
test_against_cachegrind(gconstpointer data)
{
  const char *command = data;

  shell("head -c 400000 \"$(command -v perf)\" >input");
  shell(CACHEGRIND "%s >/dev/null", command);
  shell(SIMULATE "-- %s >/dev/null", command);
  assert_near((double)sql_number("s", "SELECT count FROM events"), cachegrind_total("Dr", "Dw"),
              0.01);
  assert_near(accesses("TRUE"), cachegrind_total("Dr", "Dw"), 0.03);
  assert_near(accesses("mem_lvl != 'l1'"), cachegrind_total("D1mr", "D1mw"), 0.03);
  assert_near(accesses("mem_lvl = 'ram'"), cachegrind_total("DLmr", "DLmw"), 0.03);
}

static void
test_prefetching_and_tlb(void)
{
  shell(SIMULATE "-- caches stream");
  g_assert_cmpfloat(share("symbol = 'stream'", "mem_lvl = 'ram' AND prefetched"), >, 0.97);
  g_assert_cmpfloat(share("symbol = 'scatter'", "mem_lvl = 'ram' AND NOT prefetched"), >, 0.97);
  g_assert_cmpfloat(filtered_accesses("prefetched"), ==, accesses("prefetched"));

  /* In order, one line in 64 starts a page. At random, the TLB holds 1,536 of the 4,096 pages. */
  g_assert_cmpfloat(filtered_accesses("symbol == \"stream\", mem_dtlb == walk"), <,
                    0.1 * accesses("symbol = 'stream'"));
  g_assert_cmpfloat(filtered_accesses("symbol == \"scatter\", mem_dtlb == walk"), >,
                    0.45 * accesses("symbol = 'scatter'"));
}

/* The program's start misses often, so the first of its 200 strays are still sampled sparsely. */
static void
test_rare_access(void)
{
  shell(SIMULATE "-- caches rare");
  assert_near(accesses("symbol = 'stay'"), 200e6, 0.03);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol = 'stray' AND "
                                  "mem_lvl = 'ram' AND period = 1"),
                  >=, 100);
}

static void
test_private_caches(void)
{
  shell(SIMULATE "-- caches turns");
  /* Together, the two arrays would not fit into one L1. */
  g_assert_cmpfloat(share("symbol = 'sum_own'", "mem_lvl = 'l1'"), >, 0.95);
  /* Every turn but the first finds the counter modified by the other thread. */
  assert_near(filtered_accesses("data_object == \"counter\", mem_snoop == hitm"), 99, 0.1);
  g_assert_cmpfloat(accesses("data_object = 'counter' AND mem_lvl IN ('l1', 'l2')"), ==, 0);
}

/* One heap site has an array of 32 MiB that is written once, and a busy table of 512 KiB. */
static void
test_touched_bytes_of_mixed_site(void)
{
  const double truth = 32.5 * 1024 * 1024;
  const char *source = "#include <stdlib.h>\n"
                       "int main(void) {\n"
                       "  volatile char *table = malloc(1 << 19), *array = malloc(1 << 25);\n"
                       "  for (int i = 0; i < 1 << 25; i += 64) array[i] = 1;\n"
                       "  for (int i = 0; i < 50000; i++) table[rand() % (1 << 19)] = 1;\n"
                       "  for (int i = 0; i < 50000; i++) array[rand() % (1 << 19)] = 1;\n"
                       "}\n";

  g_assert_true(g_file_set_contents("mixed.c", source, -1, NULL));
  shell("cc -O1 -g -o mixed mixed.c && " SIMULATE "--allocations -- ./mixed");
  assert_near((double)shell_number("flamewatch-cli report s --view objects --format json "
                                   "--filter 'data_object ~ \"heap: main*\"' 2>/dev/null | "
                                   "jq '[.[].touched_bytes] | add'"),
              truth, 0.15);
}

int
main(int argc, char **argv)
{
  static const Chase chases[] = {
      {.kibibytes = 16, .level = "l1"},
      {.kibibytes = 128, .level = "l2"},
      {.kibibytes = 2048, .level = "l3"},
      {.kibibytes = 32768, .level = "ram"},
  };

  support_init(&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS(chases); i++) {
    g_autofree char *path = g_strconcat("/model/chase/", chases[i].level, NULL);

    g_test_add_data_func(path, &chases[i], test_chase);
  }
  g_test_add_func("/model/other-caches", test_other_caches);
  g_test_add_data_func("/model/cachegrind/xz", "xz -6 -c input", test_against_cachegrind);
  g_test_add_data_func("/model/cachegrind/sqlite3",
                       "sqlite3 :memory: '.parameter set @rows 20000' "
                       "'.read \"" SOURCE_ROOT "/tests/workloads/rows.sql\"'",
                       test_against_cachegrind);
  g_test_add_data_func("/model/cachegrind/ijk", "caches ijk 300", test_against_cachegrind);
  g_test_add_data_func("/model/cachegrind/ikj", "caches ikj 300", test_against_cachegrind);
  g_test_add_func("/model/prefetching-and-tlb", test_prefetching_and_tlb);
  g_test_add_func("/model/rare-access", test_rare_access);
  g_test_add_func("/model/private-caches", test_private_caches);
  g_test_add_func("/model/touched-bytes-of-mixed-site", test_touched_bytes_of_mixed_site);
  return support_run(NULL);
}
