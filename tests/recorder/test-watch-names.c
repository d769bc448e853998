/* A name is watched wherever it is, however it is spelt, or the report says what was left out. */
#include "tests/support/support.h"

#define RECORD "flamewatch-cli record --force -o s "
#define REPORT "flamewatch-cli report s "
#define PLUGIN "PLUGIN=" BUILD_ROOT "/tests/workloads/libwatched.so "
#define NAMESAKES SOURCE_ROOT "/tests/workloads/languages/namesakes.cpp"

/* The number of hits, and their values. */
static const char *
hits(void)
{
  return sql("s", "SELECT count(*), ifnull(group_concat(value, ' '), '') FROM samples");
}

static void
build_namesakes(void)
{
  shell("test -e namesakes || g++ -O3 -g -o namesakes " NAMESAKES);
}

static void
test_spellings(void)
{
  static const struct {
    const char *name, *hits;
  } cases[] = {
      {"cfg::LIMIT", "1|1"},
      {"::app::cfg::LIMIT", "1|1"},
      {"_ZN3app3cfg5LIMITE", "1|1"},
      {"0000000000004058 B app::cfg::LIMIT", "1|1"},
      {"(anonymous namespace)::concealed", "1|2"},
      {"Pool< unsigned long >::used", "1|4"},
      {"count()::calls", "1|1"},
      {"work", "3|"},
      {"work(int)", "1|"},
      {"work(long, const char *)", "2|"},
      {"scale", "10|"},
      {"shared->timeout", "1|6"},
  };

  if (skip_unless_root())
    return;
  build_namesakes();
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    shell(RECORD "--watch '%s' -- ./namesakes", cases[i].name);
    g_assert_cmpstr(hits(), ==, cases[i].hits);
  }
}

static void
test_choices(void)
{
  if (skip_unless_root())
    return;
  build_namesakes();
  expect_failure("*names 2 things*Pool<int>::used*", RECORD "--watch used -- ./namesakes");
  expect_failure("*Every call of “bump”*was inlined*", RECORD "--watch bump -- ./namesakes");
}

static void
test_partly_inlined(void)
{
  if (skip_unless_root())
    return;
  shell("echo 'volatile int n; void bump(void) { n++; } void (*volatile p)(void) = bump; "
        "int main(void) { bump(); p(); }' | gcc -O2 -g -x c -o partly -");
  shell(RECORD "--watch bump -- ./partly");
  g_assert_cmpstr(hits(), ==, "1|");
  assert_matches(shell(REPORT "--view hits 2>&1"), "*inlined*main*");
}

static void
test_chosen_at_run_time(void)
{
  if (skip_unless_root())
    return;
  shell("echo 'int main(int n, char **v) { for (n = 0; n < 5; n++) **v = strlen(*v); }' | "
        "gcc -include string.h -w -fno-builtin -Wl,-z,now -g -x c -o chosen -");
  shell(RECORD "--watch strlen --filter 'stack == \"main\"' -- ./chosen");
  g_assert_cmpstr(hits(), ==, "5|");
  shell(RECORD "--watch strlen --filter 'stack == \"main\" && comm == \"chosen\"' -- env ./chosen");
  g_assert_cmpstr(hits(), ==, "5|");
}

static void
test_wrappers(void)
{
  if (skip_unless_root())
    return;
  shell("printf '#!/bin/sh\\ntrue\\nexec env A=1 setarch -R watched\\n' >script; chmod +x script");
  /* The loader's copy of the variable is a write too. */
  shell(RECORD "--watch library_count --filter 'value > 0' -- ./script");
  g_assert_cmpstr(hits(), ==, "3|1 11 12");
  shell(RECORD "--watch 'conn->timeout' -- sh -c 'pointers step; pointers step'");
  g_assert_cmpstr(hits(), ==, "8|1 2 3 4 1 2 3 4");
  /* This launcher is not known as a wrapper. */
  shell(RECORD "--watch 'conn->timeout' -- env awk 'BEGIN { system(\"pointers step\"); "
               "system(\"pointers step\") }'");
  g_assert_cmpstr(hits(), ==, "8|1 2 3 4 1 2 3 4");
  shell(RECORD "--watch nowhere -- ./script");
  assert_matches(shell(REPORT "--view writers 2>&1"), "*never armed, because no program*");
}

