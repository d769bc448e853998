/* `diff` with noise: its margins, several runs, and --fail-over. */
#include "tests/support/script.h"
#include "tests/support/support.h"

#define DIFF "flamewatch-cli diff "
#define REGRESSION 3

/* A session with so many milliseconds in each of two functions. */
static void
make_run(const char *path, guint work_ms, guint rest_ms)
{
  g_autofree char *work = g_strdup_printf("%u app|main|work", work_ms);
  g_autofree char *rest = g_strdup_printf("%u app|main|rest", rest_ms);

  unlink(path);
  script_session(path, (const char *[]){work, rest, NULL});
}

static int
status_of(const char *arguments)
{
  g_auto(Outcome) outcome = attempt(DIFF "%s", arguments);

  return outcome.status;
}

static const char *
figures_of_work(const char *arguments)
{
  return shell(DIFF
               "%s --format json | jq -r '.[] | select(.symbol == \"work\") | "
               "\"\\(.self_change / 1e6) \\(.self_margin / 1e5 | round / 10) \\(.self_verdict)\"'",
               arguments);
}

static void
test_single_runs(void)
{
  make_run("a", 1000, 1000);
  make_run("slower", 1400, 1000);
  make_run("alike", 1060, 1000);
  /* 1.96 times the root of 1,000 + 1,400 samples. */
  g_assert_cmpstr(figures_of_work("a slower"), ==, "400 96 more");
  g_assert_cmpstr(figures_of_work("slower a"), ==, "-400 96 less");
  g_assert_cmpstr(figures_of_work("a alike"), ==, "60 89 noise");
  assert_matches(shell(DIFF "a slower"),
                 "Overall: +20.0% ± 6.5% (cpu-clock, from 2.00 s to 2.40 s)\n"
                 "Wall time: 2.00 s before, 2.40 s after\n*run-to-run noise is unknown.");

  g_assert_cmpint(status_of("a slower"), ==, 0);
  g_assert_cmpint(status_of("a slower --fail-over 19.9"), ==, REGRESSION);
  g_assert_cmpint(status_of("a slower --fail-over ' 19,9 %'"), ==, REGRESSION);
  g_assert_cmpint(status_of("a slower --fail-over 20"), ==, 0);
  g_assert_cmpint(status_of("slower a --fail-over 0"), ==, 0);
  g_assert_cmpint(status_of("a slower --fail-over 30 --filter 'symbol == \"work\"'"), ==,
                  REGRESSION);
  g_assert_cmpint(status_of("a slower --fail-over 5 --filter 'symbol == \"rest\"'"), ==, 0);
  assert_matches(shell(DIFF "a alike --fail-over 1 2>&1"), "*Passed*+3.0% ± 6.2%*may be chance*");
  g_assert_cmpint(status_of("a slower --fail-over 5 -o gate.html"), ==, REGRESSION);
  shell("grep -q 'Failed: the change is +20.0%%' gate.html");
}

static void
test_tiny_change_has_no_sign(void)
{
  make_run("long", 2000, 2000);
  make_run("shorter", 2000, 1999);
  assert_matches(shell(DIFF "long shorter"), "Overall: 0.0% ± *");
  shell("! " DIFF "long shorter --shares | grep -E '(\\+|−)0\\.0( |$)'");
}

static void
test_several_runs(void)
{
  static const guint before[] = {800, 1000, 1200}, after[] = {1100, 1300, 1500};

  for (guint i = 0; i < G_N_ELEMENTS(before); i++) {
    make_run(shell("echo b%u", i), before[i], 10);
    make_run(shell("echo c%u", i), after[i], 10);
  }
  /* Both deviations are 200, so there are 4 degrees of freedom: 2.776 × 200 × root of 2/3. */
  g_assert_cmpstr(figures_of_work("--before b? --after c?"), ==, "300 453.3 noise");
  g_assert_cmpstr(figures_of_work("--after c0 --before b0 --before b1 b2 --after c1 c2"), ==,
                  "300 453.3 noise");
  /* 4.303 × 200 × root of 4/3. */
  g_assert_cmpstr(figures_of_work("c2 --before b?"), ==, "500 993.7 noise");
  assert_matches(shell(DIFF "--before b? --after c? --fail-over 5"),
                 "Overall: +29.7% ± 44.9%, within the noise*3 before and 3 after.");
  g_assert_cmpint(status_of("b1 c1 --fail-over 5"), ==, REGRESSION);

  /* Runs that agree by luck still have their sampling error. */
  shell("cp b1 b1-again && cp c1 c1-again");
  g_assert_cmpstr(figures_of_work("--before b1 b1-again --after c1 c1-again"), ==, "300 66.5 more");
}

