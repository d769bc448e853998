/* Waits that are made from the scheduler's records, without BPF. */
#include "tests/import/forge-sched.h"
#include "tests/support/support.h"

#include "import/perf/off-cpu.h"

#define IMPORT "flamewatch-cli import --force -o s p 2>&1"
#define PERF "perf record -q -N -k CLOCK_MONOTONIC "
#define RECORD "flamewatch-cli record --force -o s --unprivileged --waits "
#define WAITS " FROM samples WHERE event = 'waits'"
#define LIST                                                                                       \
  "SELECT tid, time_ns, duration_ns, wait_reason, ifnull(waker_tid, '-'), "                        \
  "ifnull(wait_cut, '-')" WAITS " ORDER BY tid, time_ns"

#define TRACEPOINTS (1 << FORGED_SWITCH | 1 << FORGED_WAKING)
#define RECORDS (1 << FORGED_RECORDS)
#define OUT PERF_RECORD_MISC_SWITCH_OUT
#define PREEMPTED (OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
#define IN 0
#define IDLE 0

#define AT(when, where, who) ((Moment){.time = (when), .cpu = (where), .tid = (who)})

/* Each line of @truth is one of dozing's threads. */
static void
compare_with_own_clock(const char *truth, gboolean has_reasons)
{
  g_auto(GStrv) lines = g_strsplit(shell("cat %s", truth), "\n", -1);

  g_assert_cmpuint(g_strv_length(lines), ==, 4);
  for (guint i = 0; lines[i]; i++) {
    g_auto(GStrv) words = g_strsplit(lines[i], " ", -1);
    gint64 wall = g_ascii_strtoll(words[3], NULL, 10) - g_ascii_strtoll(words[2], NULL, 10);
    gint64 off_cpu = wall - g_ascii_strtoll(words[4], NULL, 10);
    g_autofree char *own = g_strdup_printf(WAITS " AND tid = %s AND time_ns BETWEEN %s AND %s",
                                           words[1], words[2], words[3]);
    gint64 waited = sql_number("s", "SELECT sum(period) %s", own);

    g_test_message("%s: %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " ns", words[0], waited,
                   off_cpu);
    g_assert_cmpfloat_with_epsilon((double)waited, (double)off_cpu, 0.1 * (double)off_cpu);
    g_assert_cmpstr(
        sql("s", "SELECT wait_reason %s AND wait_reason != 'cpu' ORDER BY -period LIMIT 1", own),
        ==, has_reasons ? words[0] : "other");
  }
}

static void
test_switch_records(void)
{
  if (skip_unless_root())
    return;
  assert_matches(shell(PERF "-e dummy --switch-events -o p dozing >truth && " IMPORT),
                 "*no stacks*no wakers*");
  compare_with_own_clock("truth", FALSE);
  g_assert_cmpstr(sql("s", "SELECT count(stack_id), count(waker_tid)" WAITS), ==, "0|0");

  /* Each pair of perf's own lines is one of our waits, to the nanosecond. */
  g_assert_true(g_file_set_contents(
      "ours", sql("s", "SELECT tid, time_ns, duration_ns, wait_reason" WAITS), -1, NULL));
  shell("perf script -i p --ns --show-switch-events -F tid,time | tr -d .: | awk '"
        "$4 == \"OUT\" { left[$1] = $2; why[$1] = $5 ? \"cpu\" : \"other\" }"
        "$4 == \"IN\" && left[$1] { printf \"%%s|%%s|%%.0f|%%s\\n\", $1, left[$1], "
        "(substr($2, length($2) - 11) - substr(left[$1], length(left[$1]) - 11) + 1e12) %% 1e12, "
        "why[$1] }' >theirs && [ $(wc -l <theirs) -ge 4 ] && ! grep -vxFf ours theirs");
}

static void
test_stacks_and_wakers(gconstpointer command)
{
  gboolean has_wakers = strstr(command, "waking") != NULL;

  if (skip_unless_root())
    return;
  shell("rm -f p; %s && " IMPORT, (const char *)command);
  compare_with_own_clock("truth", TRUE);
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE event != 'waits'"), ==,
                  shell_number("perf script -i p -G -F tid | wc -l"));
  if (!has_wakers)
    return;
  /* The main thread, which sleeps, opens the lock. A timer's interrupt is no waker. */
  g_assert_cmpstr(sql("s", "SELECT waker_tid = pid, EXISTS (SELECT 1 FROM stack_frames AS f WHERE "
                           "f.stack_id = waker_stack_id AND f.symbol = 'futex_wake')" WAITS
                           " AND comm = 'lock' AND wait_reason = 'lock' ORDER BY time_ns LIMIT 1"),
                  ==, "1|1");
  g_assert_cmpint(sql_number("s", "SELECT count(waker_tid)" WAITS " AND wait_reason = 'sleep'"), ==,
                  0);
}