static void
test_late_library(void)
{
  if (skip_unless_root())
    return;
  shell(PLUGIN RECORD "--watch libwatched:hidden -- pointers plugin");
  g_assert_cmpstr(hits(), ==, "2|41 42");
  shell(PLUGIN RECORD "--watch library_count -- pointers plugin 2");
  g_assert_cmpstr(hits(), ==, "2|1 12");
  assert_matches(shell(REPORT "--view hits 2>&1"), "*ended early, when its library was unloaded*");
  shell(PLUGIN RECORD "--watch libwatched:hidden -- pointers reload");
  assert_matches(shell(REPORT "--view hits 2>&1"), "*It ended early*");
}

static void
test_addresses(void)
{
  const char *address;

  if (skip_unless_root())
    return;
  address = shell("nm \"$(command -v race-fixed)\" | awk '$3 == \"shared\" {print $1}'");
  shell(RECORD "--watch '*(long *)0x%s' --filter 'value < 0' -- race-fixed 2 2000 store", address);
  g_assert_cmpstr(hits(), ==, "1|-1");

  shell(RECORD "-e mem:0x%s/8:w -- env race-fixed 1 10", address);
  assert_matches(shell(REPORT "--view writers 2>&1"), "*ended early*executed race-fixed*");
  shell("! " REPORT "2>&1 | grep 'nothing touched'");
}

static void
test_several(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--watch library_count --watch ratio --watch hidden -- watched");
  assert_matches(shell(REPORT "--view hits 2>&1"), "*hidden (2 hits)*--all-watchpoints*");
  g_assert_cmpstr(shell(REPORT "--view hits --all-watchpoints --filter 'value < 0 || value == 42' "
                               "--format json --sort value | jq -c 'map([.event, .value]) | sort'"),
                  ==, "[[\"hidden\",42],[\"ratio\",-0.25]]");
  g_assert_cmpint(shell_number(REPORT "--view writers --all-watchpoints --format json | "
                                      "jq 'map(.hits) | add'"),
                  ==, sql_number("s", "SELECT count(*) FROM samples"));
  expect_failure("*--stacks is for --view hits or writers*", REPORT "--stacks");
}

/* The folders are mounted over in a namespace of the command's own. */
static void
test_blame(gconstpointer place)
{
  if (skip_unless_root())
    return;
  shell("unshare -m sh -c 'mount -t tmpfs none %s && cp \"$(command -v race)\" %s && " RECORD
        "--watch shared --filter \"value < 0\" -- %s/race 2 2000 memcpy'",
        (const char *)place, (const char *)place, (const char *)place);
  g_assert_cmpstr(shell(REPORT "--view writers --filter 'stack == \"rogue\"' --format json | "
                               "jq -c 'map([.symbol, .inside != null])'"),
                  ==, "[[\"rogue\",true]]");
}

static void
test_blame_in_static_program(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--watch wide[1] -- watched-static");
  g_assert_cmpstr(shell(REPORT "--view hits --format json | jq -c 'map(.symbol) | unique'"), ==,
                  "[\"main\"]");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/watch-names/spellings", test_spellings);
  g_test_add_func("/watch-names/choices", test_choices);
  g_test_add_func("/watch-names/partly-inlined", test_partly_inlined);
  g_test_add_func("/watch-names/chosen-at-run-time", test_chosen_at_run_time);
  g_test_add_func("/watch-names/wrappers", test_wrappers);
  g_test_add_func("/watch-names/late-library", test_late_library);
  g_test_add_func("/watch-names/addresses", test_addresses);
  g_test_add_func("/watch-names/several", test_several);
  g_test_add_data_func("/watch-names/blame-under-libexec", "/usr/libexec", test_blame);
  g_test_add_data_func("/watch-names/blame-under-lib", "/usr/lib/apt", test_blame);
  g_test_add_func("/watch-names/blame-in-static-program", test_blame_in_static_program);
  return support_run(NULL);
}
