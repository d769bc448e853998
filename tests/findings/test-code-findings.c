/* Findings about code, and the report as a whole, on made-up sessions. Each kind is found where it
 * was planted, and not in the nearest case that is harmless. */
#include "tests/findings/ask.h"
#include "tests/findings/scene.h"

/* Six functions with @n samples each, so that none has a fifth of the time. */
#define EVEN_WORK(n)                                                                               \
  {.count = (n), .stack = "main|a"}, {.count = (n), .stack = "main|b"},                            \
      {.count = (n), .stack = "main|c"}, {.count = (n), .stack = "main|d"},                        \
      {.count = (n), .stack = "main|e"},                                                           \
  {                                                                                                \
    .count = (n), .stack = "main|f"                                                                \
  }

static void
test_healthy(void)
{
  SCENE("s", EVEN_WORK(100));
  g_assert_cmpstr(shell(FINDINGS "--format json | jq -c ."), ==, "[]");
  assert_matches(shell(FINDINGS), "Nothing stands out*Checked:*Hot functions: No function*Stacks*"
                                  "This recording cannot show:*Record with --mem*--watch*");
}

static void
test_too_few_samples(void)
{
  SCENE("s", {.count = 99, .stack = "[truncated]|hot"});
  assert_matches(shell(FINDINGS), "These samples are not enough*too few samples*too few stacks*");
  assert_matches(shell(FINDINGS "--filter 'tid == 9' 2>&1"), "*These samples are not enough*");

  /* A few samples with long periods are no evidence, however much they cost. */
  SCENE("s", EVEN_WORK(100), {.count = 3, .stack = "main|hot", .period = 1000});
  g_assert_cmpstr(found(""), ==, "");
}

/* The hottest function */

static void
test_hot_function(void)
{
  SCENE("s", EVEN_WORK(100), {.count = 50, .stack = "main|hot", .period = 8});
  g_assert_cmpstr(found(""), ==, "hot-function hot 40 measured");
  g_assert_cmpstr(finding_says("hot-function", "sentence"), ==,
                  "“hot” accounts for 40.0% of the CPU time.");
  g_assert_cmpstr(finding_says("hot-function", "evidence"), ==, "Rests on 50 of 650 samples.");
  g_assert_cmpstr(proof_shows("hot-function", ".[0] | \"\\(.symbol) \\(.self_cost)\""), ==,
                  "hot 400");
}

static void
test_library_code(void)
{
  SCENE("s", EVEN_WORK(100), {.count = 50, .stack = "main|copy"},
        {.count = 350, .stack = "main|copy|libc:memcpy"});
  g_assert_cmpstr(finding_says("hot-function", "sentence"), ==,
                  "“copy” and what it calls account for 40.0% of the CPU time.");
  g_assert_cmpstr(proof_shows("hot-function", ".[] | select(.symbol == \"copy\").total_cost"), ==,
                  "400");

  /* A comparison that was inlined into a library's sort is a part of that sort. */
  SCENE("s", EVEN_WORK(100), {.count = 100, .stack = "main|rank|libc:sort"},
        {.count = 300, .stack = "main|rank|libc:sort|inlined:less"});
  g_assert_cmpstr(found(""), ==, "hot-function rank 40 measured");

  SCENE("s", {.count = 100, .stack = "main|libc:read"}, {.count = 300, .stack = "main|libc:sort"});
  g_assert_cmpstr(found(""), ==, "hot-function sort 75 measured");

  /* No one caller is to blame. */
  SCENE("s", EVEN_WORK(100), {.count = 200, .stack = "main|a|libc:memcpy"},
        {.count = 200, .stack = "main|b|libc:memcpy"});
  g_assert_cmpstr(found(""), ==, "hot-function memcpy 40 measured");
}

static void
test_unnamed_code(void)
{
  SCENE("s", EVEN_WORK(100), {.count = 400, .stack = "main|[prog]"});
  g_assert_cmpstr(found(""), ==, "unnamed-code [prog] 40 measured");
}

static void
test_several_events(void)
{
  SCENE("s", {.count = 200, .stack = "main|touch", .event = "page-faults"}, EVEN_WORK(100),
        {.count = 400, .stack = "main|hot"},
        {.count = 200, .stack = "main|hot", .event = "instructions"});
  /* Page faults are no time, so they come last, whatever their share. */
  g_assert_cmpstr(found(""), ==, "hot-function hot 40 measured; hot-function touch 100 measured");
  assert_matches(finding_says("hot-function", "evidence"), "*also has 100.0% of all instructions.");
  g_assert_cmpstr(shell(FINDINGS "-e page-faults --format json | jq -r '.[].subject'"), ==,
                  "touch");
}

static void
test_filter(void)
{
  SCENE("s", EVEN_WORK(200), {.count = 100, .stack = "main|side", .thread = 1});
  g_assert_cmpstr(found(""), ==, "");
  assert_matches(shell(FINDINGS "--filter 'tid == 2'"),
                 "*“side” accounts for 100.0% of the selected CPU time.*"
                 "See: report --view functions --event cpu-clock --filter 'tid == 2'\n*");
}

/* Stacks */