static void
test_departures_alone(void)
{
  if (skip_unless_root())
    return;
  assert_matches(shell(PERF "-e sched:sched_switch -o p sleep 0.01 && " IMPORT),
                 "*no waits*--switch-events*");
  g_assert_cmpstr(sql("s", "SELECT name FROM events"), ==, "sched:sched_switch");
}

static void
test_live(void)
{
  if (skip_unless_root())
    return;
  assert_matches(shell(RECORD "-- sh -c 'exec dozing >truth' 2>&1"),
                 "*no stacks, wakers or locks*");
  compare_with_own_clock("truth", FALSE);
  g_assert_cmpint(sql_number("s", "SELECT count(*)" WAITS " AND wait_cut IS NULL AND "
                                  "period != max(duration_ns, 1000000)"),
                  ==, 0);

  shell(RECORD "--filter 'duration > 90ms, comm == \"lock\"' -- dozing");
  g_assert_cmpstr(sql("s", "SELECT DISTINCT comm, duration_ns > 90000000" WAITS), ==, "lock|1");
  expect_failure("*Without BPF, waits have no waker_tid*",
                 RECORD "--filter 'waker_tid == 1' -- true");
  expect_failure("*chosen CPUs*", RECORD "--cpu 0 -- true");
}

/* Neither of its threads switches during the recording. */
static void
test_live_deadlock(void)
{
  Job stuck;

  if (skip_unless_root())
    return;
  stuck = start("dozing stuck >tid");
  wait_until("[ -s tid ] && [ $(cat /proc/%d/task/*/stat | grep -c ') S') = 2 ]", stuck.pid);
  shell(RECORD "--duration 0.1 -p %d", stuck.pid);
  g_assert_cmpint(finish(&stuck, 0), ==, 0);
  g_assert_cmpstr(
      sql("s", "SELECT comm, wait_cut, duration_ns >= 100000000" WAITS " ORDER BY comm"), ==,
      "dozing|both|1\nstuck|both|1");
}

static void
test_whole_machine(void)
{
  g_autoptr(GByteArray) data = forge_sched_new(4);

  forge_sched_switch(data, AT(1000, 0, 100), STATE_BLOCKED, IDLE);
  forge_sched_switch(data, AT(1100, 1, 101), STATE_PREEMPTED, 102);
  forge_sched_waking(data, AT(1200, 1, 102), 100, FALSE);
  forge_sched_switch(data, AT(1250, 0, IDLE), 0, 100);
  forge_sched_switch(data, AT(1300, 1, 102), STATE_BLOCKED, 101);
  forge_sched_waking(data, AT(1400, 0, 100), 102, TRUE);
  forge_sched_switch(data, AT(1500, 0, 100), STATE_DEAD, 102);
  forge_sched_switch(data, AT(1600, 1, 101), STATE_BLOCKED, IDLE);
  forge_sched_waking(data, AT(2000, 0, 102), 103, FALSE);
  forge_sched_save(data, TRACEPOINTS, 2, "p");
  shell(IMPORT);
  g_assert_cmpstr(sql("s", LIST), ==,
                  "100|1000|200|other|102|-\n100|1200|50|cpu|-|-\n"
                  "101|1100|200|cpu|-|-\n101|1600|400|other|-|unfinished\n"
                  "102|1000|100|other|-|began_before\n102|1300|100|other|-|-\n"
                  "102|1400|100|cpu|-|-");
  g_assert_cmpstr(sql("s", "SELECT name, kept FROM events"), ==,
                  "sched:sched_switch|6\nsched:sched_waking|3\nwaits|7");

  g_byte_array_set_size(data, 0);
  forge_sched_switch(data, AT(1000, 0, 100), STATE_BLOCKED, IDLE);
  forge_sched_switch(data, AT(1250, 0, IDLE), 0, 100);
  forge_sched_save(data, TRACEPOINTS, 1, "p");
  assert_matches(shell(IMPORT), "*no waits*only some CPUs*");
  g_assert_cmpint(sql_number("s", "SELECT count(*)" WAITS), ==, 0);
}

