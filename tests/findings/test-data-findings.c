/* Findings about data, on made-up sessions. Each kind is found where it
 * was planted, and not in the nearest case that is harmless. */
#include "model/profile.h"
#include "tests/findings/ask.h"
#include "tests/findings/scene.h"

#define SHARING "sharing|contended"
#define MANY 1000000

/* Sharing */

#define OTHER_WORK                                                                                 \
  {                                                                                                \
    .count = 600, .stack = "main|scan", .object = "table", .n_elements = MANY                      \
  }
#define COUNTING(...)                                                                              \
  {                                                                                                \
    .stack = "main|count", .object = "counters", __VA_ARGS__                                       \
  }

static void
test_false_sharing(void)
{
  SCENE("s", OTHER_WORK, COUNTING(.count = 200, .is_store = TRUE),
        COUNTING(.count = 200, .is_store = TRUE, .thread = 1, .offset = 8));
  g_assert_cmpstr(found(SHARING), ==, "false-sharing counters 40 decoded");
  g_assert_cmpstr(finding_says("false-sharing", "sentence"), ==,
                  "Threads contend for different bytes of a cache line (“counters[0]”, "
                  "“counters[1]”), which accounts for 40.0% of the CPU time.");
  g_assert_cmpstr(finding_says("false-sharing", "function"), ==, "count");
  g_assert_cmpstr(proof_shows("false-sharing", ".[] | \"\\(.sharing) \\(.samples)\""), ==,
                  "false sharing 400");
  assert_matches(shell(FINDINGS), "*False sharing: * of the CPU time. [Decoded]\n*");
}

static void
test_lines_of_one_object(void)
{
  SCENE("s", OTHER_WORK, COUNTING(.count = 100, .is_store = TRUE),
        COUNTING(.count = 100, .is_store = TRUE, .thread = 1, .offset = 8),
        COUNTING(.count = 100, .is_store = TRUE, .offset = 640),
        COUNTING(.count = 100, .is_store = TRUE, .thread = 1, .offset = 648));
  g_assert_cmpstr(found(SHARING), ==, "false-sharing counters 40 decoded");
  assert_matches(finding_says("false-sharing", "sentence"), "* of 2 cache lines *");
  g_assert_cmpstr(proof_shows("false-sharing", "map(.samples) | join(\" \")"), ==, "200 200");
}

static void
test_true_sharing(void)
{
  SCENE("s", OTHER_WORK, COUNTING(.count = 200, .is_store = TRUE),
        COUNTING(.count = 200, .is_store = TRUE, .thread = 1));
  g_assert_cmpstr(found(SHARING), ==, "true-sharing counters 40 decoded");
}

/* The other core is in no sample. */
static void
test_hitm_alone(void)
{
  SCENE("s", COUNTING(.count = 100, .event = "loads", .level = FW_LEVEL_L3, .is_hitm = TRUE),
        COUNTING(.count = 300, .event = "loads", .level = FW_LEVEL_L1, .offset = 64));
  g_assert_cmpstr(found(SHARING "|misses"), ==, "contended-line counters 25 measured");
}

static void
assert_no_sharing(void)
{
  g_assert_cmpstr(found(SHARING), ==, "");
  assert_matches(shell(FINDINGS), "*Checked:*Shared cache lines: No line*");
}

static void
test_harmless_lines(void)
{
  /* Padded. */
  SCENE("s", OTHER_WORK, COUNTING(.count = 200, .is_store = TRUE),
        COUNTING(.count = 200, .is_store = TRUE, .thread = 1, .offset = 64));
  assert_no_sharing();

  /* Only read. */
  SCENE("s", OTHER_WORK, COUNTING(.count = 200), COUNTING(.count = 200, .thread = 1, .offset = 8));
  assert_no_sharing();

  /* One after the other, but for a moment. */
  SCENE("s", OTHER_WORK, COUNTING(.count = 200, .is_store = TRUE, .end_ms = 510),
        COUNTING(.count = 200, .is_store = TRUE, .thread = 1, .offset = 8, .start_ms = 490));
  assert_no_sharing();

  /* Too cheap to matter. */
  SCENE("s", {.count = 600, .stack = "main|scan", .object = "table", .period = 100},
        COUNTING(.count = 200, .is_store = TRUE),
        COUNTING(.count = 200, .is_store = TRUE, .thread = 1, .offset = 8));
  assert_no_sharing();
}

/* Misses */

#define READING(name, ...)                                                                         \
  {                                                                                                \
    .stack = "main|look_up", .object = (name), .n_elements = MANY, __VA_ARGS__                     \
  }

