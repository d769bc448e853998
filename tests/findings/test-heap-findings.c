/* The findings about the heap, on made-up sessions of ten seconds. Each fault is found where it was
 * planted, and not in the nearest harmless case. */
#include "tests/findings/ask.h"
#include "tests/support/script.h"

#define ABOUT_THE_HEAP "growth|churn"

#define HEAP(mean, ...)                                                                            \
  script_heap_session("s", &(ScriptHeap){.blocks = (const ScriptBlocks[]){__VA_ARGS__, {0}},       \
                                         .mean_bytes = (mean),                                     \
                                         .length = 10000})

/* So many blocks of 16 KiB, evenly from one time to another. */
#define KEEP(function, n, from, to, ...)                                                           \
  {                                                                                                \
    .stack = "t|main|" function, .size = 16384, .count = (n), .start = (from),                     \
    .step = (double)((to) - (from)) / (n), __VA_ARGS__                                             \
  }
#define STARTUP KEEP("load", 500, 0, 300)

static void
test_growth(void)
{
  HEAP(1, STARTUP, KEEP("remember", 1000, 0, 10000));
  g_assert_cmpstr(found(ABOUT_THE_HEAP), ==, "steady-growth heap: remember < main 67 measured");
  assert_matches(
      finding_says("steady-growth", "sentence"),
      "*“remember < main” grew by 1.56 MiB a second*15.6 MiB were still live at the end.");
  g_assert_cmpstr(proof_shows("steady-growth", "map(.end_bytes) | add"), ==, "16384000");
  /* An allocating call is not a hot function. */
  g_assert_cmpstr(found("hot-function"), ==, "");

  HEAP(FW_HEAP_DEFAULT_MEAN_BYTES, STARTUP, KEEP("remember", 1000, 0, 10000));
  assert_matches(found(ABOUT_THE_HEAP), "steady-growth heap: remember < main ?? estimated");

  /* It begins late, or at a site that has also loaded much at the start. */
  HEAP(1, STARTUP, KEEP("remember", 500, 6000, 10000));
  g_assert_cmpstr(found(ABOUT_THE_HEAP), ==, "steady-growth heap: remember < main 50 measured");
  HEAP(1, STARTUP, KEEP("load", 200, 300, 10000));
  g_assert_cmpstr(found(ABOUT_THE_HEAP), ==, "steady-growth heap: load < main 100 measured");

  HEAP(1, KEEP("a", 50, 0, 10000), KEEP("b", 50, 0, 10000), KEEP("c", 50, 0, 10000));
  g_assert_cmpstr(found(ABOUT_THE_HEAP), ==, "steady-growth null 100 measured");
}

static void
assert_no_growth(void)
{
  g_assert_cmpstr(found(ABOUT_THE_HEAP), ==, "");
  assert_matches(shell(FINDINGS), "*Checked:*Heap growth: No site grows*");
}

static void
test_harmless_growth(void)
{
  HEAP(1, STARTUP);
  assert_no_growth();
  /* A cache fills, and then stays as it is or replaces its oldest entries. */
  HEAP(1, KEEP("cache", 1000, 0, 7000));
  assert_no_growth();
  HEAP(1, KEEP("cache", 400, 0, 4000, .lifetime = 6000), KEEP("cache", 600, 4000, 10000));
  assert_no_growth();
  /* All is freed on the way out. */
  HEAP(1, STARTUP, KEEP("tree", 1000, 0, 9990, .freed = 9995));
  assert_no_growth();
  /* One large step, among a few small ones. */
  HEAP(1, KEEP("table", 30, 0, 10000), KEEP("table", 500, 9000, 9100));
  assert_no_growth();
}

/* So many blocks of 64 bytes, evenly over the recording. */
#define SMALL(function, n, ms)                                                                     \
  {                                                                                                \
    .stack = "t|main|" function, .size = 64, .count = (n), .step = 9000.0 / (n), .lifetime = (ms)  \
  }

static void
test_churn(void)
{
  const guint64 mean_bytes = 32768;

  HEAP(mean_bytes, SMALL("parse", 600000, 0.01));
  g_assert_cmpstr(found(ABOUT_THE_HEAP), ==, "churn heap: parse < main 100 estimated");
  assert_matches(finding_says("churn", "sentence"),
                 "“parse < main” allocates 6*k blocks a second*");
  g_assert_cmpstr(proof_shows("churn", "map(.temporary_percent == 100) | all"), ==, "true");

  HEAP(1, {.stack = "t|main|copy", .size = 1 << 24, .count = 900, .step = 10, .lifetime = 0.5});
  g_assert_cmpstr(finding_says("churn", "measure"), ==, "of the bytes allocated");

  /* As many blocks that live longer, or temporary ones at a low rate. */
  HEAP(mean_bytes, SMALL("queue", 600000, 5));
  g_assert_cmpstr(found(ABOUT_THE_HEAP), ==, "");
  HEAP(1, SMALL("parse", 2000, 0.01));
  g_assert_cmpstr(found(ABOUT_THE_HEAP), ==, "");
  assert_matches(shell(FINDINGS), "*Checked:*Temporary allocations: No site*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/heap-findings/growth", test_growth);
  g_test_add_func("/heap-findings/harmless-growth", test_harmless_growth);
  g_test_add_func("/heap-findings/churn", test_churn);
  return support_run(NULL);
}
