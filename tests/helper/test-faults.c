/* Processes are killed and the bus goes away, and nothing that was committed may be lost.
 * $FLAMEWATCH_KILLS is the number of kills. */
#include "tests/helper/bus.h"
#include "tests/ui/desktop.h"

#include <signal.h>

#define COUNT_PROGRAMS                                                                             \
  "bpftool -j prog list | jq 'map(select(.name // \"\" | startswith(\"fw_\"))) | length'"
#define COUNT_DESCRIPTORS "ls /proc/$(pgrep -x flamewatch-help)/fd | wc -l"

typedef enum { CLIENT, HELPER, RECORDER, TARGET, WINDOW, N_VICTIMS } Victim;

static gint64
count_committed(const char *session)
{
  g_auto(Outcome) outcome = attempt(
      "test -s %s-wal && sqlite3 -readonly %s 'SELECT count(*) FROM samples'", session, session);

  return g_ascii_strtoll(outcome.out, NULL, 10);
}

static void
assert_survived(const char *session, gint64 committed, gint64 killed_us)
{
  assert_matches(shell("flamewatch-cli report %s", session),
                 "*Warning: This recording was interrupted*");
  g_assert_cmpstr(sql(session, "PRAGMA integrity_check"), ==, "ok");
  g_assert_cmpint(sql_number(session, "SELECT count(*) FROM samples"), >=, committed);
  g_assert_cmpint(sql_number(session, "SELECT max(time_ns) / 1000 FROM samples"), >,
                  killed_us - G_TIME_SPAN_SECOND);
}

static Job
start_window(void)
{
  Job window = start(BUILD_ROOT "/flamewatch");

  desktop_await("Flamewatch");
  return window;
}

static void
kill_once(Victim victim, gboolean is_early)
{
  static const char *const names[N_VICTIMS] = {
      [HELPER] = "flamewatch-help", [RECORDER] = "flamewatch-reco", [TARGET] = "split"};
  const char *session = "s";
  gint64 committed, killed_us;
  Job client;

  shell("rm -f s s-* $HOME/.cache/flamewatch/*");
  if (victim == WINDOW) {
    client = start_window();
    desktop_record("split 60000");
    wait_until("ls $HOME/.cache/flamewatch/*.flamewatch");
    session = shell("ls $HOME/.cache/flamewatch/*.flamewatch");
  } else {
    /* With a name to watch, the command is held by ptrace. */
    client = start(AS_OWNER "flamewatch-cli record -o s -e cpu-clock %s -- split 60000 2>/dev/null",
                   g_test_rand_bit() ? "--watch main" : "");
  }
  while (!is_early && count_committed(session) == 0)
    g_usleep(20000);
  g_usleep(g_test_rand_int_range(0, is_early ? 60000 : 1200000));
  if (names[victim])
    wait_until("pgrep -x %s", names[victim]);
  committed = is_early ? 0 : count_committed(session);
  killed_us = g_get_monotonic_time();
  if (names[victim])
    shell("pkill -9 -x %s", names[victim]);
  /* The bus may start another helper for a client that had not reached the first. */
  if (is_early && victim == HELPER)
    g_usleep(500000);
  finish(&client, !names[victim] ? SIGKILL : is_early && victim == HELPER ? SIGINT : 0);

  wait_until("! pgrep -x flamewatch-reco");
  wait_until("! ps -eo stat= | grep -i '^t' && ! pgrep -x flamewatch-cli");
  shell("pkill -9 -x split; true");
  wait_until("[ $(pgrep -c flamewatch) -le 1 ] && ! pgrep -x split");
  if (!is_early)
    assert_survived(session, committed, killed_us);
  else if (shell_number("cat %s 2>/dev/null | wc -c", session) > 0)
    g_assert_cmpstr(sql(session, "PRAGMA integrity_check"), ==, "ok");
}