/* A random schedule of six threads on two CPUs, in steps of whole microseconds. */
static void
forge_schedule(GByteArray *data)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(16);
  gboolean is_blocked[6] = {FALSE};
  guint32 running[2] = {FORGED_PID, FORGED_PID + 1};
  guint64 time = 1000000000;

  for (guint step = 0; step < 2000; step++) {
    guint cpu = g_rand_int_range(random, 0, G_N_ELEMENTS(running));
    guint other = g_rand_int_range(random, 0, G_N_ELEMENTS(is_blocked));
    guint32 tid = FORGED_PID + other;
    gboolean blocks = g_rand_boolean(random);

    time += 1000ULL * g_rand_int_range(random, 1, 900);
    if (is_blocked[other]) {
      forge_sched_waking(data, AT(time, cpu, running[cpu]), tid, FALSE);
      is_blocked[other] = FALSE;
    } else if (tid != running[0] && tid != running[1]) {
      forge_sched_switch(data, AT(time, cpu, running[cpu]), blocks ? STATE_BLOCKED : 0, tid);
      is_blocked[running[cpu] - FORGED_PID] = blocks;
      running[cpu] = tid;
    }
  }
}

/* timehist has a line for each time that a thread ran, with the time off the CPU before it, and the
 * part of that after the wakeup. */
static void
test_against_timehist(void)
{
  g_autoptr(GByteArray) data = forge_sched_new(6);

  forge_schedule(data);
  forge_sched_save(data, TRACEPOINTS, 2, "p");
  shell(IMPORT);
  g_assert_cmpstr(
      sql("s", "SELECT tid, sum(duration_ns) / 1000, sum(iif(waker_tid, duration_ns, 0)) / 1000 "
               "FROM samples AS w WHERE event = 'waits' AND time_ns >= (SELECT min(time_ns) "
               "FROM samples WHERE event = 'sched:sched_switch' AND tid = w.tid) AND time_ns < "
               "(SELECT max(time_ns) FROM samples WHERE event = 'sched:sched_switch' AND "
               "tid = w.tid) GROUP BY tid"),
      ==,
      shell("perf sched timehist -i p 2>/dev/null | awk '$3 ~ /^threads/ && $4 > 0 {"
            "tid = substr($3, 9, 3); off[tid] += $4; if ($5 > 0) blocked[tid] += $4 - $5 } END {"
            "for (tid in off) printf \"%%s|%%.0f|%%.0f\\n\", tid, off[tid] * 1000, "
            "blocked[tid] * 1000 }' | sort"));
  g_assert_cmpint(sql_number("s", "SELECT count(*)" WAITS), >, 1000);
}

/* CPU 1 loses its records from 2 ms to 5 ms. It says so only after CPU 0 has ended a wait, and with
 * a later time than that of its next record. */
static void
test_losses(void)
{
  g_autoptr(GByteArray) data = forge_sched_new(5);

  forge_switch_record(data, AT(1000000, 0, 100), OUT);
  forge_switch_record(data, AT(1100000, 0, 101), PREEMPTED);
  forge_switch_record(data, AT(1200000, 0, 102), OUT);
  forge_switch_record(data, AT(1300000, 0, 103), OUT);
  forge_switch_record(data, AT(2000000, 1, 103), IN);
  forge_switch_record(data, AT(4000000, 0, 100), IN);
  forge_loss(data, AT(5020000, 1, 102));
  forge_switch_record(data, AT(5010000, 1, 102), OUT);
  forge_switch_record(data, AT(6000000, 0, 101), IN);
  forge_switch_record(data, AT(7000000, 1, 103), IN);
  forge_sched_save(data, RECORDS, 2, "p");
  assert_matches(shell(IMPORT), "*so 3*ms of the recording have no waits*had lost 5*");
  g_assert_cmpstr(sql("s", LIST), ==,
                  "100|1000000|1000000|other|-|unfinished\n"
                  "101|1100000|900000|cpu|-|unfinished\n"
                  "101|5000000|1000000|other|-|began_before\n"
                  "102|1200000|800000|other|-|unfinished\n"
                  "102|5010000|1990000|other|-|unfinished\n"
                  "103|1300000|700000|other|-|-\n"
                  "103|5000000|2000000|other|-|began_before");
}

/* A thread that has ended may have no number any more when it gives up the CPU. */
static void
test_switch_from_the_dead(void)
{
  g_autoptr(GByteArray) data = forge_sched_new(2);

  forge_sched_switch(data, AT(1000, 0, 100), STATE_BLOCKED, 101);
  forge_sched_switch(data, AT(3000, 0, G_MAXUINT32), STATE_DEAD, 100);
  forge_sched_save(data, TRACEPOINTS, 2, "p");
  shell(IMPORT);
  g_assert_cmpstr(sql("s", LIST), ==, "100|1000|2000|other|-|-");
}

