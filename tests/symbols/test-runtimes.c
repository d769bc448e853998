/* The functions of languages whose runtimes generate code. */
#include "tests/symbols/share.h"

static void
test_stub(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-- wanderer stub");
  remove_perf_map();
  g_assert_cmpint(share("symbol = 'burn'", UNDER("stub") " AND " UNDER("under_stub")), ==, 100);
}

static void
test_late_map(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-- wanderer late");
  remove_perf_map();
  g_assert_cmpint(share("1", "symbol = 'late'"), >=, 90);
  g_assert_cmpstr(sql("s", "SELECT DISTINCT kind FROM stack_frames WHERE symbol = 'late'"), ==,
                  "jit");
}

/* Debian 12's own is too old, and the variable can name another. */
static void
test_python(gconstpointer options)
{
  const char *python =
      g_getenv("FLAMEWATCH_TEST_PYTHON") ? g_getenv("FLAMEWATCH_TEST_PYTHON") : "python3";
  g_auto(Outcome) is_new =
      attempt("%s -c 'import sys; sys.exit(sys.version_info < (3, 13))'", python);

  if (skip_unless_root())
    return;
  if (is_new.status != 0) {
    g_test_skip("It takes Python 3.13");
    return;
  }
  shell(RECORD "--jit-names -- %s %s " LANGUAGES "burn.py", python, (const char *)options);
  remove_perf_map();
  shell("rm -f /tmp/jit-%s.dump", sql("s", "SELECT pid FROM samples LIMIT 1"));
  g_assert_cmpint(share(UNDER("py::<module>*burn.py"),
                        UNDER("py::count*") " AND " UNDER("py::till*") " AND " IS_WHOLE),
                  >=, 95);
  assert_matches(shell("flamewatch-cli report s --view functions --hide-interpreter -n 1"),
                 "*py::count*");
}

static void
test_node(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--jit-names -- node " LANGUAGES "till.js");
  remove_perf_map();
  g_assert_cmpint(share("symbol GLOB '*count *'", UNDER("*till *") " AND " IS_WHOLE), >=, 95);
  assert_matches(shell("flamewatch-cli report s | tr '\\n' ' '"),
                 "*NODE_OPTIONS=--perf-basic-prof*");

  shell(RECORD "-- node " LANGUAGES "burn.js");
  assert_matches(shell("flamewatch-cli report s"), "*JavaScript’s functions have no names*");
}

static void
test_jitdump(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-- node --perf-prof " LANGUAGES "till.js");
  g_assert_cmpint(share("symbol GLOB '*count *'",
                        IS_WHOLE " AND stack_id IN (SELECT stack_id FROM stack_frames WHERE depth "
                                 "= 0 AND file GLOB '*till.js' AND line <= 5)"),
                  >=, 95);
}

static void
test_java(void)
{
  if (skip_unless_root())
    return;
  shell("javac -d . " LANGUAGES "Burn.java");
  shell(RECORD "--jit-names -- java -XX:-Inline Burn");
  remove_perf_map();
  g_assert_cmpint(share("symbol GLOB '*Burn.count*'", UNDER("*Burn.till*") " AND " IS_WHOLE), >=,
                  95);

  shell(RECORD "--duration 0.5 -- java Burn || true");
  assert_matches(shell("flamewatch-cli report s"), "*Java’s methods have no names*");
  shell("! flamewatch-cli report s | grep -e --perf-basic-prof");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/runtimes/stub", test_stub);
  g_test_add_func("/runtimes/late-map", test_late_map);
  g_test_add_data_func("/runtimes/python", "", test_python);
  g_test_add_data_func("/runtimes/python-jitdump", "-X perf_jit", test_python);
  g_test_add_func("/runtimes/node", test_node);
  g_test_add_func("/runtimes/jitdump", test_jitdump);
  g_test_add_func("/runtimes/java", test_java);
  return support_run(NULL);
}