static void
test_cut_stacks(void)
{
  SCENE("s", EVEN_WORK(150), {.count = 100, .stack = "[truncated]|libc:qsort|compare"});
  g_assert_cmpstr(found(""), ==, "cut-stacks libc.so.6 10 measured");
  g_assert_cmpstr(shell("flamewatch-cli export s -o - --format folded %s",
                        strstr(finding_says("cut-stacks", "options"), "--event")),
                  ==, "first;[truncated];qsort;compare 100");
  assert_matches(shell(FINDINGS), "*See: export --view flame *");

  SCENE("s", EVEN_WORK(160), {.count = 40, .stack = "[truncated]|libc:qsort|compare"});
  g_assert_cmpstr(found(""), ==, "");
}

static void
test_uncertain_callers(void)
{
  SCENE("s", EVEN_WORK(100), {.count = 400, .stack = "main|copy|[uncertain caller]|libc:memcpy"});
  g_assert_cmpstr(found(""), ==,
                  "hot-function memcpy 40 measured; uncertain-callers null 40 measured");
  g_assert_cmpstr(finding_says("uncertain-callers", "filter"), ==,
                  "stack == \"[uncertain caller]\"");

  SCENE("s", EVEN_WORK(160), {.count = 40, .stack = "main|copy|[uncertain caller]|libc:memcpy"});
  g_assert_cmpstr(found(""), ==, "");
}

/* Writers */

#define USUAL_WRITES(n)                                                                            \
  {.count = (n), .stack = "main|set", .event = "limit", .value = 5, .start_ms = 100},              \
  {                                                                                                \
    .count = (n), .stack = "main|raise", .event = "limit", .value = 9, .start_ms = 100             \
  }

static void
test_rare_writer(void)
{
  SCENE("s", USUAL_WRITES(200),
        {.count = 2, .stack = "main|clear|libc:memset", .event = "limit", .value = -1});
  g_assert_cmpstr(found(""), ==, "rare-writer clear 0 measured");
  assert_matches(
      finding_says("rare-writer", "sentence"),
      "“clear” (prog.c:*) makes only 2 of the 402 writes to “limit”, and writes -1 where "
      "the usual code writes values from 5 to 9.");
  g_assert_cmpstr(proof_shows("rare-writer", "map(\"\\(.symbol) \\(.hits)\") | join(\",\")"), ==,
                  "clear 2");

  SCENE("s", {.count = 400, .stack = "main|set", .event = "limit", .period = 10},
        {.count = 1, .stack = "main|clear", .event = "limit", .period = 10});
  g_assert_cmpstr(found(""), ==, "rare-writer clear 0 estimated");
}

static void
test_ordinary_writers(void)
{
  SCENE("s", USUAL_WRITES(200), {.count = 1, .stack = "main|init", .event = "limit", .end_ms = 50},
        {.count = 10, .stack = "main|reset", .event = "limit", .start_ms = 100});
  g_assert_cmpstr(found(""), ==, "");
  assert_matches(shell(FINDINGS), "*Checked:*no code writes it rarely*");

  SCENE("s", USUAL_WRITES(20), {.count = 1, .stack = "main|clear", .event = "limit"});
  assert_matches(shell(FINDINGS), "These samples are not enough*“limit” has 41.*");
}

/* The report */

static void
test_order_and_limit(void)
{
  SCENE("s", USUAL_WRITES(200), {.count = 1, .stack = "main|clear", .event = "limit"},
        {.count = 300, .stack = "[truncated]|hot"}, {.count = 100, .stack = "[truncated]|a"},
        EVEN_WORK(100));
  g_assert_cmpstr(found(""), ==,
                  "cut-stacks prog 40 measured; hot-function hot 30 measured; "
                  "rare-writer clear 0 measured");
  g_assert_cmpstr(shell(FINDINGS "--limit 1 | grep '^[0-9…]' | cut -d: -f1"), ==,
                  "1. Stacks cut short\n… and 2 more findings");
  assert_matches(shell(FINDINGS "--sort samples --reverse"), "*measured*“clear”*“hot”*cut short*");
  g_assert_cmpint(shell_number(FINDINGS "--format csv | wc -l"), ==, 1 + 3);
}

static void
test_hostile_names(void)
{
  SCENE("s", {.count = 400, .stack = "main|set", .event = "limit"},
        {.count = 1, .stack = "main|it's $(touch ran) \"%s\"\001\033[2J", .event = "limit"});
  assert_matches(shell(FINDINGS), "*“it's $(touch ran) \"%s\"\\x01\\x1b[2J” (prog.c:*");
  g_assert_cmpstr(proof_shows("rare-writer", "map(.hits) | add"), ==, "1");
  g_assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/code-findings/healthy", test_healthy);
  g_test_add_func("/code-findings/too-few-samples", test_too_few_samples);
  g_test_add_func("/code-findings/hot-function", test_hot_function);
  g_test_add_func("/code-findings/library-code", test_library_code);
  g_test_add_func("/code-findings/unnamed-code", test_unnamed_code);
  g_test_add_func("/code-findings/several-events", test_several_events);
  g_test_add_func("/code-findings/filter", test_filter);
  g_test_add_func("/code-findings/cut-stacks", test_cut_stacks);
  g_test_add_func("/code-findings/uncertain-callers", test_uncertain_callers);
  g_test_add_func("/code-findings/rare-writer", test_rare_writer);
  g_test_add_func("/code-findings/ordinary-writers", test_ordinary_writers);
  g_test_add_func("/code-findings/order-and-limit", test_order_and_limit);
  g_test_add_func("/code-findings/hostile-names", test_hostile_names);
  return support_run(NULL);
}
