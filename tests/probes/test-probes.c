/* The allocator's probes, on static and running programs whose allocations are known. */
#include "tests/support/support.h"

#define RECORD "flamewatch-cli record --force -o s "
#define HAS_MAIN "stack_id IN (SELECT stack_id FROM stack_frames WHERE symbol = 'main')"

/* Records @program, which must wait for the end of its input, as a running process. */
static void
record_running(const char *options, const char *program)
{
  Job workload = start("%s", program);
  Job recorder;

  /* Its libraries are loaded once it reads. */
  wait_until("grep -q pipe /proc/%d/wchan", workload.pid);
  shell("rm -f log");
  recorder = start(RECORD "%s -p %d 2>log", options, workload.pid);
  wait_until("grep -q 'Ctrl-C' log");
  g_assert_cmpint(finish(&workload, 0), ==, 0);
  g_assert_cmpint(finish(&recorder, 0), ==, 0);
}

/* "COUNT|BYTES|LIVE BYTES" of the blocks that have @site on their stacks. */
static const char *
blocks_of(const char *site)
{
  return sql("s",
             "SELECT count(*), sum(period), total(period * (freed_ns ISNULL)) FROM samples WHERE "
             "event = 'heap' AND stack_id IN (SELECT stack_id FROM stack_frames WHERE symbol = "
             "'site_%s')",
             site);
}

static void
check_known(void)
{
  g_assert_cmpstr(blocks_of("plain"), ==, "12|2098153|2097153.0");
  g_assert_cmpstr(blocks_of("aligned"), ==, "4|1800|600.0");
  g_assert_cmpstr(blocks_of("resized"), ==, "3|6000|3000.0");
  g_assert_cmpstr(blocks_of("freed_after_failure"), ==, "1|700|0.0");
  g_assert_cmpstr(blocks_of("prefixed"), ==, "2|110|60.0");
  /* In MiB: 8 and 3 are mapped, 1 and 5 are left beside the hole, and the 3 become 6. */
  g_assert_cmpstr(sql("s", "SELECT group_concat((size >> 20) || iif(freed_ns, '', '*'), ' ') FROM "
                           "samples WHERE event = 'heap' AND symbol = 'site_mapped'"),
                  ==, "8 3 1* 5* 6");
  g_assert_cmpint(
      sql_number("s", "SELECT count(*) FROM samples WHERE event = 'heap' AND symbol GLOB 'site_*' "
                      "AND " HAS_MAIN),
      ==, 27);
}

static void
test_static(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap=1 -- probed-static known </dev/null");
  check_known();
}

static void
test_running(void)
{
  if (skip_unless_root())
    return;
  record_running("--heap=1", "probed known");
  check_known();
  assert_matches(shell("cat log"), "*microseconds*before the recording are unknown*Ctrl-C*");
}

static void
test_realloc_race(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap=1 -- probed-static race </dev/null");
  g_assert_cmpstr(blocks_of("holder"), ==, "6000|12000000|12000000.0");
  g_assert_cmpstr(blocks_of("resizer"), ==, "12000|6303456000|0.0");
}

static void
test_longjmp(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "--heap=1 -- probed-static jump </dev/null");
  g_assert_cmpstr(blocks_of("after_jump"), ==, "1|800|800.0");
}

/* One block in 40 is drawn. Of 20,000 that is 500, with a standard deviation of 22. */
static void
test_sampling(void)
{
  gint64 bytes;

  if (skip_unless_root())
    return;
  shell(RECORD "--heap=4000 -- probed-static small </dev/null");
  bytes = sql_number("s", "SELECT sum(period) FROM samples WHERE event = 'heap' AND size = 100 AND "
                          "symbol = 'site_small' AND freed_ns NOTNULL");
  g_assert_cmpint(ABS(bytes - 2000000), <, 6 * 22 * 4000L);
  assert_matches(shell("flamewatch-cli report s"), "*the probes trapped: 40*0??.*");
}