static void
test_refusals(void)
{
  make_run("a", 100, 100);
  expect_failure("*percentage*“-5”*", DIFF "a a --fail-over -5");
  expect_failure("*percentage*", DIFF "a a --fail-over nan");
  expect_failure("*could never fail*", DIFF "a a --fail-over 5 --shares");
  expect_failure("*named twice*", DIFF "--before a ./a --after a");
  expect_failure("*takes two sessions*", DIFF "--before a");
  expect_failure("*takes two sessions*", DIFF "a --before a --after a");
  expect_failure("*nothing to judge*Did you mean “work”*",
                 DIFF "a a --fail-over 5 --filter 'stack == \"wrok\"'");
  expect_failure("*nothing to judge*", DIFF "a a --fail-over 5 --filter 'stack ~ \"zz*\"'");
  expect_failure("*nothing to judge*", DIFF "a a --fail-over 5 --filter 'mem_lvl == ram'");
  expect_failure("*no run has “rset”*",
                 DIFF "a a --fail-over 5 --filter 'stack == \"work\" || stack == \"rset\"'");
  expect_failure("*nothing to judge*", DIFF "a a --fail-over 5 --filter 'time > 10s'");

  shell("cp a ended; cp a crashed");
  sql("ended", "INSERT INTO meta VALUES ('command', 'app'), ('exit_status', '0')");
  sql("crashed", "INSERT INTO meta VALUES ('command', 'app'), ('exit_signal', '6')");
  expect_failure("*“crashed” ended otherwise*cannot judge*", DIFF "ended crashed --fail-over 5");

  script_waits_session(
      "vague",
      (const ScriptSpan[]){{.stack = "app|main", .length = 9, .reason = FW_WAIT_OTHER}, {0}});
  expect_failure("*no reasons but cpu and other*",
                 DIFF "vague vague -e waits --fail-over 5 --filter 'wait_reason == lock'");
  expect_failure("*is the input*", "cp a b; cp a c; " DIFF "--before a b --after c -o b --force");
}

/* What is never sampled has no sampling error. */
static void
test_exact_costs(void)
{
  for (guint extra = 0; extra <= 3; extra += 3) {
    const ScriptBlocks blocks[] = {
        {.stack = "app|main|grow", .size = 1000, .count = 100 + extra, .step = 1, .lifetime = 1},
        {0},
    };
    const ScriptSpan spans[] = {
        {.stack = "app|main", .length = 10},
        {.stack = "app|main|read", .start = 10, .length = 100 + extra, .reason = FW_WAIT_IO},
        {0},
    };

    script_heap_session(shell("echo heap%u", extra),
                        &(ScriptHeap){.blocks = blocks, .length = 200});
    script_waits_session(shell("echo waits%u", extra), spans);
  }
  g_assert_cmpint(status_of("heap0 heap3 -e heap --fail-over 2"), ==, REGRESSION);
  g_assert_cmpint(status_of("heap0 heap3 --measure count --fail-over 2"), ==, REGRESSION);
  g_assert_cmpint(status_of("heap0 heap3 --measure peak --fail-over 2"), ==, 0);
  g_assert_cmpint(status_of("heap0 heap3 --measure end --fail-over 0"), ==, 0);
  g_assert_cmpint(status_of("waits0 waits3 -e waits --fail-over 2"), ==, REGRESSION);
  g_assert_cmpint(status_of("waits0 waits3 -e waits --fail-over 3"), ==, 0);
}

/* Samples of one program's heap, drawn with other seeds. */
static void
test_sampled_heap(void)
{
  const guint n_pairs = 60;
  const ScriptBlocks blocks[] = {
      {.stack = "app|main|grow", .size = 1000, .count = 2000, .step = 0.01, .lifetime = 1},
      {0},
  };
  guint n_failed = 0;

  for (guint seed = 0; seed < 2 * n_pairs; seed++) {
    const char *path = seed % 2 ? "odd" : "even";

    unlink(path);
    script_heap_session(
        path, &(ScriptHeap){.blocks = blocks, .mean_bytes = 20000, .seed = seed, .length = 30});
    if (seed % 2 == 1 && status_of("even odd -e heap --fail-over 0") == REGRESSION)
      n_failed++;
  }
  /* Without the margin, half of them would fail. */
  g_assert_cmpuint(n_failed, <=, n_pairs / 10);
}

static const char *
colour_at(const char *picture, const char *function)
{
  return shell(
      "at() { xmllint --xpath \"string(//*[*[starts-with(., '%s')]]/@$1)\" %s.svg; }; "
      "top=$(sed -n 's/.*class=\"tip\".*translate(16 \\([0-9]*\\)).*/\\1/p' %s.svg); "
      "convert %s.png -format \"%%[hex:p{$(($(at x) + $(at width) + 8)),$(($(at y) + top + 9))}]\" "
      "info:",
      function, picture, picture, picture);
}

static void
test_picture(void)
{
  make_run("a", 1000, 1000);
  make_run("b", 400, 1050);
  shell(DIFF "a b -o d.svg && " DIFF "a b -o d.png");
  g_assert_cmpstr(colour_at("d", "rest"), ==, "E4E3E6");
  g_assert_cmpstr(colour_at("d", "work"), !=, "E4E3E6");

  /* One sample of 100,000 is far less than a pixel, and its box is still there. */
  make_run("a", 50000, 100000);
  make_run("b", 1, 100000);
  assert_matches(shell(DIFF "a b --format svg"),
                 "*<title>work\n*Change of the total: −50.0 s ± 438 ms*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/noise/single-runs", test_single_runs);
  g_test_add_func("/noise/tiny-change-has-no-sign", test_tiny_change_has_no_sign);
  g_test_add_func("/noise/several-runs", test_several_runs);
  g_test_add_func("/noise/refusals", test_refusals);
  g_test_add_func("/noise/exact-costs", test_exact_costs);
  g_test_add_func("/noise/sampled-heap", test_sampled_heap);
  g_test_add_func("/noise/picture", test_picture);
  return support_run(NULL);
}
