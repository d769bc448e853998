/* Findings on real programs whose use of the caches is known. */
#include "tests/findings/ask.h"

static void
simulate(const char *command)
{
  shell("flamewatch-cli record --force --mem=simulated --caches 32K,256K,4M -o s -- %s", command);
}

static void
test_demo(void)
{
  simulate("flamewatch-demo whole 3000");
  assert_matches(found("misses|spread|sharing"),
                 "cache-misses catalog * simulated; spread-fields catalog * simulated");
  g_assert_cmpstr(finding_says("cache-misses", "function"), ==, "price_basket");

  /* The remedy's two megabytes fit into L3. */
  simulate("flamewatch-demo split 3000");
  g_assert_cmpstr(found("spread|sharing"), ==, "");
  g_assert_null(strstr(shell(FINDINGS), "wait for RAM."));
}

static void
test_only_hits(void)
{
  simulate("caches chase 16");
  assert_matches(found(""), "hot-function chase ?? simulated");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/simulated-findings/demo", test_demo);
  g_test_add_func("/simulated-findings/only-hits", test_only_hits);
  return support_run(NULL);
}
