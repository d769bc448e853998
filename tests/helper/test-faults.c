/* Processes are killed and the bus goes away, and nothing that was committed may be lost.
 * $FLAMEWATCH_KILLS is the number of kills. */
#include "tests/helper/bus.h"
#include "tests/ui/desktop.h"

#include <signal.h>

#define COUNT_DESCRIPTORS "ls /proc/$(pgrep -x flamewatch-help)/fd | wc -l"
/* Appends the ids of the BPF programs that this test's recorder holds to the file "programs". The
 * test has its own pid namespace, so no other recorder is seen. */
#define NOTE_PROGRAMS                                                                              \
  "for pid in $(pgrep -x flamewatch-reco); do "                                                    \
  "  sed -n 's/^prog_id:.//p' /proc/$pid/fdinfo/* 2>/dev/null; "                                   \
  "done >>programs; "

#define DEFAULT_KILLS 10
#define POLL_US 20000
/* A kill comes a random time up to this long after the start, or after the first commit. */
#define EARLY_KILL_US 60000
#define LATE_KILL_US 1200000
#define HELPER_RESTART_US 500000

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

/* Starts a recording in @client, and returns the path of its session. */
static const char *
start_recording(Victim victim, Job *client)
{
  if (victim == WINDOW) {
    *client = start_window();
    desktop_record("split 60000");
    wait_until("ls $HOME/.cache/flamewatch/*.flamewatch");
    return shell("ls $HOME/.cache/flamewatch/*.flamewatch");
  }
  /* With a name to watch, the command is held by ptrace. */
  *client = start(AS_OWNER "flamewatch-cli record -o s -e cpu-clock %s -- split 60000 2>/dev/null",
                  g_test_rand_bit() ? "--watch main" : "--waits --heap");
  return "s";
}

/* The kernel's name for the victim, which is cut to 15 bytes. NULL if it is the client itself. */
static const char *
process_name(Victim victim)
{
  switch (victim) {
  case HELPER:
    return "flamewatch-help";
  case RECORDER:
    return "flamewatch-reco";
  case TARGET:
    return "split";
  default:
    return NULL;
  }
}

/* The client waits for its job, which may not have started yet. */
static void
end_job(Job *client, int signal)
{
  kill(client->pid, signal);
  wait_until("pkill -9 -x split; ! pgrep -x -r D,R,S,T,t flamewatch-cli");
  finish(client, 0);
}

/* Kills the victim, and waits for @client to end. */
static void
kill_victim(Victim victim, gboolean is_early, Job *client)
{
  const char *name = process_name(victim);

  if (!name) {
    finish(client, SIGKILL);
    return;
  }
  shell("pkill -9 -x %s", name);
  if (is_early && victim == HELPER) {
    /* The bus may start another helper for a client that had not reached the first. */
    g_usleep(HELPER_RESTART_US);
    shell(NOTE_PROGRAMS "true");
    end_job(client, SIGINT);
  } else if (is_early || victim == TARGET) {
    end_job(client, 0);
  } else {
    wait_until("! pgrep -x flamewatch-reco");
    /* The job outlives its recording. */
    shell("pkill -9 -x split");
    finish(client, 0);
  }
}

/* An early kill falls into the start of the recording, when there may be nothing to keep yet. */
static void
kill_once(Victim victim, gboolean is_early)
{
  const char *session;
  gint64 committed = 0;
  gint64 killed_us;
  Job client;

  shell("rm -f s s-* programs $HOME/.cache/flamewatch/*");
  session = start_recording(victim, &client);
  if (is_early) {
    g_usleep(g_test_rand_int_range(0, EARLY_KILL_US));
  } else {
    while (count_committed(session) == 0)
      g_usleep(POLL_US);
    g_usleep(g_test_rand_int_range(0, LATE_KILL_US));
  }
  if (process_name(victim))
    wait_until("pgrep -x %s", process_name(victim));
  shell(NOTE_PROGRAMS "true");
  if (!is_early) {
    /* Without an id, the check that the programs are gone would prove nothing. */
    shell("test -s programs");
    committed = count_committed(session);
  }
  killed_us = g_get_monotonic_time();
  kill_victim(victim, is_early, &client);

  /* After an early kill, a recorder may still load its programs before it notices. */
  wait_until(NOTE_PROGRAMS "! pgrep -x flamewatch-reco");
  /* No command may be left stopped. */
  wait_until("! ps -eo stat= | grep -i '^t' && ! pgrep -x flamewatch-cli");
  shell("pkill -9 -x split; true");
  wait_until("[ $(pgrep -c flamewatch) -le 1 ] && ! pgrep -x split");
  if (!is_early)
    assert_survived(session, committed, killed_us);
  else if (shell_number("cat %s 2>/dev/null | wc -c", session) > 0)
    g_assert_cmpstr(sql(session, "PRAGMA integrity_check"), ==, "ok");
}

static void
wait_until_programs_are_unloaded(void)
{
  wait_until("bpftool -j prog list >loaded && jq '.[].id' loaded >ids && ! grep -Fxf programs ids");
}

static gint64
number_of_kills(void)
{
  const char *text = g_getenv("FLAMEWATCH_KILLS");

  if (!text)
    return DEFAULT_KILLS;
  return g_ascii_strtoll(text, NULL, 10);
}

static void
test_kills(void)
{
  gint64 descriptors;

  if (skip_unless_root())
    return;
  descriptors = shell_number(
      AS_OWNER "flamewatch-cli record -o s -- true && sleep 0.5 && " COUNT_DESCRIPTORS);
  for (guint i = 0; i < number_of_kills(); i++) {
    /* A round kills each victim once. In every third round, from the second on, kills are early. */
    guint round = i / N_VICTIMS;

    kill_once(i % N_VICTIMS, round % 3 == 1);
    wait_until_programs_are_unloaded();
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
  desktop_await(RUN_TITLE);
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
  wait_until("grep helper log && ! pgrep -x flamewatch-reco");
  /* The job outlives its recording. */
  shell("pkill -x split");
  g_assert_cmpint(finish(&client, 0), ==, 1);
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
