/* Imports folded stacks, and pprof profiles that Go wrote. Google's pprof is the judge of those. */
#include "tests/support/script.h"
#include "tests/support/support.h"

#define IMPORT "flamewatch-cli import -o s --force "
#define FOLDED " && flamewatch-cli export s -o - --format folded"

static void
write_file(const char *path, const char *text)
{
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static const char *
round_trip(const char *text)
{
  write_file("in", text);
  return shell(IMPORT "in" FOLDED);
}

static void
test_folded_as_saved(void)
{
  static const struct {
    const char *text, *stacks;
  } cases[] = {
      {"a;b 3\na 2\na;b 4\n", "a 2\na;b 7"},
      {"\xef\xbb\xbf"
       "a;b 3\r\n\r\n  \r\na\t2 \r\n",
       "a 2\na;b 3"},
      {"\n\n# by some tool\nmain (app.py:3);Thread 12 5", "main (app.py:3);Thread 12 5"},
      {"a 0.5\na;b 1.25\nc 2\nd 1e3\n", "a 0.5\na;b 1.25\nc 2\nd 1000"},
      {"a;b 3\ra 2\r", "a 2\na;b 3"},
      {"a 0.1\na 0.2\n", "a 0.3"},
      {"a;;b; 1\nzero 0\n 4\n", "[unknown] 4\na;b 1"},
      {"a 9007199254740993\n", "a 9007199254740993"},
      {"caf\xe9;\033[2J 1\n", "caf\ufffd;\\x1b[2J 1"},
      {"#include 1\n", "#include 1"},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    g_assert_cmpstr(round_trip(cases[i].text), ==, cases[i].stacks);
  write_file("in", "a;b 3\n");
  g_assert_cmpstr(shell("(gzip <in; gzip <in) | " IMPORT "-" FOLDED), ==, "a;b 6");
}

static void
test_folded_faults(void)
{
  static const struct {
    const char *text, *message;
  } cases[] = {
      {"a 1\r\n\r\nb;c\r\n", "*Line 3 of “in” ends with “b;c”*"},
      {"a;b\nc 1\n", "*Line 1 *"},
      {"a 1\nb -2\n", "*Line 2 *“-2”*"},
      {"a 1\nb 1,5\n", "*Line 2 *“1,5”*"},
      {"a 1\nb 1e999\n", "*Line 2 *"},
      {"a 1\nb \033[2J\n", "*“\\x1b[2J”*"},
      {"a 0\n", "*no stack with a number above zero*"},
      {"a 9000000000000000000\nb 9000000000000000000\n", "*add up to more*"},
      {"Dear reader,\nthis is a letter.\n", "*not a perf.data file, a pprof profile, or folded*"},
  };

  round_trip("kept 1");
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    write_file("in", cases[i].text);
    expect_failure(cases[i].message, IMPORT "in");
  }
  expect_failure("*folded stacks in UTF-8*", "echo 'a;b 1' | iconv -t UTF-16 | " IMPORT "-");
  expect_failure("*damaged or cut short*", "echo 'a;b 1' | gzip | head -c 20 | " IMPORT "-");
  expect_failure("*more than 1 GiB*",
                 "yes 'a;b 1' | head -n 20000 >in && truncate -s 2G in && " IMPORT "in");
  g_assert_cmpstr(shell("true" FOLDED), ==, "kept 1");
}

static void
test_deep_stack(void)
{
  shell("(seq -s ';' 20000 | tr -d '\\n'; echo ' 1') | " IMPORT "-");
  assert_matches(shell("true" FOLDED), "[truncated];10002;*;20000 1");
}

static void
test_what_is_said(void)
{
  write_file("in", "main;work;copy_[k] 300\nmain;work 600\nmain 100\n");
  expect_failure("*is a file of folded stacks*flamewatch-cli import*", "flamewatch-cli report in");
  shell(IMPORT "in");
  assert_matches(shell("flamewatch-cli report s"), "*no single samples, times or data*3 stacks*");
  assert_matches(shell("flamewatch-cli report s --view findings"),
                 "*“work” and what it calls account for 90.0% of the counts*");
  shell("! flamewatch-cli report s --view functions | grep Samples");
  g_assert_cmpstr(sql("s", "SELECT dso, period, time_ns FROM samples WHERE symbol LIKE 'copy%%'"),
                  ==, "[kernel]|300|NULL");
  expect_failure("*the imported file has none*", "flamewatch-cli report s --view objects");
  expect_failure("*the imported file has none*", "flamewatch-cli export s --view heatmap -o x.png");
  assert_matches(shell("flamewatch-cli report s --view code 2>&1"),
                 "*The imported file has no machine code*");
  expect_failure("*have no times*", "flamewatch-cli export s --view chart -o x.png");
  assert_matches(shell("flamewatch-cli report s --view functions --filter 'time < 1s' 2>&1"),
                 "*No sample in this session has time*");
}

static void
test_other_counts(void)
{
  shell("printf 'a 10 20\\na;b 3 0\\n' | " IMPORT "- 2>&1 | grep 'ends in two numbers'");
  /* These are 100 samples of 10 ms, and not a thousand million samples. */
  shell("for n in 10 11 20 29 30; do echo f$n ${n}0000000; done | " IMPORT "-");
  assert_matches(shell("flamewatch-cli diff s s"), "Overall: 0.0% ± 27.7%*");
  round_trip("f 0.5");
  g_assert_cmpstr(shell("flamewatch-cli diff s s --format json | jq '.[0].self_margin'"), ==,
                  "null");
}

/* Each function's self and total cost, by both programs. */
static void
assert_equals_pprof(const char *file, const char *event, const char *unit)
{
  const char *theirs =
      shell("./pprof -top -symbolize=none -nodefraction=0 -unit=%s -sample_index=%s %s | "
            "sed '1,/flat%%/d; s/ (\\(partial-\\)\\?inline)$//' | "
            "awk '{printf \"%%s %%.0f %%.0f\\n\", $6, $1, $4}' | sort",
            unit, event, file);

  g_assert_nonnull(strstr(theirs, "main.main"));
  g_assert_cmpstr(shell("flamewatch-cli report s -e %s --view functions --format json | "
                        "jq -r '.[] | \"\\(.symbol) \\(.self_cost) \\(.total_cost)\"' | sort",
                        event),
                  ==, theirs);
}

static void
test_go_cpu(void)
{
  shell(IMPORT "cpu.pprof");
  assert_equals_pprof("cpu.pprof", "cpu", "ns");
  assert_equals_pprof("cpu.pprof", "samples", "count");
  assert_matches(
      shell("flamewatch-cli export s --force -o again.pprof && ./pprof -top again.pprof"),
      "*main.step (inline)*");
  assert_equals_pprof("again.pprof", "cpu", "ns");
  g_assert_cmpstr(sql("s", "SELECT name, unit FROM events"), ==, "cpu|ns\nsamples|samples");
  g_assert_cmpstr(shell("flamewatch-cli report s --view functions --format json | "
                        "jq -r '.[] | select(.symbol == \"main.step\") | .inlined, .dso'"),
                  ==, "always\nprofiled");
  assert_matches(shell("flamewatch-cli report s --view lines"), "*profiled.go*");
  assert_matches(shell("flamewatch-cli report s"), "*profiled*Duration*");

  shell("zcat cpu.pprof | " IMPORT "-");
  assert_equals_pprof("cpu.pprof", "cpu", "ns");
}

static void
test_go_heap(void)
{
  shell(IMPORT "heap.pprof");
  assert_equals_pprof("heap.pprof", "inuse_space", "B");
  assert_equals_pprof("heap.pprof", "alloc_space", "B");
  assert_equals_pprof("heap.pprof", "inuse_objects", "count");
  assert_equals_pprof("heap.pprof", "alloc_objects", "count");
  assert_matches(shell("flamewatch-cli report s --view functions -n 1"), "*MiB*main.keep*");
}

static void
test_pprof_faults(void)
{
  expect_failure("*is a pprof profile*flamewatch-cli import*", "flamewatch-cli report cpu.pprof");
  expect_failure("*damaged or cut short*", "head -c -9 cpu.pprof | " IMPORT "-");
  expect_failure("*damaged pprof profile*", "zcat cpu.pprof | head -c -3 | " IMPORT "-");
  expect_failure("*negative values*",
                 "./pprof -proto -symbolize=none -diff_base cpu.pprof cpu.pprof | " IMPORT "-");
}

static void
test_own_export(void)
{
  script_session("own", (const char *[]){"2 ui|main", "4 ui|main|f|g", "1 io|[truncated]|f", NULL});
  g_assert_cmpstr(shell("flamewatch-cli export own -o own.pprof && " IMPORT "own.pprof" FOLDED), ==,
                  "io;[truncated];f 1000000\nui;main 2000000\nui;main;f;g 4000000");
  assert_matches(shell("flamewatch-cli diff own s"), "Overall: 0.0%*");

  /* The first sample's leaf is in the kernel here. */
  round_trip("main;copy_[k] 1\n");
  assert_matches(shell("flamewatch-cli export s -o - --format pprof >out && ./pprof -raw out"),
                 "*Mappings\n1: 0x0/0xffffffffffffffff/0x0 [unknown binary]*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  build_go("-o pprof github.com/google/pprof");
  build_go("-o profiled " SOURCE_ROOT "/tests/import/profiled.go");
  shell("./profiled");
  g_test_add_func("/sums/folded-as-saved", test_folded_as_saved);
  g_test_add_func("/sums/folded-faults", test_folded_faults);
  g_test_add_func("/sums/deep-stack", test_deep_stack);
  g_test_add_func("/sums/what-is-said", test_what_is_said);
  g_test_add_func("/sums/other-counts", test_other_counts);
  g_test_add_func("/sums/go-cpu", test_go_cpu);
  g_test_add_func("/sums/go-heap", test_go_heap);
  g_test_add_func("/sums/pprof-faults", test_pprof_faults);
  g_test_add_func("/sums/own-export", test_own_export);
  return support_run(NULL);
}
