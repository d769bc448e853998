/* What the command line shows of a heap, of which every block is known. */
#include "tests/support/heap-session.h"
#include "tests/support/support.h"

#define REPORT "flamewatch-cli report "
#define ALLOCATIONS "exact --view allocations "

static const char *
ask(const char *options, const char *query)
{
  return shell(REPORT "%s --format json | jq -r '%s'", options, query);
}

static guint64
ask_number(const char *options, const char *query)
{
  return g_ascii_strtoull(ask(options, query), NULL, 10);
}

static void
test_sites(void)
{
  g_assert_cmpstr(ask(ALLOCATIONS, ".[] | [.site, .allocated_bytes, .count, .peak_bytes, "
                                   ".end_bytes, .median_size, .median_lifetime_ns, "
                                   ".median_lifetime_is, .temporary_count] | join(\"|\")"),
                  ==,
                  "build_index < serve < main|13107200|100|13107200|0|131072|149500000|whole|0\n"
                  "remember < serve < main|3686400|900|2252800|3686400|4096|500000000|at least|0\n"
                  "parse < handle < run|1152000|4500|256|0|256|10000|whole|4500\n"
                  "fetch < main|327680|10|327680|327680|32768|650000000|at least|0\n"
                  "load_config < main|65536|1|65536|65536|65536|999000000|at least|0\n"
                  "decode < main|50000|50|0|0|1000|20000000|whole|0");
  assert_matches(ask(ALLOCATIONS "--measure count", ".[0].site"), "parse *");
  assert_matches(ask(ALLOCATIONS "--measure end", ".[0].site"), "remember *");
  assert_matches(ask(ALLOCATIONS "--sort 'at end'", ".[1].site"), "fetch *");
  assert_matches(shell(REPORT ALLOCATIONS),
                 "17.5 MiB in 5.56 k allocations · peak 15 MiB at 599 ms · 3.89 MiB still live*\n"
                 "parse < handle < run\n*1.1 MiB*4.50 k*256 B*–*10.0 µs*100.0%\n*");
  /* A filter has a peak of its own. */
  g_assert_cmpuint(ask_number(ALLOCATIONS "--filter 'pid == 200'", "map(.peak_bytes) | add"), ==,
                   HEAP_FETCH_BYTES + 10 * 1000ULL);
}

static void
test_long_names(void)
{
  const ScriptBlocks blocks[] = {
      {.stack = "t|the_outermost_function_of_the_program|a_function_in_the_middle_of_it_all|"
                "another_function_in_the_middle|=the_\033[2J_function_that_allocates",
       .size = 999999,
       .count = 1500,
       .step = 0.1},
      {0},
  };

  script_heap_session("long",
                      &(ScriptHeap){.blocks = blocks, .mean_bytes = 1 << 24, .length = 200});
  assert_matches(shell(REPORT "long --view allocations"),
                 "*\n=the_\\x1b[2J_function_that_allocates < another*\n  < *the_outermost*");
  shell(REPORT "long --view allocations >text && ! LC_ALL=C.UTF-8 grep -E '.{101}' text");
}

static void
test_distribution(void)
{
  g_assert_cmpstr(ask(ALLOCATIONS "--object serve", ".[] | [.of, .least, .most, .count, .bytes] | "
                                                    "join(\"|\")"),
                  ==,
                  "size|4096|4096|900|3686400\n"
                  "size|131072|131072|100|13107200\n"
                  "lifetime|100500000|199500000|100|13107200\n"
                  "lifetime|||900|3686400");
  assert_matches(shell(REPORT ALLOCATIONS "--object serve"), "2 sites together:\nbuild_index*");
  assert_matches(shell(REPORT ALLOCATIONS "--object 'heap: fetch < main'"),
                 "fetch < main\n*32 KiB*still live at the end*");
  expect_failure("*No selected block*“nothing”*", REPORT ALLOCATIONS "--object nothing");
}

static void
test_measures(void)
{
  static const struct {
    const char *name, *unit;
    guint64 total;
  } measures[] = {
      {.name = "allocated", .unit = "bytes", .total = HEAP_ALLOCATED_BYTES},
      {.name = "peak", .unit = "bytes", .total = HEAP_PEAK_BYTES},
      {.name = "end", .unit = "bytes", .total = HEAP_NEVER_FREED_BYTES},
      {.name = "count", .unit = "allocations", .total = HEAP_N_BLOCKS},
  };
  static const char *const views[] = {"functions", "tree", "lines", "binaries", "threads"};

  for (guint i = 0; i < G_N_ELEMENTS(measures); i++) {
    g_autofree char *expected =
        g_strdup_printf("%" G_GUINT64_FORMAT " %s", measures[i].total, measures[i].unit);

    for (guint view = 0; view < G_N_ELEMENTS(views); view++) {
      g_autofree char *options =
          g_strdup_printf("exact --view %s --measure %s", views[view], measures[i].name);

      g_assert_cmpstr(ask(options, "\"\\(map(.self_cost // .cost) | add) \\(.[0].unit)\""), ==,
                      expected);
    }
    g_assert_cmpuint(shell_number("flamewatch-cli export exact -o - --format folded --measure %s | "
                                  "awk '{sum += $NF} END {print sum}'",
                                  measures[i].name),
                     ==, measures[i].total);
  }
  assert_matches(shell(REPORT "exact --view functions --measure peak 2>&1"),
                 "*Live at the peak*time <= 0.59905s && held_until > 0.59905s*12.5 MiB*");
  assert_matches(shell("flamewatch-cli export exact -o - --format svg --measure count | "
                       "xmllint --xpath '//*[local-name() = \"title\"]/text()' -"),
                 "*parse*4.50 k allocations*");
}

