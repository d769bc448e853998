#include "tests/import/forge.h"
#include "tests/support/heap-session.h"
#include "tests/support/script.h"
#include "tests/support/support.h"

#define EXPORT "flamewatch-cli export "
#define PPROF "./pprof "

/* A name with all that is special to a spreadsheet, CSV, XML, folded stacks or a terminal, and how
 * it is shown. */
#define HOSTILE "=a\"b';<i>&,\033[2J\n\037\302\233x"
#define SHOWN "=a\"b';<i>&,\\x1b[2J\\x0a\\x1f\\u009bx"

static void
test_folded(void)
{
  g_assert_cmpstr(shell(EXPORT "plain -o out --format FOLDED && cat out"), ==,
                  "io;[truncated];f 1\nio;main;g 3\nui;main 2\nui;main;f;g 4");
  g_assert_cmpstr(
      shell(EXPORT
            "plain -o /dev/stdout --format folded --filter 'stack == \"f\"' --filter 'tid == 100'"),
      ==, "ui;main;f;g 4");
  expect_failure("*exists*--force*", EXPORT "plain -o out --format folded");
  expect_failure("*is the input*", EXPORT "plain -o plain --format folded --force");
  expect_failure("*No format*", EXPORT "plain -o other");
  expect_failure("*no event “cycles”*cpu-clock*", EXPORT "plain -o other.folded -e cycles");
  expect_failure("*cannot be written*", EXPORT "plain -o - --format folded >/dev/full");
}

static void
test_tables(void)
{
  g_assert_cmpstr(
      shell("flamewatch-cli report plain --view functions --format csv --filter 'comm == \"ui\"'"),
      ==,
      "self_percent,self_cost,self_samples,total_percent,total_cost,total_samples,symbol,dso,unit,"
      "inlined,signature\n"
      "66.6667,4000000,4,66.6667,4000000,4,g,prog,ns,,g\n"
      "33.3333,2000000,2,100.0000,6000000,6,main,prog,ns,,main\n"
      "0.0000,0,0,66.6667,4000000,4,f,prog,ns,,f");
  g_assert_cmpstr(shell("flamewatch-cli report plain --view samples --format json | jq -c 'length, "
                        "(.[9] | [.time_ns, .comm, .symbol, .addr])'"),
                  ==, "10\n[9000000,\"io\",\"f\",null]");
  g_assert_cmpstr(
      shell("flamewatch-cli report plain --view lines --format json --filter 'pid == 0' | jq -c ."),
      ==, "[]");
  g_assert_cmpstr(shell("flamewatch-cli report plain --format json | jq -c '[.samples, "
                        ".complete_stacks, .events[0].kept]'"),
                  ==, "[10,9,10]");
}

static void
test_pprof(void)
{
  shell(EXPORT "plain -o out.pprof");
  assert_matches(shell(PPROF "-top out.pprof"),
                 "*Type: cpu-clock*of 10ms total*7ms*7ms*g\n*2ms*9ms*main\n*1ms*5ms*f\n*");
  assert_matches(shell(PPROF "-top -lines -sample_index=samples -tagfocus=thread=io out.pprof"),
                 "*accounting for 4, 40.00% of 10 total*3 *g /src/prog.c:11*");
  assert_matches(
      shell(EXPORT "plain -o part.pprof --filter 'symbol == \"g\"' && " PPROF "-top part.pprof"),
      "*of 7ms total*");
}

static void
assert_pprof_total(const char *options, guint64 total)
{
  g_assert_cmpuint(shell_number(PPROF "-top -unit=B %s heap.pprof | sed -n "
                                      "'s/^Showing.* of \\([0-9]*\\)B\\? total/\\1/p'",
                                options),
                   ==, total);
}

static void
test_heap_pprof(void)
{
  heap_session("heap", FW_HEAP_EVERY_BLOCK);
  shell(EXPORT "heap -e heap -o heap.pprof");
  assert_matches(
      shell(PPROF "-raw heap.pprof"),
      "*PeriodType: space bytes\nPeriod: 1\n*alloc_objects/count alloc_space/bytes[dflt] "
      "inuse_objects/count inuse_space/bytes\n*");
  assert_pprof_total("", HEAP_ALLOCATED_BYTES);
  assert_pprof_total("-alloc_objects", HEAP_N_BLOCKS);
  assert_pprof_total("-inuse_space", HEAP_NEVER_FREED_BYTES);
  assert_pprof_total("-inuse_objects", 1 + 900 + 10);
  assert_matches(shell(PPROF "-top -alloc_objects -tagfocus=bytes=4kb heap.pprof"),
                 "*accounting for 900, *remember*");
  shell(EXPORT "heap --measure peak -o heap.pprof --force");
  assert_matches(shell(PPROF "-top heap.pprof"), "*Type: inuse_space*");
  assert_pprof_total("", HEAP_PEAK_BYTES);
}