static void
test_missing_record(void)
{
  g_autoptr(GByteArray) data = forge_sched_new(1);

  forge_switch_record(data, AT(1000, 0, 100), OUT);
  forge_switch_record(data, AT(8000, 1, 100), OUT);
  forge_switch_record(data, AT(9000, 1, 100), IN);
  forge_sched_save(data, RECORDS, 2, "p");
  assert_matches(shell(IMPORT), "*1 wait was left out*");
  g_assert_cmpstr(sql("s", LIST), ==, "100|8000|1000|other|-|-");
}

/* With two accounts of each switch, and one that comes before the file's first sample. */
static void
test_start_stays(void)
{
  g_autoptr(GByteArray) data = forge_sched_new(2);

  forge_switch_record(data, AT(1000, 1, 101), OUT);
  forge_sched_switch(data, AT(5000000, 0, 100), STATE_BLOCKED, 101);
  forge_switch_record(data, AT(5000010, 0, 100), OUT);
  forge_switch_record(data, AT(5000020, 0, 101), IN);
  forge_switch_record(data, AT(5000500, 1, 100), IN);
  forge_sched_save(data, TRACEPOINTS | RECORDS, 2, "p");
  assert_matches(shell(IMPORT), "*starts at its first sample*");
  g_assert_cmpstr(sql("s", LIST), ==,
                  "100|5000000|500|other|-|-\n101|5000000|20|other|-|began_before");
}

static void
test_off_cpu(void)
{
  const char *list = "SELECT pid, tid, time_ns, duration_ns, period, stack_id > 0" WAITS;
  g_autoptr(GByteArray) older = forge_sched_new(2);
  g_autoptr(GByteArray) newer = forge_sched_new(2);

  forge_off_cpu(older, FORGED_OFF_CPU, FW_OFF_CPU_SUM_TIME, 100, 101, 700);
  forge_sched_save(older, 1 << FORGED_OFF_CPU, 2, "p");
  assert_matches(shell(IMPORT), "*--off-cpu*added up*");
  g_assert_cmpstr(sql("s", "%s", list), ==, "100|101|NULL|NULL|700|1");
  g_assert_cmpstr(sql("s", "SELECT tid, period FROM samples WHERE event = 'offcpu-time'"), ==,
                  "101|700");

  forge_off_cpu(newer, FORGED_OFF_CPU_RAW, 5000, 100, 101, 600);
  forge_off_cpu(newer, FORGED_OFF_CPU_RAW, 7000, 101, 100, 900); /* as some versions swap them */
  forge_off_cpu(newer, FORGED_OFF_CPU_RAW, FW_OFF_CPU_SUM_TIME, 100, 100, 30);
  forge_sched_save(newer, 1 << FORGED_OFF_CPU_RAW, 2, "p");
  shell(IMPORT);
  g_assert_cmpstr(sql("s", "%s ORDER BY period", list), ==,
                  "100|100|NULL|NULL|30|1\n100|101|4400|600|600|1\n100|101|6100|900|900|1");
  g_assert_cmpstr(shell("flamewatch-cli report s --event waits --format json | jq .samples"), ==,
                  "3");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/switches/records", test_switch_records);
  g_test_add_data_func("/switches/tracepoints",
                       PERF "-g -e sched:sched_switch,sched:sched_waking --switch-events -o - "
                            "sh -c 'exec dozing >truth' >p",
                       test_stacks_and_wakers);
  g_test_add_data_func("/switches/counter", PERF "-g -e cs -c 1 --switch-events -o p dozing >truth",
                       test_stacks_and_wakers);
  g_test_add_func("/switches/departures-alone", test_departures_alone);
  g_test_add_func("/switches/live", test_live);
  g_test_add_func("/switches/live-deadlock", test_live_deadlock);
  g_test_add_func("/switches/whole-machine", test_whole_machine);
  g_test_add_func("/switches/against-timehist", test_against_timehist);
  g_test_add_func("/switches/losses", test_losses);
  g_test_add_func("/switches/switch-from-the-dead", test_switch_from_the_dead);
  g_test_add_func("/switches/missing-record", test_missing_record);
  g_test_add_func("/switches/start-stays", test_start_stays);
  g_test_add_func("/switches/off-cpu", test_off_cpu);
  return support_run(NULL);
}
