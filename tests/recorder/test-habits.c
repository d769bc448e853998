/* What people bring from perf works or gets the right hint, and a refusal names its true cause. */
#include "tests/support/support.h"

#define RECORD "flamewatch-cli record --force -o s "
#define PERIODS "SELECT DISTINCT period FROM samples WHERE event = 'cpu-clock'"

static void
test_rates(void)
{
  gint64 most = shell_number("cat /proc/sys/kernel/perf_event_max_sample_rate");

  if (skip_unless_root())
    return;
  shell(RECORD "-e cpu-clock -F 2k -- split 50");
  g_assert_cmpstr(sql("s", PERIODS), ==, "500000");
  shell(RECORD "-e cpu-clock -c ' 3M' -- split 50");
  g_assert_cmpstr(sql("s", PERIODS), ==, "3000000");
  shell(RECORD "-e cpu-clock -F MAX --call-graph none -- split 10");
  /* A sample also stands for the ticks that the timer has missed. */
  g_assert_cmpint(sql_number("s", "SELECT min(period) FROM samples"), ==, 1000000000 / most);
  expect_failure("*“k” does not suit -F*", RECORD "-F k -- true");
  expect_failure("*“9G” does not suit -F*", RECORD "-F 9G -- true");
  shell(RECORD "-e cpu-clock -c 1000 -- true");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT period FROM samples"), ==, "100000");
  assert_matches(shell("flamewatch-cli report s"), "*cpu-clock was sampled every 100000 ns*");
  shell(RECORD "-e task-clock/period=9999/ -- true");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT period FROM samples"), ==, "100000");
}

/* Whether a timer keeps up depends on the machine, so its count is changed here. */
static void
test_late_timer(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-e cpu-clock -c 50000 -- split 100");
  sql("s", "UPDATE event SET throttled = 0, count = (filtered + kept + lost) * 50000");
  g_assert_null(strstr(shell("flamewatch-cli report s"), "stand for only"));
  sql("s", "UPDATE event SET count = 60000000000");
  assert_matches(shell("flamewatch-cli report s"), "*cpu-clock stand for only * of the *timer*");
}

static void
test_hints(void)
{
  expect_failure("*one target*pid == 1 || pid == 2*", RECORD "-p 1,2");
  expect_failure("*Write --call-graph dwarf,8192.*", RECORD "-g dwarf,8192 true");
}

static void
test_default_files(void)
{
  if (skip_unless_root())
    return;
  shell("mkdir d; cd d; flamewatch-cli record -- split 20 && flamewatch-cli record split 50");
  g_assert_cmpstr(shell("LC_ALL=C ls d | xargs"), ==, "split-2.flamewatch split.flamewatch");
  assert_matches(shell("cd d; flamewatch-cli report 2>&1"), "*“split-2.flamewatch”*split 50*");
  expect_failure("*No file was named*", "mkdir empty; cd empty; flamewatch-cli report");
  g_assert_cmpstr(shell("flamewatch-cli export d/split.flamewatch -o a.pb.gz && flamewatch-cli "
                        "export d/split.flamewatch -o a.pprof && cmp a.pb.gz a.pprof"),
                  ==, "");
}

static void
test_nearest_name(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-- split 50");
  assert_matches(
      shell("flamewatch-cli report s --view functions --filter 'symbol == \"haevy\"' 2>&1"),
      "*nothing is called “haevy”. Did you mean “heavy”?*");
  assert_matches(shell("flamewatch-cli report s --view functions --filter 'symbol == \"heavy\" && "
                       "pid == 0' 2>&1"),
                 "*Remove a clause*");
}

static void
test_true_causes(void)
{
  if (skip_unless_root())
    return;
  expect_failure("*/proc is not that of this pid namespace*", "unshare -pf " RECORD "-- true");
  expect_failure("*limit on open files is 16*", "prlimit --nofile=16 " RECORD "-- true");
  expect_failure("*is compressed*", RECORD "-- true && gzip -f s && flamewatch-cli report s.gz");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/habits/rates", test_rates);
  g_test_add_func("/habits/late-timer", test_late_timer);
  g_test_add_func("/habits/hints", test_hints);
  g_test_add_func("/habits/default-files", test_default_files);
  g_test_add_func("/habits/nearest-name", test_nearest_name);
  g_test_add_func("/habits/true-causes", test_true_causes);
  return support_run(NULL);
}