/* A program that does little but allocate is nearly always in a probe, or in a function whose
 * return address a probe has replaced. */
static void
test_whole_stacks(void)
{
  static const char *const options[] = {"--mem=decoded", "--waits -e cpu-clock -F 4000 --heap=1G"};
  const char *in_loop =
      "FROM samples WHERE event != 'heap' AND time_ns BETWEEN (SELECT min(time_ns) "
      "FROM samples WHERE stack_id IN loop) AND (SELECT max(time_ns) FROM "
      "samples WHERE stack_id IN loop)";
  const char *loop = "WITH loop AS (SELECT stack_id FROM stack_frames WHERE symbol = 'site_churn')";

  if (skip_unless_root())
    return;
  for (guint i = 0; i < G_N_ELEMENTS(options); i++) {
    gint64 all, whole;

    shell(RECORD "%s %s -- probed-static churn </dev/null", options[i], i ? "" : "--allocations");
    all = sql_number("s", "%s SELECT count(*) %s", loop, in_loop);
    whole =
        sql_number("s", "%s SELECT count(*) %s AND stack_id IN loop AND " HAS_MAIN, loop, in_loop);
    g_assert_cmpint(all, >, 100);
    /* For a few instructions of a trap, its callers cannot be known. It then has none. */
    g_assert_cmpint(whole, >=, all * 97 / 100);
    g_assert_cmpint(sql_number("s",
                               "%s SELECT count(*) %s AND stack_id NOT IN loop AND symbol != "
                               "'[flamewatch]'",
                               loop, in_loop),
                    <=, all / 200);
    g_assert_cmpint(
        sql_number("s", "SELECT count(*) FROM stack_frames WHERE symbol GLOB '*uprobe*'"), ==, 0);
    g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol = '[flamewatch]'"),
                    >, all / 10);
    /* In views, the traps have no callers. */
    g_assert_cmpstr(shell("flamewatch-cli export s -e cpu-clock --format folded -o - | grep "
                          "flamewatch] | cut -d' ' -f1"),
                    ==, "probed-static;[flamewatch]");
  }
}

static void
test_operators(gconstpointer library)
{
  g_autofree char *program =
      g_strdup_printf("env LD_PRELOAD=%s ./operators", (const char *)library);

  if (skip_unless_root())
    return;
  shell("test -e operators || c++ -O2 -std=c++17 -o operators %s/tests/probes/operators.cc",
        SOURCE_ROOT);
  record_running("--heap=1", program);
  g_assert_cmpstr(blocks_of("small"), ==, "1000|48000|0.0");
  g_assert_cmpstr(blocks_of("forms"), ==, "8|1050383|1048576.0");
  g_assert_cmpstr(blocks_of("after_throw"), ==, "1|72|72.0");
  g_assert_cmpint(shell_number("grep -c 'were lost' log || true"), ==, 0);
  /* The loader only warns of a library that it does not find. */
  shell("env LD_PRELOAD=%s cat /proc/self/maps | grep -q %s", (const char *)library,
        (const char *)library);
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/probes/static", test_static);
  g_test_add_func("/probes/running", test_running);
  g_test_add_func("/probes/realloc-race", test_realloc_race);
  g_test_add_func("/probes/longjmp", test_longjmp);
  g_test_add_func("/probes/sampling", test_sampling);
  g_test_add_func("/probes/whole-stacks", test_whole_stacks);
  g_test_add_data_func("/probes/operators/glibc", "libc.so.6", test_operators);
  g_test_add_data_func("/probes/operators/jemalloc", "libjemalloc.so.2", test_operators);
  g_test_add_data_func("/probes/operators/tcmalloc", "libtcmalloc_minimal.so.4", test_operators);
  g_test_add_data_func("/probes/operators/mimalloc", "libmimalloc.so.2", test_operators);
  return support_run(NULL);
}