static void
test_kills(void)
{
  gint64 programs, descriptors,
      kills = g_ascii_strtoll(g_getenv("FLAMEWATCH_KILLS") ?: "10", NULL, 10);

  if (skip_unless_root())
    return;
  programs = shell_number(COUNT_PROGRAMS);
  descriptors = shell_number(
      AS_OWNER "flamewatch-cli record -o s -- true && sleep 0.5 && " COUNT_DESCRIPTORS);
  for (guint i = 0; i < kills; i++) {
    /* A third of them fall into the start, where there may be nothing to keep yet. */
    kill_once(i % N_VICTIMS, i / N_VICTIMS % 3 == 1);
    wait_until("[ $(" COUNT_PROGRAMS ") -le %d ]", (int)programs);
    if (shell_number("pgrep -cx flamewatch-help; true") > 0)
      wait_until("n=$(" COUNT_DESCRIPTORS "); [ $n -le %d ]", (int)descriptors);
  }
}

static void
test_recovery(void)
{
  Job window;

  if (skip_unless_root())
    return;
  shell("rm -rf $HOME/.cache/flamewatch");
  window = start_window();
  desktop_record("split 60000");
  wait_until(
      "flamewatch-cli report $HOME/.cache/flamewatch/*.flamewatch --view functions | grep heavy");
  shell("pkill -9 flamewatch; pkill -9 -x split; true");
  finish(&window, 0);

  window = start_window();
  shell("xdotool key alt+c");
  desktop_await("Unsaved Recording – Flamewatch");
  shell("xdotool key ctrl+s");
  desktop_choose_file("Save Session", "recovered.flamewatch");
  desktop_await("recovered.flamewatch – Flamewatch");
  finish(&window, SIGKILL);
  assert_matches(shell("flamewatch-cli report recovered.flamewatch"), "*was interrupted*");
  g_assert_cmpint(
      sql_number("recovered.flamewatch", "SELECT count(*) FROM samples WHERE symbol = 'heavy'"), >,
      0);
}

static void
test_two_users(void)
{
  Job owner, admin;

  if (skip_unless_root())
    return;
  owner = start(AS_OWNER "flamewatch-cli record -o owner -- split 60000 2>/dev/null");
  admin = start(AS_ADMIN "flamewatch-cli record -o admin -- split 60000 2>/dev/null");
  wait_until("for s in owner admin; do flamewatch-cli report $s --view functions | grep heavy || "
             "exit; done");
  g_assert_cmpint(finish(&owner, SIGINT), ==, 0);
  g_assert_cmpstr(shell("ps -o uid= -C flamewatch-reco | xargs"), ==, "1");
  g_assert_cmpint(finish(&admin, SIGINT), ==, 0);
  g_assert_cmpstr(shell("stat -c %%u owner admin | xargs"), ==, "65534 1");
  g_assert_cmpstr(sql("owner", "ATTACH 'admin' AS other; SELECT count(*) FROM samples WHERE pid IN "
                               "(SELECT pid FROM other.samples)"),
                  ==, "0");
}

static void
test_bus_restart(void)
{
  gint64 committed, killed_us;
  Job client;

  if (skip_unless_root())
    return;
  client = start(AS_OWNER "flamewatch-cli record -o cut -- split 60000 2>log");
  wait_until("flamewatch-cli report cut --view functions | grep heavy");
  committed = count_committed("cut");
  killed_us = g_get_monotonic_time();
  bus_restart();
  g_assert_cmpint(finish(&client, 0), ==, 1);
  assert_matches(shell("cat log"), "*helper*");
  wait_until("! pgrep -x flamewatch-reco");
  assert_survived("cut", committed, killed_us);
  shell(AS_OWNER "flamewatch-cli record -o again -- split 100");
}

int
main(int argc, char **argv)
{
  bus_enter_namespaces(argv);
  support_init(&argc, &argv);
  bus_start();
  desktop_start();
  g_test_add_func("/faults/kills", test_kills);
  g_test_add_func("/faults/recovery", test_recovery);
  g_test_add_func("/faults/two-users", test_two_users);
  g_test_add_func("/faults/bus-restart", test_bus_restart);
  return support_run(bus_stop);
}