/* Each session has its own peak. */
static void
test_diff(void)
{
  const ScriptBlocks blocks[] = {
      {.stack = "server|main|serve|build_index", .size = 1000000, .start = 5, .lifetime = 1}, {0}};

  script_heap_session("small", &(ScriptHeap){.blocks = blocks, .length = 1000});
  g_assert_cmpstr(shell("flamewatch-cli diff small exact --measure peak --format json | "
                        "jq -r '.[0] | [.symbol, .self_before, .self_after] | join(\" \")'"),
                  ==, "build_index 1000000 13107200");
  assert_matches(shell("flamewatch-cli diff small exact --measure count"),
                 "*+4.50 k allocations*parse*+99 allocations*build_index*");
  expect_failure("*baseline has no heap*--heap*", "flamewatch-cli diff plain exact --measure end");
}

static void
test_summary(void)
{
  g_assert_cmpstr(ask("exact", ".event"), ==, "cpu-clock");
  g_assert_cmpuint(ask_number("exact", ".heap.allocated_bytes"), ==, HEAP_ALLOCATED_BYTES);
  g_assert_cmpuint(ask_number("exact", ".heap.allocated_count"), ==, HEAP_N_BLOCKS);
  g_assert_cmpuint(ask_number("exact", ".heap.peak_bytes"), ==, HEAP_PEAK_BYTES);
  g_assert_cmpuint(ask_number("exact", ".heap.peak_time_ns"), ==, HEAP_PEAK_NS);
  g_assert_cmpuint(ask_number("exact", ".heap.end_bytes"), ==, HEAP_NEVER_FREED_BYTES);
  g_assert_cmpuint(ask_number("exact", ".heap.peak_resident_bytes"), ==,
                   SCRIPT_RESIDENT_BASE + script_held_bytes(&heap_script, 100, 550000000));
  assert_matches(shell(REPORT "exact"), "*Heap peak: *15 MiB in 662 blocks, at 599 ms\n*");
}

static void
test_labels(void)
{
  assert_matches(shell(REPORT "drawn"), "*Heap allocated: *≈ * MiB ±*% in ≈ *");
  assert_matches(shell(REPORT "drawn --view allocations"), "*Error*All figures are estimates*");
  assert_matches(shell("flamewatch-cli export drawn -e heap -o out.folded 2>&1"),
                 "Estimated from * sampled blocks, one for every 128 KiB*±*");
  g_assert_cmpstr(ask("drawn", ".heap.basis"), ==, "estimated");
  g_assert_cmpstr(ask("drawn --view functions -e heap", ".[0].basis"), ==, "estimated");
  g_assert_cmpstr(ask("drawn --view functions", ".[0].basis"), ==, "null");
  assert_matches(shell(REPORT "drawn --view allocations --format csv"), "*,basis\n*,estimated\n*");
  shell(REPORT ALLOCATIONS "--format csv >exact.out 2>&1 && " REPORT
                           "exact -e heap >>exact.out 2>&1 && ! grep -i 'estimate\\|≈' exact.out");

  shell("cp exact lossy");
  sql("lossy", "UPDATE event SET lost = 7 WHERE name = 'heap'");
  assert_matches(shell(REPORT "lossy --view allocations 2>&1"),
                 "*7 records of the heap were lost*may seem still live*");
}

static void
test_refusals(void)
{
  expect_failure("*needs allocations*--heap*", REPORT "plain --view allocations");
  expect_failure("*no allocations*--heap*", REPORT "plain --view functions --measure peak");
  expect_failure("*is for the event heap*", REPORT "exact --view tree --measure end -e cpu-clock");
  expect_failure("*does not change the view summary*", REPORT "exact --measure end");
  expect_failure("*allocated*peak*end*count*", REPORT "exact --view tree --measure leak");
  /* A block's address is no access. */
  expect_failure("*needs data addresses*", REPORT "exact --view objects");
  expect_failure("*needs data addresses*", REPORT "exact --view cachelines -e heap");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  heap_session("exact", FW_HEAP_EVERY_BLOCK);
  heap_session("drawn", FW_HEAP_DEFAULT_MEAN_BYTES);
  script_session("plain", (const char *[]){"2 ui|main", NULL});
  g_test_add_func("/heap-reports/sites", test_sites);
  g_test_add_func("/heap-reports/long-names", test_long_names);
  g_test_add_func("/heap-reports/distribution", test_distribution);
  g_test_add_func("/heap-reports/measures", test_measures);
  g_test_add_func("/heap-reports/diff", test_diff);
  g_test_add_func("/heap-reports/summary", test_summary);
  g_test_add_func("/heap-reports/labels", test_labels);
  g_test_add_func("/heap-reports/refusals", test_refusals);
  return support_run(NULL);
}