static void
test_misses(void)
{
  SCENE("s", READING("table", .count = 100, .event = "loads", .level = FW_LEVEL_RAM),
        READING("table", .count = 300, .event = "loads", .level = FW_LEVEL_L1),
        READING("counters", .count = 600, .event = "loads", .level = FW_LEVEL_L1));
  g_assert_cmpstr(found("misses"), ==, "cache-misses table 25 measured");
  g_assert_cmpstr(finding_says("cache-misses", "sentence"), ==,
                  "“table” misses every cache: 25.0% of its accesses wait for RAM.");
  g_assert_cmpstr(proof_shows("cache-misses", ".[] | \"\\(.data_object): \\(.level_mix)\""), ==,
                  "table: L1 75.0%, RAM 25.0%");
}

/* A producer's lines reach a consumer once each, so no line is contended. */
static void
test_misses_from_another_core(void)
{
  SCENE("s",
        READING("table", .count = 100, .event = "loads", .level = FW_LEVEL_L3, .is_hitm = TRUE),
        READING("table", .count = 100, .event = "loads", .level = FW_LEVEL_L1));
  g_assert_cmpstr(found(SHARING "|misses"), ==, "cache-misses table 50 measured");
  assert_matches(finding_says("cache-misses", "advice"), "Another core*");
}

/* Neither object has enough evidence alone. */
static void
test_scattered_misses(void)
{
  SCENE("s", READING("table", .count = 25, .event = "loads", .level = FW_LEVEL_RAM),
        READING("counters", .count = 25, .event = "loads", .level = FW_LEVEL_RAM),
        READING("counters", .count = 450, .event = "loads", .level = FW_LEVEL_L1));
  g_assert_cmpstr(found("misses"), ==, "cache-misses null 10 measured");
  g_assert_cmpstr(proof_shows("cache-misses", ".[] | select(.mem_lvl == \"ram\").samples"), ==,
                  "50");
}

static void
test_few_misses(void)
{
  SCENE("s", READING("table", .count = 10, .event = "loads", .level = FW_LEVEL_RAM),
        READING("table", .count = 300, .event = "loads", .level = FW_LEVEL_L2),
        READING("table", .count = 600, .event = "loads", .level = FW_LEVEL_L1));
  g_assert_cmpstr(found("misses"), ==, "");
  assert_matches(shell(FINDINGS), "*Checked:*Few accesses wait*");

  /* Decoded addresses have no levels, so nothing is claimed either way. */
  SCENE("s", READING("table", .count = 500));
  assert_matches(shell(FINDINGS), "*cannot show:*Cache misses: The samples have no cache levels*");
}

/* Layouts */

static void
write_two_fields(guint second_offset, guint n_elements)
{
  SCENE("s", OTHER_WORK,
        {.count = 200, .stack = "main|sum", .object = "orders", .n_elements = n_elements},
        {.count = 200,
         .stack = "main|sum",
         .object = "orders",
         .n_elements = n_elements,
         .offset = second_offset});
}

static void
test_spread_fields(void)
{
  write_two_fields(120, 1000);
  g_assert_cmpstr(found("spread"), ==, "spread-fields orders 40 decoded");
  g_assert_cmpstr(
      finding_says("spread-fields", "sentence"), ==,
      "“orders” accounts for 40.0% of the CPU time, and its hot fields (“key”, “flags”) "
      "lie on 2 cache lines where 1 would do.");
  g_assert_cmpstr(proof_shows("spread-fields", ".[0].samples"), ==, "400");

  /* Side by side. */
  write_two_fields(8, 1000);
  g_assert_cmpstr(found("spread"), ==, "");

  /* Far apart, but all of them fit into L1. */
  write_two_fields(120, 10);
  g_assert_cmpstr(found("spread"), ==, "");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/data-findings/false-sharing", test_false_sharing);
  g_test_add_func("/data-findings/lines-of-one-object", test_lines_of_one_object);
  g_test_add_func("/data-findings/true-sharing", test_true_sharing);
  g_test_add_func("/data-findings/hitm-alone", test_hitm_alone);
  g_test_add_func("/data-findings/harmless-lines", test_harmless_lines);
  g_test_add_func("/data-findings/misses", test_misses);
  g_test_add_func("/data-findings/misses-from-another-core", test_misses_from_another_core);
  g_test_add_func("/data-findings/scattered-misses", test_scattered_misses);
  g_test_add_func("/data-findings/few-misses", test_few_misses);
  g_test_add_func("/data-findings/spread-fields", test_spread_fields);
  return support_run(NULL);
}