static void
test_pictures(void)
{
  shell(EXPORT "plain -o out.svg --width 1032 && " EXPORT
               "plain -o out.png --width 1032 --dark --filter 'tid == 100'");
  g_assert_cmpstr(shell("xmllint --xpath 'string(//*[*[local-name() = \"title\" and starts-with(., "
                        "\"ui\")]]/@width)' out.svg"),
                  ==, "600");
  assert_matches(shell("xmllint --xpath '//*[local-name() = \"title\"]/text()' out.svg"),
                 "*main\n/bin/prog\nTotal: 6.00 ms (60.0%), 6 samples\nSelf: 2.00 ms*");
  g_assert_cmpstr(shell("identify -format '%%m %%w %%[pixel:p{2,2}]' out.png"), ==,
                  "PNG 1032 srgb(30,30,30)");
  /* The top row is g, which has two thirds of the filtered samples. */
  g_assert_cmpstr(shell("convert out.png -crop 1000x1+16+85 -format '%%[fx:round(100 * mean.r)]' "
                        "-channel R -threshold 50%% info:"),
                  ==, "67");
}

static void
test_hostile_names(void)
{
  g_autoptr(GByteArray) data = forge_new(1, PERF_ATTR_SIZE_VER0);

  script_session("s", (const char *[]){"1 " HOSTILE "|" HOSTILE, NULL});
  g_assert_cmpstr(sql("s", "SELECT comm || '|' || symbol FROM samples"), ==, HOSTILE "|" HOSTILE);
  g_assert_cmpstr(shell("flamewatch-cli report s --view samples --format json | jq -r '.[0].comm'"),
                  ==, HOSTILE);
  g_assert_cmpstr(shell("flamewatch-cli report s --view samples --format csv >out.csv && sqlite3 "
                        ":memory: '.import --csv out.csv t' 'SELECT symbol FROM t'"),
                  ==, "'" SHOWN);
  assert_matches(shell("flamewatch-cli report s"), "*" SHOWN "*");
  g_assert_cmpstr(shell(EXPORT "s -o - --format folded | tr -cd ';\\n' | wc -c"), ==, "2");
  assert_matches(
      shell(EXPORT
            "s -o - --format svg | xmllint --xpath 'string((//*[local-name() = \"title\"])[2])' -"),
      SHOWN "\n*");
  assert_matches(shell(EXPORT "s -o s.pprof && " PPROF "-raw s.pprof"), "*" SHOWN "*");
  /* No output has a raw control character, other than line ends. */
  shell("for view in summary functions lines samples; do for format in text csv json; do "
        "flamewatch-cli report s --view $view --format $format; done; done >all; ! grep -P "
        "'[\\x00-\\x09\\x0b-\\x1f\\x{80}-\\x{9f}]' all");

  /* The kernel may cut a thread's name in the middle of a character. */
  forge_comm(data, 1, 0, "half \342\202", FALSE);
  forge_sample(data, 1, 1, 1, 1);
  forge_save(data, "p.data");
  assert_matches(shell("flamewatch-cli import p.data -o half && " EXPORT
                       "half -o - --format svg | xmllint --noout - && " EXPORT
                       "half -o - --format folded"),
                 "half \ufffd*;[unknown] 1");
}

/* Makes diff print "FUNCTION SELF TOTAL" for each function, with the changes in milliseconds. */
#define CHANGES                                                                                    \
  " --format json | jq -r 'map(\"\\(.symbol) \\(.self_change / 1e6) \\(.total_change / 1e6)\") | " \
  "join(\", \")'"

static void
test_diff(void)
{
  script_session("a", (const char *[]){"10 ui|main|old", "10 ui|main|same", NULL});
  script_session("b", (const char *[]){"30 ui|main|new", "10 ui|main|same", NULL});
  g_assert_cmpstr(shell("flamewatch-cli diff a b" CHANGES), ==,
                  "new 30 30, old -10 -10, main 0 20, same 0 0");
  g_assert_cmpstr(shell("flamewatch-cli diff a b --shares" CHANGES), ==,
                  "new 30 30, old -20 -20, same -10 -10, main 0 0");
  g_assert_cmpstr(
      shell("flamewatch-cli diff b b --filter-a 'time < 5ms' --filter-b 'time >= 28ms'" CHANGES),
      ==, "same 10 10, new -3 -3, main 0 7");
  assert_matches(shell("flamewatch-cli diff a b -o d.svg && xmllint --xpath '//*[local-name() = "
                       "\"title\"]/text()' d.svg"),
                 "*\nnew\n*Total: 30.0 ms*Before: 0 ns\nSelf*\nsame\n*Before: 10.0 ms*");
  expect_failure("*takes two sessions*", "flamewatch-cli diff a");
  expect_failure("*is the input*", "flamewatch-cli diff a b -o a --force");
  sql("a", "UPDATE event SET name = 'page-faults', unit = NULL");
  expect_failure("*no event like cpu-clock*", "flamewatch-cli diff a b");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  build_go("-o pprof github.com/google/pprof");
  script_session("plain", (const char *[]){"2 ui|main", "4 ui|main|f|g", "3 io|main|g",
                                           "1 io|[truncated]|f", NULL});
  g_test_add_func("/export/folded", test_folded);
  g_test_add_func("/export/tables", test_tables);
  g_test_add_func("/export/pprof", test_pprof);
  g_test_add_func("/export/heap-pprof", test_heap_pprof);
  g_test_add_func("/export/pictures", test_pictures);
  g_test_add_func("/export/hostile-names", test_hostile_names);
  g_test_add_func("/export/diff", test_diff);
  return support_run(NULL);
}
